"""How fast vision and the environments are."""

import time
from functools import partial

import cv2
import numpy as np

import playglass
from benchmarks import plain_vision
from playglass.finder.finder import Finder
from playglass.profile.schema import Profile
from playglass.scene import Layout
from playglass.vision.reader import Vision


def median_ms(work, inputs):
    work(inputs[0])
    times = []
    for each in inputs:
        start = time.perf_counter()
        work(each)
        times.append(time.perf_counter() - start)
    return 1000 * np.median(times)


def played_frames(count):
    env, frames = playglass.make("spaceprox"), []
    env.reset(seed=2027)
    for step, action in enumerate(np.random.default_rng(2027).integers(9, size=5 * count)):
        env.step(action)
        if step % 5 == 0:
            frames.append(env.arena.source.frame(0).copy())
    return frames


def finder():
    """one look of the finder at 640×480, after 200 looks to learn the background"""
    cv2.setNumThreads(1)
    frames = [cv2.resize(frame, (640, 480)) for frame in played_frames(300)]
    coarse = np.random.default_rng(0).integers(90, size=(60, 80, 4), dtype=np.uint8)
    texture = cv2.resize(coarse, (640, 480), interpolation=cv2.INTER_CUBIC)
    game, actions = {"command": ["none"], "size": [640, 480]}, {"move": {"idle": [], "go": ["a"]}}
    profile = playglass.load_profile(Profile(name="any", game=game, actions=actions))
    scene = Layout(*profile.scene_sizes).empty_scene(1)
    cases = {
        "flat colours": frames,
        "over a texture": [cv2.add(frame, texture) for frame in frames],
        "over a texture that scrolls": [
            cv2.add(frame, np.roll(texture, 4 * step, 1)) for step, frame in enumerate(frames)
        ],
    }
    for name, pictures in cases.items():
        look = partial(Finder(profile, 1).look, 0, scene=scene, begins=False)
        median_ms(look, pictures[:200])
        yield f"{name}: {median_ms(look, pictures[200:]):.2f} ms"


def vision():
    """one frame, against the plain numpy and OpenCV version; both on one thread"""
    cv2.setNumThreads(1)
    frames = played_frames(100)
    noise = np.random.default_rng(0).integers(256, size=(10, 640, 960, 4), dtype=np.uint8)
    cases = {
        "960×640": frames,
        "954×615": [cv2.resize(frame, (954, 615)) for frame in frames],
        "1920×1080": [cv2.resize(frame, (1920, 1080)) for frame in frames[:30]],
        "3840×2160": [cv2.resize(frame, (3840, 2160)) for frame in frames[:10]],
        "960×640 noise": list(noise),
    }
    for case, inputs in cases.items():
        plain = median_ms(plain_vision.look, inputs)
        for name in ("spaceprox-classic", "spaceprox"):
            profile = playglass.load_profile(name)
            scene = Layout(*profile.scene_sizes).empty_scene(1)
            ours = median_ms(partial(Vision(profile).read, title="", scene=scene, row=0), inputs)
            yield f"{case:14} {name:18} {ours:6.2f} ms, plain {plain:6.1f} ms: {plain / ours:.1f}×"


def steps_per_second(env, copies):
    env.reset(seed=2027)
    actions, count, start = [env.action_space.sample() for _ in range(64)], 0, time.perf_counter()
    while (seconds := time.perf_counter() - start) < 2:
        for action in actions:
            result = env.step(action)
            if copies is None and (result[2] or result[3]):
                env.reset()
        count += len(actions) * (copies or 1)
    return count / seconds


def steps():
    """steps a second through Gymnasium, with features and reward and random actions"""
    for name in ("spaceprox", "spaceprox-hard", "spaceprox-classic", "lavaduel"):
        for source, copies in [("pixels", None), *(("sim", n) for n in (None, 256, 1000, 4096))]:
            make = partial(playglass.make_vec, num_envs=copies) if copies else playglass.make
            rate = steps_per_second(make(name, source=source), copies)
            yield f"{name:18} {source:7} {copies or 'single':>6} {rate:12,.0f}"


def leads_ms(bar, word, overrides):
    """Play at random for a minute, looking at every frame, and time each value's two showings."""
    overrides |= {"readings.title.title": rf"{word} (\d+)", "controls.step_s": 1 / 60}
    with playglass.make("spaceprox", "window", overrides) as env:
        arena, names, rng = env.arena, list(env.profile.readings), np.random.default_rng(2027)
        first_s, life = {name: {} for name in names}, 0
        arena.reset([2027])
        for action in rng.integers(9, size=120).repeat(30):
            if arena.step(np.array([action])).live[0] and arena.pilot.memory.seats[0].steps:
                for name, value in zip(names, arena.pilot.memory.readings[0], strict=True):
                    first_s[name].setdefault((life, value), arena.source.scene.rows[0].time_s)
            life += len(arena.ended)
    both = [key for key in first_s[bar] if key in first_s["title"] and key[1] not in (0, 100)]
    return [1000 * (first_s["title"][key] - first_s[bar][key]) for key in both]


def hud():
    """how much sooner SpaceProx's bars show a change than its title, in a real window"""
    for bar, word, overrides in (("health", "HP", {"gunner": False}), ("score", "Score", {})):
        leads = leads_ms(bar, word, overrides)
        yield f"{bar}: {np.mean(leads):.0f} ms sooner, at most {max(leads):.0f} (n = {len(leads)})"
