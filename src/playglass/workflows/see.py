"""Show what vision makes of one frame."""

import math
import os
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from playglass.checkup.frames import other_shape, save_frames, unfinished
from playglass.checkup.loading import load_profile
from playglass.compiled import Array
from playglass.desktop.contract import Area
from playglass.desktop.cropping import Cropper
from playglass.envs.arena import Arena
from playglass.errors import PlayglassError
from playglass.finder.finder import Thing
from playglass.profile.loader import Overrides, ProfileLike
from playglass.profile.schema import Profile
from playglass.reports.overlay import draw_found, draw_scene
from playglass.runs.files import write_atomically
from playglass.scene import NO_SCREEN, Layout, Scene
from playglass.sources.contract import Kind
from playglass.sources.registry import Pixels, choose_source
from playglass.vision.frames import as_png, read_image
from playglass.vision.reader import Vision

_WARM_UP_S = 1.0  # of play before the look, so that there is something to see
_EXPLORING_S, _EXPLORING_STEPS, _HELD_STEPS = 20, 1000, 3


def see(
    profile: ProfileLike,
    *,
    image: str | os.PathLike[str] | None = None,
    overlay: str | os.PathLike[str] | None = None,
    save: str | os.PathLike[str] | None = None,
    frames: tuple[int, str | os.PathLike[str]] | None = None,
    title: str = "",
    source: str | None = None,
    overrides: Overrides = (),
) -> dict[str, Any]:
    """Look at a screenshot, or else at the game itself. Positions are in the image's own pixels.

    `frames=(N, folder)` saves N distinct frames of random play, and looks at the last.
    """
    game = load_profile(profile, overrides)
    if overlay is not None and not cv2.haveImageWriter(os.fspath(overlay)):
        raise PlayglassError(f"{overlay} does not name a picture format. End it in .png or .jpg.")
    if (
        image is not None
        and overlay is not None
        and Path(image).resolve() == Path(overlay).resolve()
    ):
        raise PlayglassError(f"The overlay would overwrite {image}. Give it another name.")
    if save is not None and Path(save).exists():
        raise PlayglassError(f"{save} already exists. Give --save another name.")
    if frames is not None and image is not None:
        raise PlayglassError("--frames plays the game itself. Leave out --image, or --frames.")
    found: list[Thing] = []
    saved: dict[str, Any] = {}
    if frames is not None:
        files, frame, title = save_frames(game, _drawn(game, source), frames[0], Path(frames[1]))
        saved = {"frames": files, "frames_wanted": frames[0]}
    elif image is not None:
        frame = _screenshot(game, image)
    else:
        frame, title, found = _capture(game, _drawn(game, source))
    if save is not None:
        write_atomically(Path(save), as_png(frame))
    scene = Layout(*game.scene_sizes).empty_scene(1)
    vision = Vision(game)
    vision.read(frame, title, scene, 0)
    if overlay is not None:
        picture = draw_scene(frame, game, scene, 0)
        draw_found(picture, found, game.game.size)
        write_atomically(Path(overlay), cv2.imencode(Path(overlay).suffix, picture)[1].tobytes())
    seen = describe(game, scene, frame) | {"title": title, "unreadable": vision.readings.reasons}
    seen["warning"] = _shape_warning(game, frame, is_file=image is not None)
    return seen | saved | {"found": _in_pixels_of(frame, game, found)}


def _in_pixels_of(frame: Array, profile: Profile, things: list[Thing]) -> list[Thing]:
    across, down = np.divide(frame.shape[1::-1], profile.game.size).tolist()
    scales = dict.fromkeys(("x", "width", "vx"), across) | dict.fromkeys(
        ("y", "height", "vy"), down
    )
    return [each | {k: round(each[k] * scale, 2) for k, scale in scales.items()} for each in things]


def _explore(profile: Profile, kind: Kind) -> tuple[Array, str, list[Thing]]:
    """Play at random for a while, since objects are found by how they move."""
    steps = _EXPLORING_S / profile.controls.step_s if kind.real_time else _EXPLORING_STEPS
    rng, seen, had_player = np.random.default_rng(0), None, False
    with Arena(profile.without_merged_lives(), kind, 1) as arena:
        step, finder = arena.reset([0]), arena.pilot.finder
        assert finder is not None
        for count in range(round(steps)):
            frame = arena.source.frame(0)
            if frame is not None and step.live[0]:
                things = finder.things(0)
                has_player = any(each["is_player"] for each in things)
                if has_player or not had_player:
                    seen, had_player = (frame.copy(), arena.source.title(0), things), has_player
            if count % _HELD_STEPS == 0:
                actions = rng.integers(profile.action_sizes)
            step = arena.step(actions)
    assert seen is not None
    return seen


def _drawn(profile: Profile, source: str | None) -> Kind:
    kind = choose_source(profile, source)
    return kind if kind.has_frames else Pixels


def _screenshot(profile: Profile, path: str | os.PathLike[str]) -> Array:
    """Of a whole window, take the part that the profile describes."""
    frame, region = read_image(path), profile.window.region
    if region and other_shape(frame, profile.game.size):
        whole = Area(0, 0, frame.shape[1], frame.shape[0])
        part = Cropper(region).crop(frame, whole)
        return frame if part is None or other_shape(part, profile.game.size) else part
    return frame


def _shape_warning(profile: Profile, frame: Array, is_file: bool) -> str | None:
    if not other_shape(frame, profile.game.size):
        return None
    height, width = frame.shape[:2]
    crop = (
        "Crop it to the game's picture, with no title bar or border, or set" if is_file else "Set"
    )
    return (
        "The picture is {}×{}, which is not the shape of game.size, {}×{}. ".format(
            width, height, *profile.game.size
        )
        + "It was read as if stretched, which is right only if the game stretches it too. "
        f"{crop} game.size to [{width}, {height}]."
    )


def _capture(profile: Profile, kind: Kind) -> tuple[Array, str, list[Thing]]:
    if profile.found_block and not profile.objects:
        return _explore(profile, kind)
    with Arena(unfinished(profile, acting=False), kind, 1) as arena:
        arena.reset([0])
        for _ in range(round(_WARM_UP_S / arena.profile.controls.step_s) + 1):
            if (frame := arena.source.frame(0)) is not None:
                seen = frame.copy(), arena.source.title(0)
            arena.step(np.zeros(1))
    return *seen, []


def describe(profile: Profile, scene: Scene, frame: Array) -> dict[str, Any]:
    height, width = frame.shape[:2]
    across, down = width / profile.game.size[0], height / profile.game.size[1]
    scales = {"x": across, "y": down, "width": across, "height": down, "area": across * down}
    screen = int(scene.rows["screen"][0])
    return {
        "size": [width, height],
        "objects": {
            name: [
                {key: round(float(found[key]) * scale, 2) for key, scale in scales.items()}
                | {"heading_deg": round(math.degrees(found["heading"]), 1)}
                for found in scene.objects[0, index, : scene.counts[0, index]]
            ]
            for index, name in enumerate(profile.objects)
        },
        "terrain": {
            name: _patches(scene.terrain[0] >> layer & 1, profile.terrain_cell_px, across, down)
            for layer, name in enumerate(profile.terrain)
        },
        "readings": {
            name: None if math.isnan(value) else value
            for name, value in zip(profile.readings, scene.readings[0].tolist(), strict=True)
        },
        "screen": None if screen == NO_SCREEN else list(profile.screens)[screen],
    }


def _patches(mask: Array, cell_px: int, across: float, down: float) -> list[dict[str, float]]:
    """Return the centre and size of each connected patch of a terrain layer."""
    boxes = cv2.connectedComponentsWithStats(mask)[2][1:, :4] * cell_px * ([across, down] * 2)
    boxes[:, :2] += boxes[:, 2:] / 2
    keys = "x", "y", "width", "height"
    return [dict(zip(keys, box, strict=True)) for box in boxes.round(2).tolist()]
