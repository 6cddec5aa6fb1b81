"""The finder on drawn scenes, in which the place of everything is known."""

import cv2
import numpy as np
import pytest

from playglass import found, load_profile
from playglass.finder.state import MOST_CLASSES
from playglass.pilot.pilot import Pilot
from playglass.profile.schema import Profile
from playglass.scene import PLAYING, Layout

WIDTH, HEIGHT = 320, 240
WAYS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}


def sprite(*stripes, side=14):
    picture = np.zeros((side, side, 3), np.uint8)
    for part, colour in zip(np.array_split(picture, len(stripes)), stripes, strict=True):
        part[:] = colour
    return picture


HERO = sprite((255, 255, 255), (0, 200, 255), (255, 60, 0))
FOE = sprite((0, 0, 255), (200, 0, 200))
COIN = sprite((0, 255, 0), side=8)
RING = np.zeros((24, 24, 3), np.uint8)
cv2.circle(RING, (12, 12), 9, (255, 255, 120), 1, cv2.LINE_AA)


def flat(step):
    return np.full((HEIGHT, WIDTH, 3), (40, 20, 20), np.uint8)


def photograph(step, noise=np.random.default_rng(0).integers(0, 150, (30, 40, 3), np.uint8)):  # noqa: B008
    return cv2.resize(noise, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)


def scrolling_and_changing(step):
    bands = (np.arange(HEIGHT) + 3 * step) // 40 % 2
    colours = np.array([[(60, 30, 0), (90, 60, 10)], [(10, 70, 70), (30, 30, 100)]], np.uint8)
    return np.repeat(colours[step // 270 % 2][bands][:, None], WIDTH, axis=1)


def stars(step, places=np.random.default_rng(0).integers(0, 240, (70, 2))):  # noqa: B008
    picture = flat(step)
    picture[(places[:, 0] + 2 * step) % HEIGHT, places[:, 1] * 4 // 3] = 180
    return picture


class Stage:
    """A pilot that is shown sprites, of which the hero obeys the keys."""

    def __init__(self, backdrop=flat, scale=1, known=None, **overrides):
        table = {
            "name": "stage",
            "game": {"command": ["none"], "size": [WIDTH * scale, HEIGHT * scale]},
            "actions": {"move": {"idle": []} | {key: [key] for key in WAYS}},
            "controls": {"moves": WAYS},
        }
        profile = load_profile(Profile.model_validate(table), overrides)
        self.profile, self.backdrop, self.scale = profile.knowing(known or {}), backdrop, scale
        self.pilot, self.scene = Pilot(self.profile, 1), Layout(*profile.scene_sizes).empty_scene(1)
        self.scene.rows["status"] = PLAYING
        self.hero, self.steps, self.rng = np.array([160, 170]), 0, np.random.default_rng(1)
        self.looks, self.speed = HERO, 3

    def step(self, others=(), action=None):
        if action is not None or self.steps % 4 == 0:
            self.action = self.rng.integers(5) if action is None else action
        self.pilot.act(np.array([self.action]))
        way = [(0, 0), *WAYS.values()][self.action]
        if self.speed:
            self.hero = np.clip(self.hero + self.speed * np.array(way), (20, 130), (300, 220))
        picture = self.backdrop(self.steps)
        for each, (x, y) in [*others, (self.looks, self.hero)]:
            part = picture[y - len(each) // 2 :, x - len(each) // 2 :][: len(each), : len(each)]
            np.copyto(part, each, where=each.any(axis=2, keepdims=True))
        frame = cv2.resize(cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA), None, fx=self.scale, fy=self.scale, interpolation=0)  # fmt: skip
        self.steps += 1
        self.scene.rows["time_s"] = 0.01 * self.steps
        self.pilot.observe(self.scene, frames=lambda row: frame)
        return self.pilot.finder.things(0)

    def crowd(self):
        swing = abs(self.steps * 2 % 400 - 200)
        return [(FOE, (60 + swing, 30)), (FOE, (260 - swing, 60)), (RING, (40 + swing, 95))]

    def warm(self, steps=500):
        for _ in range(steps):
            self.step(self.crowd())
        return self


def at(things, place, scale=1):
    things = [each for each in things if each["class"] < MOST_CLASSES]  # the rest are marks
    (thing,) = [t for t in things if abs(t["x"] / scale - place[0]) + abs(t["y"] / scale - place[1]) <= 3]  # fmt: skip
    return thing


@pytest.mark.parametrize(
    ("backdrop", "scale"),
    [(flat, 1), (flat, 2), (photograph, 1), (scrolling_and_changing, 1), (stars, 1)],
)
def test_whole_objects_and_the_player_are_found(backdrop, scale):
    stage, right = Stage(backdrop, scale).warm(), 0
    for _ in range(100):
        crowd = stage.crowd()
        things = stage.step(crowd)
        try:
            hero, one, other, ring = (at(things, p, scale) for p in [stage.hero, *(p for _, p in crowd)])  # fmt: skip
        except ValueError:
            continue
        classes = one["class"] == other["class"] not in (hero["class"], ring["class"])
        right += hero["is_player"] and classes and abs(one["vx"]) == pytest.approx(2 * scale, abs=0.6 * scale)  # fmt: skip
    assert right >= (60 if backdrop is stars else 95)  # a star that touches a sprite is part of it


def test_a_player_that_stands_still_stays_in_view():
    stage = Stage(photograph).warm()
    for _ in range(700):
        things = stage.step(stage.crowd(), action=0)
    assert at(things, stage.hero)["is_player"]


def test_a_spare_life_is_not_taken_for_the_player():
    stage, spare = Stage().warm(900), (HERO, (40, 12))
    for step in range(120):
        stage.looks = HERO * (not 30 < step < 90)  # it dies, and comes back
        things = stage.step([spare] * (step > 40))
        assert not any(each["is_player"] and each["y"] < 30 for each in things)
    assert at(things, stage.hero)["is_player"]


def test_a_rare_look_that_obeys_better_does_not_outrank_the_players_usual_one():
    stage, gilded, kinds = Stage(), sprite((0, 215, 255), side=20), [0, 0]
    for step in range(9000):
        rare = step % 300 >= 288
        stage.looks, stage.speed = (gilded, 3) if rare else (HERO, stage.rng.choice([-3, 3, 3, 3]))
        things = stage.step()
        if step >= 8900 and step % 10 == 5:
            kinds[rare] = at(things, stage.hero)["class"]
    usual, seldom = stage.pilot.finder.known.classes["agency"][kinds]
    assert usual > seldom > 0


def test_an_aim_starts_from_the_player_that_was_found():
    stage = Stage(**{"actions.move.up": {"keys": "up", "aim_deg": 0}}).warm()
    controls = stage.pilot.act(np.array([3]))[0]
    assert (controls.x, controls.y) == pytest.approx((WIDTH - 1, stage.hero[1]), abs=1)


def test_things_that_touch_stay_apart():
    stage = Stage().warm()
    for x in range(100, 200, 3):
        places = (x, 110), (300 - x, 116)
        things = stage.step([(FOE, places[0]), (COIN, places[1])], action=0)
        assert at(things, places[0])["class"] != at(things, places[1])["class"]


def test_things_of_different_colours_stay_apart_however_long_they_touch():
    stage = Stage().warm()
    for step in range(80):
        x = 100 + step
        places = (x, 110), (x + max(10, 50 - 2 * step), 112)
        things = stage.step([(FOE, places[0]), (COIN, places[1])], action=0)
    assert at(things, places[0])["class"] != at(things, places[1])["class"]


def test_the_pose_is_the_players_shape():
    stage = Stage().warm()
    head = stage.pilot.finder.values[0, : found.ACTIONS_AT].view(found.HEAD)
    assert head[["pose", "heading"]][0].item() == (0b111_111_111_111, 0)
    stage.looks = HERO.copy()
    stage.looks[:7, 5:] = 0
    stage.step(action=0)
    assert head["pose"][0] == 0b111_111_001_001


@pytest.mark.parametrize("keys", [{"controls.moves": False, "controls.turns": ["left", "right"]}, {}])  # fmt: skip
def test_a_ship_that_turns_has_its_heading_and_sees_across_edges_that_wrap(keys):
    stage, angle, errors = Stage(photograph, **keys), 0, []
    actions = stage.rng.integers(3, size=300)
    for step in range(900):
        action = actions[step // 3]
        angle += (0, -20, 20)[action]
        corners = [13 * np.exp(1j * np.radians(angle)) * each for each in (1, -0.7 + 0.45j, -0.7 - 0.45j)]  # fmt: skip
        stage.looks, stage.hero, stage.speed = (
            np.zeros((30, 30, 3), np.uint8),
            np.array([7, 2]) * step % (290, 210) + 15,
            0,
        )
        cv2.fillPoly(stage.looks, [np.int32([(15.5 + z.real, 15.5 + z.imag) for z in corners])], (255, 255, 255))  # fmt: skip
        things = stage.step(action=action)
        errors.append(abs((things[0].get("heading_deg", np.nan) - angle + 180) % 360 - 180) if things else np.nan)  # fmt: skip
    assert np.mean(np.array(errors[-300:]) < 12) > 0.9
    for x in range(stage.hero[0], 20, -7):
        stage.hero[0] = x
        stage.step(action=0)
    assert at(stage.step([(COIN, (305, 10))], 0), (305, 10))
    listed = stage.pilot.finder.values[0, found.THINGS_AT :].view(found.THING)
    assert listed["x"].min() < 0  # just to the player's left


def test_a_thing_that_flickers_is_listed_in_every_frame():
    stage = Stage().warm()
    for step in range(40):
        things = stage.step([(COIN, (50 + 2 * step, 110))][: 1 - step % 2], action=0)
        assert step < 4 or at(things, (50 + 2 * step, 110))


def test_a_class_keeps_its_meaning_and_a_policys_finder_learns_nothing():
    stage = Stage().warm()
    before = at(stage.step([(FOE, (100, 110))]), (100, 110))["class"]
    for shade in range(0, 250, 5):  # many new things, some much like the foe
        stage.step(
            [(sprite((shade, 0, 255), (200, shade, 200)), (30 + shade, 30 + shade % 4 * 20))]
        )
    assert at(stage.step([(FOE, (200, 110))]), (200, 110))["class"] == before
    known = stage.pilot.finder.knowledge
    later = Stage(known=known)
    things = later.step([(FOE, (100, 110)), (sprite((9, 99, 199), side=30), (250, 50))])
    assert at(things, (100, 110))["class"] == before
    assert at(things, later.hero)["is_player"]  # from the first frame
    np.testing.assert_equal(later.warm(50).pilot.finder.knowledge, known)


def test_the_terrain_round_the_player_shows_a_wall_on_its_side():
    def walled(step):
        picture = flat(step)
        picture[:, 312:] = 0, 90, 160
        return picture

    stage = Stage(walled).warm()
    for _ in range(100):
        stage.step(action=2)
    cells = stage.pilot.finder.values[0, found.TERRAIN_AT : found.THINGS_AT].reshape(7, 7)
    assert cells[3, 4] > 1
    assert not cells[3, :4].any()


def test_a_new_hole_in_the_ground_is_marked():
    def ground(step):
        picture = flat(step)
        picture[:80] = 0, 90, 160
        if step > 520:
            picture[52:80, 204:228] = picture[100, 0]  # of one piece with the ground below it
        return picture

    stage = Stage(ground)
    for _ in range(530):
        things = stage.step()
    marks = [each for each in things if not each["is_player"]]
    assert 2 <= len(marks) <= 6
    assert all(204 <= each["x"] <= 228 and 50 <= each["y"] <= 80 for each in marks)


def test_a_written_object_takes_the_place_of_what_was_found_there():
    written = {
        "colours.green": "#00ff00",
        "objects.coin.colour": "green",
        "tracking.player": "coin",
    }
    stage = Stage(**written)
    stage.step()
    stage.scene.objects[0, 0, 0], stage.scene.counts[0, 0] = (90, 60, 8, 8, 64, 0), 1
    coin = at(stage.step([(COIN, (90, 60))]), (90, 60))
    assert (coin["class"], coin["is_player"]) == (1, True)


@pytest.mark.parametrize("size", [(1, 1), (7, 900), (640, 480)])
def test_noise_of_any_size_gives_an_observation_within_bounds(size):
    stage, rng = Stage(), np.random.default_rng(0)
    for _ in range(6):
        frame = rng.integers(0, 2, (*size, 4), np.uint8) * 255
        stage.pilot.observe(stage.scene, frames=lambda row, frame=frame: frame)
        assert np.abs(stage.pilot.step.observation).max() <= 1
