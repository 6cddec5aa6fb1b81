"""The set learner's parts, each against another route to the same answer."""

import numpy as np
import pytest
import torch

from playglass import found, load_profile
from playglass.learn.contract import Elapsed
from playglass.learn.rollout import Rollout, RolloutBuffer
from playglass.learn.setq import memory
from playglass.learn.setq.learner import SetLearner
from playglass.learn.setq.loss import FORECAST_WEIGHT
from playglass.learn.setq.table import Codes, Sparse, SparseRmsProp, pool
from playglass.policy.blueprint import new_model, setup_of
from playglass.profile.schema import Profile

WIDTH, HEIGHT = 160, 210
MOVES = {
    "idle": [],
    "left": ["a"],
    "right": ["d"],
    "left_fire": ["a", "f"],
    "right_fire": ["d", "f"],
}
CLICKS = {"cell": {"grid": [8, 10], "region": [0, 0, WIDTH, HEIGHT], "keys": "mouse_left"}}
AIMS = {f"deg_{angle}": {"aim_deg": angle, "keys": "mouse_left"} for angle in range(0, 360, 10)}


def build(actions, rows=1, **settings):
    table = {
        "name": "toy",
        "game": {"command": ["none"], "size": [WIDTH, HEIGHT]},
        "actions": actions,
        "controls": {"moves": {"a": [-1, 0], "d": [1, 0]}},
        "features": {"found": {"slots": 4}},
    }
    small = {"table_bits": 10, "width": 16, "hidden": [16], "batch": 32} | settings
    profile = load_profile(Profile.model_validate(table), {"setq": small})
    model, setup = new_model(profile, SetLearner), setup_of(profile, rows=rows)
    return model, SetLearner(model, setup), SetLearner.explorer(model, setup)


def scene(player, *things, pose=0, heading=0):
    """Each is (class, x, y, vx, vy) in units."""
    values = np.zeros(found.size_of(4), np.int16)
    values[: found.ACTIONS_AT] = 0, 0, WIDTH, HEIGHT, len(things), pose, heading
    rows = [(kind, *np.multiply(rest, found.PARTS), 32, 32, 4) for kind, *rest in (player, *things)]
    values[found.THINGS_AT :][: 8 * len(rows)] = np.ravel(rows)
    return values


def codes_of(model, values, view=0):
    coded = model.code(values[None], np.zeros(1, int), np.full(1, view))
    return sorted(coded.rows[0, 1 : coded.counts[0]].tolist())  # the first names the view


@pytest.mark.parametrize("heading", [0, 25])
def test_the_order_of_objects_does_not_matter_and_a_view_is_the_mirrored_scene(heading):
    model, *_ = build({"move": MOVES})
    player, one, other = (70, 41, 150, 1, 0), (71, 33, 97, 2, 3), (72, 101, 141, -4, 0)
    plain = scene(player, one, other, pose=0b001_011, heading=heading)
    swapped = scene(player, other, one, pose=0b001_011, heading=heading)
    assert codes_of(model, plain) == codes_of(model, swapped)
    things = [(k, WIDTH - x, y, -vx, vy) for k, x, y, vx, vy in (player, one, other)]
    mirrored = scene(*things, pose=0b100_110, heading=heading and 180 - heading)
    plain[found.ACTIONS_AT], mirrored[found.ACTIONS_AT] = 3, 4
    plain[found.TERRAIN_AT + 8], mirrored[found.TERRAIN_AT + 12] = 55, 55
    assert codes_of(model, plain, view=1) == codes_of(model, mirrored) != codes_of(model, plain)


def test_a_player_that_turns_sees_an_object_ahead_alike_whichever_way_it_points():
    model, *_ = build({"move": MOVES})
    right, down, aside = (
        set(codes_of(model, scene((70, 80, 100, 0, 0), (71, *thing), heading=heading)))
        for heading, thing in [(360, (110, 100, -2, 0)), (90, (80, 130, 0, -2)), (360, (80, 130, 0, -2))]
    )  # fmt: skip
    assert len(right - down) == 3 < len(right - aside)  # three say where it is in the picture


def test_targets_are_the_forward_lambda_return():
    rng, count, rows = np.random.default_rng(0), 60, 3
    steps, rules = np.zeros(count, memory.STEP), np.zeros(1, memory.RULES)[0]
    rules.gamma, rules.trace, rules.scale, rules.unit = 0.9, 0.7, 1, 5
    steps["reward"] = rng.choice([0, 0, 5, -5, 15], count)
    steps["terminated"], steps["valid"][:-rows] = rng.random(count) < 0.15, rng.random(count - rows) < 0.85  # fmt: skip
    taken, rated = rng.integers(3, size=(count, 1), dtype=np.int16), rng.random((count, 4), np.float32)  # fmt: skip
    memory.set_targets(rules, steps, taken, rated, np.array([1, 4]), rows)
    values = rated[:, :1] + rated[:, 1:]
    lags = values.max(axis=1) - values[np.arange(count), taken[:, 0]]
    for start in np.flatnonzero(steps["valid"]):
        at, paid, discount, weight, expected = start, 0.0, 1.0, 1.0, 0.0
        while weight:  # a weighted mean of the n-step returns
            reward = {0: 0, 5: 1, -5: -1, 15: 2}[steps["reward"][at]]
            ends = steps["terminated"][at]
            paid += discount * (reward - memory.ENDING_COST * (ends and reward <= 0))
            at, discount = at + rows, 0 if ends else 0.9 * discount
            goes_on = 0.7 * (steps["valid"][at] and not ends)
            expected += weight * (1 - goes_on) * (paid + discount * values[at].max())
            paid += discount * memory.FORGIVEN * lags[at]
            weight *= goes_on
        assert steps["target"][start] == pytest.approx(
            expected - memory.GAP * lags[start], abs=1e-4
        )


def test_gradients_match_torch():
    _, learner, _ = build({"move": MOVES, "mouse": CLICKS})
    rng, count, online = np.random.default_rng(0), 12, learner._online
    for weights in online.arrays.values():
        weights += 0.2 * rng.normal(size=weights.shape).astype(np.float32)
    things = [[(k, *rng.integers(20, 140, 2), *rng.integers(-3, 4, 2)) for k in (70, 71, 72)] for _ in range(count + 1)]  # fmt: skip
    seen = np.array([scene(*each) for each in things], np.float32)[:, None] / found.FULL
    actions, zeros = rng.integers((5, 80), size=(count, 1, 2)), np.zeros((count, 1), np.float32)
    replay = learner._memory
    replay.add(Rollout(seen, actions, zeros, zeros, zeros, zeros > 0, zeros == 0))
    for name in ("target", "soon", "danger"):
        replay.steps[name][:count] = rng.normal(size=count)
    (table, aimed), _ = learner.loss(np.arange(count), np.zeros(count, int), 0.0)

    own = {name: torch.tensor(each, requires_grad=True) for name, each in online.arrays.items()}
    layers = [each for name, each in own.items() if name not in ("table", "pointing")]

    def sums(name, sparse):
        return pooled_by_torch(own[name], sparse.codes)

    hidden = torch.layer_norm(sums("table", table), (16,), *layers[:2]).relu()
    hidden = torch.layer_norm(torch.nn.functional.linear(hidden, *layers[2:4]), (16,), *layers[4:6])
    out = torch.nn.functional.linear(hidden.relu(), *layers[6:])
    holds = torch.tensor([[key in keys for keys in MOVES.values()] for key in "adf"]).float()
    moves, clicks, each = out[:, 1:6] + out[:, 88:91] @ holds, out[:, 6:86], torch.arange(count)
    values = out[:, 0] + sums("pointing", aimed)[:, 0]
    for group, advantages in enumerate((moves, clicks)):
        values = values + advantages[each, actions[:, 0, group]] - advantages.mean(1)
    wanted = {n: torch.tensor(replay.steps[n][:count].copy()) for n in ("target", "soon", "danger")}
    huber = torch.nn.functional.huber_loss
    forecasts = huber(out[:, 86], wanted["soon"]) + huber(out[:, 87], wanted["danger"])
    (huber(values, wanted["target"]) + FORECAST_WEIGHT * forecasts).backward()

    np.testing.assert_allclose(online.head.gradient, torch.cat([w.grad.ravel() for w in layers]), atol=1e-5)  # fmt: skip
    assert aimed.codes.counts.any()
    for name, sparse in (("table", table), ("pointing", aimed)):
        np.testing.assert_allclose(dense(sparse, online.arrays[name]), own[name].grad, atol=1e-5)


def pooled_by_torch(table, codes):
    pooled = []
    for rows, owners, count in zip(*codes[:3], strict=True):
        context, *things = (table[rows[:count][owners[:count] == k].tolist()].sum(0) for k in range(6))  # fmt: skip
        pooled.append(context + torch.stack(things).amax(0).relu())
    return torch.stack(pooled)


def dense(sparse, table):
    total = np.zeros_like(table)
    for rows, owners, count, winners, grad in zip(*sparse.codes, sparse.grad, strict=True):
        for row, owner in zip(rows[:count], owners, strict=False):
            total[row] += grad * ((winners == owner) | (owner == 0))
    return total


def test_the_first_sparse_step_moves_each_used_row_by_the_rate_and_no_other():
    rng = np.random.default_rng(0)
    table, grad = rng.standard_normal((20, 8), np.float32), rng.standard_normal((6, 8), np.float32)
    rows, owners = np.array([rng.permutation(10)[:5] for _ in grad]), np.sort(rng.integers(3, size=(6, 5)))  # fmt: skip
    codes = Codes(
        *(each.astype(np.int32) for each in (rows, owners, rng.integers(6, size=6), grad))
    )
    twin = torch.tensor(table, requires_grad=True)
    (pooled := pooled_by_torch(twin, codes)).backward(torch.tensor(grad))
    np.testing.assert_allclose(pool(table, codes), pooled.detach(), atol=1e-5)
    SparseRmsProp(table, 6, 5).descend(Sparse(codes, grad), 0.1)
    step = 0.1 * twin.grad / ((twin.grad**2).mean(1, keepdim=True).sqrt() + 1e-5)
    np.testing.assert_allclose(table, (twin - step).detach(), atol=1e-5)


def test_a_full_replay_forgets_the_oldest_steps_and_keeps_rows_apart():
    replay, rows = memory.Memory(64, build({"move": MOVES})[0].spaces, 2), np.arange(2)
    for start in range(0, 100, 5):
        numbers = (np.arange(start, start + 6)[:, None] * 2 + rows).astype(np.float32)
        seen = np.broadcast_to(numbers[..., None] / found.FULL, (6, 2, replay.seen.shape[1]))
        zeros = np.zeros((5, 2), np.float32)
        replay.add(Rollout(seen, np.zeros((5, 2, 1), int), zeros, zeros, numbers[:-1], zeros > 0, zeros == 0))  # fmt: skip
    kept = replay.steps["reward"][replay.valid]
    assert kept.tolist() == list(range(200 - len(kept), 200))
    assert len(kept) >= 32
    np.testing.assert_equal(replay.seen[replay.valid + 2, 0], kept + 2)


def click_hits(action, x, y, vx, vy):
    return action == int(y / 21) * 8 + int(x / 20)


def shot_hits(action, x, y, vx, vy):
    """A shot flies 6 units a step from the middle, and hits within 6 units."""
    times, angle = np.arange(1, 30, 0.25), np.radians(10 * action)
    gaps = x - 80 + (vx - 6 * np.cos(angle)) * times, y - 105 + (vy - 6 * np.sin(angle)) * times
    return np.hypot(*gaps).min() < 6


@pytest.mark.parametrize(("actions", "hits", "chance"), [(CLICKS, click_hits, 1 / 80), (AIMS, shot_hits, 0.04)])  # fmt: skip
def test_pointing_is_learned_from_a_few_hits_and_shots_get_their_lead(actions, hits, chance):
    model, learner, explorer = build({"mouse": actions}, 64, gamma=0, updates_per_step=0.3, averaged_updates=20)  # fmt: skip
    rng, live = np.random.default_rng(0), np.ones(64, bool)

    def draw():
        angles, speeds = rng.uniform(0, 6.3, 64), rng.choice([-2, 2], 64) * (hits is shot_hits)
        reach = rng.uniform(40, 75, 64)
        targets = np.stack([80 + reach * np.cos(angles), 105 + reach * np.sin(angles), -speeds * np.sin(angles), speeds * np.cos(angles)], 1)  # fmt: skip
        seen = [scene((70, 80, 105, 0, 0), (71, *each)) for each in targets]
        return targets, np.array(seen, np.float32) / found.FULL

    def score(chosen, targets):
        return np.array([hits(a, *each) for a, each in zip(chosen[:, 0], targets, strict=True)], np.float32)  # fmt: skip

    targets, seen = draw()
    buffer = RolloutBuffer(256, seen)
    for steps in range(0, 4096, 64):
        acted = explorer.act(seen, live, Elapsed(steps, 0), rng)
        rewards, (targets, seen) = score(acted[0], targets), draw()
        buffer.add(*acted, rewards, ~live, live, seen)
        if buffer.full:
            learner.update(buffer.take(), steps, rng)
    assert score(model.greedy(seen)[0], targets).mean() > 0.55 > 10 * chance


def test_recorded_play_is_copied():
    model, learner, _ = build({"move": MOVES}, rows=3, averaged_updates=20)
    sides = np.random.default_rng(0).integers(2, size=201)
    seen = np.array([scene((70, 80, 150, 0, 0), (71, 50 + 60 * side, 100, 0, 0)) for side in sides])
    seen, zeros = seen.astype(np.float32) / found.FULL, np.zeros((200, 1), np.float32)
    played = Rollout(seen[:, None], 3 + sides[:-1, None, None], zeros, zeros, zeros, zeros > 0, zeros == 0)  # fmt: skip
    learner.imitate(played, np.random.default_rng(0))
    np.testing.assert_equal(model.greedy(seen)[0][:, 0], 3 + sides)
