"""A profile for `aliens` from nothing, by clicks and typing in a real browser.

The test stands in for the user's eyes: it finds things in the frame that the page is showing.
STUDIO_SHOTS names a folder for screenshots of each state.
"""

import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import playglass
from benchmarks.outside import TRUTHS
from playglass.scene import Layout
from playglass.vision.reader import Vision

pytestmark = [pytest.mark.private, pytest.mark.slow]
expect.set_options(timeout=60_000)


class User:
    def __init__(self, page, session):
        self.page, self.stage = page, session.stage
        self._profile = playglass.load_profile("aliens")
        self._vision = Vision(self._profile)

    def shoot(self, name):
        if folder := os.environ.get("STUDIO_SHOTS"):
            self.page.wait_for_timeout(300)
            self.page.screenshot(path=Path(folder, f"{name}.png"))

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def fill(self, button, fields):
        for label, value in fields.items():
            control = (
                self.page.locator("label:visible")
                .filter(has_text=re.compile(f"^{label}"))
                .first.locator("input, select")
            )
            control.select_option(label=value) if control.evaluate(
                "c => !!c.options"
            ) else control.fill(value)
        if button:
            self.press(button)
            expect(self.page.locator("#message.good")).to_be_visible()

    def move(self, x, y):
        box = self.page.locator("#picture").bounding_box()
        self.page.mouse.move(box["x"] + x * box["width"] / 640, box["y"] + y * box["height"] / 480)

    def drag(self, start, end):
        self.move(*start), self.page.mouse.down(), self.move(*end), self.page.mouse.up()

    def place(self, frame, name):
        scene, index = (
            Layout(*self._profile.scene_sizes).empty_scene(1),
            list(self._profile.objects).index(name),
        )
        self._vision.read(frame, "", scene, 0)
        return scene.counts[0, index] and scene.objects[0, index, 0].tolist()[:2]

    def play_until(self, wanted):
        """Shoot from the spot until some recent frame will do; then pause and go back to it."""
        for tries in range(3000):
            if not any(
                wanted(shot.frame)
                for shot in self.stage.shots()[:: -1 if tries else 1][: 8 if tries else 999]
            ):
                if self.stage.paused:
                    self.press("Play")
                self.page.keyboard.press("Space", delay=50)
                self.page.wait_for_timeout(50)
                continue
            if not self.stage.paused:
                self.page.keyboard.press("F8")
            expect(self.page.locator("#pause")).to_have_text("Play")
            self.page.wait_for_timeout(300)
            shots = self.stage.shots()
            if found := [i for i, shot in enumerate(shots) if wanted(shot.frame)]:
                self.page.locator("#history").fill(str(found[-1]))
                expect(self.page.locator("#screen")).to_have_attribute(
                    "data-shot", str(shots[found[-1]].number)
                )
                return shots[found[-1]].frame
        pytest.fail("it never showed")


def test_a_profile_for_aliens_is_built_by_pointing_and_passes_doctor(page, studio):
    user, score = User(page, studio[1]), TRUTHS["aliens"]
    user.shoot("empty")
    user.fill(None, {"Command": "no-such-game"})
    user.press("Start")
    expect(page.locator("#stage-note")).to_contain_text("cannot be started")
    user.shoot("failing")
    user.fill(None, {"Command": "{python} -m pygame.examples.aliens"})
    user.press("Start")
    expect(page.locator("#picture")).to_be_visible()

    user.press("2 Objects")
    page.locator("#screen").focus()
    frame = user.play_until(
        lambda f: (
            all(user.place(f, name) for name in ("tank", "saucer", "bomb"))
            and 250 < user.place(f, "bomb")[1] < 380
        )
    )
    for name in ("tank", "saucer", "bomb"):
        user.fill(None, {"Object name": name})
        page.get_by_label("This is the player").set_checked(name == "tank")
        x, y = user.place(frame, name)
        user.drag((x, y), (x, y))
        expect(page.locator("[data-list=objects] li").filter(has_text=name)).to_contain_text(
            "in this frame"
        )
    user.shoot("objects")

    user.press("3 Numbers")
    untaught = set("0123456789")
    while untaught:
        frame = user.play_until(lambda f: score(f) is not None and untaught & set(str(score(f))))
        if len(untaught) == 10:
            user.drag((56, 447), (105, 465))
        user.fill("Teach", {"Value": str(score(frame))})
        untaught.difference_update(str(score(frame)))
    expect(page.locator("[data-list=readings] span")).to_have_text(str(score(frame)))
    user.shoot("numbers")
    user.press("4 Screens")
    user.press("Play")
    user.fill(None, {"Screen name": "over"})
    user.press("Mark")
    expect(page.locator("#message.bad")).to_contain_text("drag a box")
    user.shoot("screens")

    user.press("5 Rules")
    user.fill("Add actions", {"Keys": "left right"})
    user.fill("Add actions", {"Group": "gun", "Action type": "tap keys", "Keys": "space"})
    user.fill("Add reward", {"Most in a step": "3"})
    user.fill("Add reward", {"Pay for": "the end of a life", "Weight": "-1"})
    user.fill("Add ending", {"A life ends when": "an object is gone"})
    user.fill("Add ending", {"A life ends when": "the game exits"})
    expect(page.locator("#live")).to_contain_text("ended by")
    expect(page.locator("#live")).to_contain_text("score_gain")
    user.play_until(lambda f: all(user.place(f, name) for name in ("tank", "saucer", "bomb")))
    user.shoot("rules")

    good = page.locator("#text").input_value()
    page.locator("#text").fill(good.replace('"space"', '"spcae"'))
    user.press("Save")
    expect(page.locator("#problem")).to_contain_text("Did you mean 'space'")
    expect(page.locator("#lines mark")).to_have_count(1)
    user.shoot("problem")
    user.press("Undo")
    expect(page.locator("#problem")).to_be_hidden()

    user.press("6 Check and train")
    user.press("Run doctor")
    expect(page.locator("#job-text.good, #job-text.bad")).to_be_visible(timeout=180_000)
    user.shoot("doctor")
    failed = [each for each in page.locator("#checks li").all_inner_texts() if each.startswith("✗")]
    assert [
        each for each in failed if each.split()[1] not in ("timing", "latency")
    ] == []  # the machine's
    expect(page.locator("#checks li").last).to_contain_text("copies")

    user.fill(None, {"Minutes": "0.1"})
    user.press("Train")
    expect(page.locator("#job-text")).to_contain_text("steps")
    user.shoot("training")
    expect(page.locator("#report")).to_be_visible(timeout=180_000)
    user.shoot("trained")
    with page.expect_popup() as report:
        page.locator("#report").click()
    expect(report.value.locator("body")).to_contain_text("random")
    assert all(
        path.name.startswith(("game", "runs")) for path in studio[1].draft.path.parent.iterdir()
    )
