"""How well policies play."""

import tempfile

import playglass

SEEDS = (101, 102, 103)  # none of them was used for tuning


def lines(result):
    for each in result["results"]:
        name = each["policy"] if each["policy"].isalpha() else "trained"
        figures = ", ".join(
            f"{metric} {e['mean']:,.2f} ({e['low']:,.2f} to {e['high']:,.2f})"
            for metric, e in each["metrics"].items()
        )
        yield f"{result['source']:6} {name:8} {each['episodes']} episodes: {figures}"


def baselines():
    """idle and random play with each profile's gunner"""
    for name in ("spaceprox-classic", "spaceprox"):
        yield name
        yield from lines(playglass.evaluate(name, ["idle", "random"], episodes=1000, seed=100))


def spaceprox():
    """60 s of training on three seeds; then the first policy through real windows"""
    with tempfile.TemporaryDirectory() as folder:
        for seed in SEEDS:
            run = playglass.train("spaceprox", seed=seed, out=f"{folder}/{seed}", evaluate=False)
            yield f"seed {seed}: {run.summary['recorded_interactions']:,} steps"
            yield from lines(playglass.evaluate("spaceprox", run, episodes=200, seed=100))
        policies = ["random", f"{folder}/{SEEDS[0]}"]
        result = playglass.evaluate("spaceprox", policies, source="window", instances=8, seed=100)
        yield from lines(result)
        yield f"timing: {result['timing']}"


def aliens():
    """3 minutes of training on 8 windows, then play beside random"""
    with tempfile.TemporaryDirectory() as folder:
        options = {"instances": 8, "seed": SEEDS[0]}
        run = playglass.train("aliens", minutes=3, out=folder, evaluate=False, **options)
        yield f"{run.summary['recorded_interactions']:,} steps; timing: {run.summary['timing']}"
        options |= {"episodes": 24, "seconds": 60, "stochastic": True}
        yield from lines(playglass.evaluate("aliens", ["random", run], **options))
