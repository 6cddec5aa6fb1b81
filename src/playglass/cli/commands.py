"""The commands that train and judge."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

import playglass
from playglass.cli import discovering as hint
from playglass.cli import options as opt
from playglass.cli.app import app, emit
from playglass.errors import PlayglassError


@app.command("list")
def list_(as_json: opt.Json = False) -> None:
    """List the bundled profiles."""
    emit({"profiles": playglass.list_profiles()}, as_json, "profiles")


@app.command(cls=hint.WithCommand)
def train(
    context: Context,
    profile: Annotated[str | None, opt.PROFILE] = None,
    source: opt.Source = None,
    algo: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="ppo, dqn, qnet or qtable. Default: what suits the source.",
            autocompletion=opt.ALGORITHMS,
        ),
    ] = None,
    minutes: Annotated[float | None, Option(help="Train for this long.")] = None,
    steps: Annotated[int | None, Option(help="Train for this many steps.")] = None,
    instances: opt.Instances = None,
    seed: Annotated[int | None, Option(help="Seed for the games and the learner.")] = None,
    out: Annotated[Path | None, Option(help="The run folder. Default: a new one in runs/.")] = None,
    init: Annotated[
        str | None,
        Option(metavar="POLICY", help="Fine-tune this policy.", autocompletion=opt.POLICIES),
    ] = None,
    demos: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Start from this recording. Repeatable.")
    ] = None,
    speed: opt.Speed = None,
    pause: Annotated[
        bool, Option("--pause", help="Stop the games while the learner works.")
    ] = False,
    device: Annotated[str | None, Option(metavar="NAME", help="auto, cpu, cuda or mps.")] = None,
    attach: opt.Attach = None,
    self_play: Annotated[
        bool, Option("--self-play", help="Play against earlier snapshots as well as the bot.")
    ] = False,
    resume: Annotated[Path | None, Option(metavar="RUN", help="Go on with this run.")] = None,
    sets: opt.Sets = None,
    evaluate: Annotated[
        bool,
        Option("--eval/--no-eval", help="Afterwards, promote a snapshot, judge it and report."),
    ] = True,
    keys: hint.Keys = None,
    start: hint.Start = None,
    score: hint.Score = None,
    recording: hint.Recording = None,
    play_myself: hint.PlayMyself = False,
    as_json: opt.Json = False,
) -> None:
    """Train a policy, on a profile or on any game: playglass train --minutes 10 -- ./my-game

    Ctrl-C saves it and stops.
    """
    hints = {"command": hint.command_of(context), "keys": keys, "start": start, "score": score}
    game: dict[str, Any] = hints | {"recording": recording, "play_myself": play_myself or None}
    game = {key: value for key, value in game.items() if value is not None}
    given: dict[str, Any] = {
        "source": source,
        "algo": algo,
        "instances": instances,
        "seed": seed,
        "out": out,
    }
    given |= {"init": init, "demos": demos, "speed": speed, "pause": pause or None}
    chosen: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
    sets = [*opt.overrides(sets, attach), *["selfplay.enabled=true"] * self_play]
    if resume is not None and (chosen or sets or profile or game):
        raise PlayglassError(
            "A resumed run keeps its own profile and settings. Give --resume only --minutes, "
            "--steps or --device."
        )
    if not (resume or profile or attach or game.keys() & {"command", "recording"}):
        raise PlayglassError(
            "Name a profile, as in: playglass train spaceprox. Or give a game's command, as in: "
            "playglass train -- ./my-game"
        )
    if profile is not None and game:
        raise PlayglassError(
            "A command and hints are for a game that has no profile. Leave them out, or fill the "
            "profile in first: playglass discover PROFILE"
        )
    if profile is not None:
        playglass.load_profile(profile, sets)  # a mistake is told before anything slow is loaded
    from playglass.cli.progress import TrainingDisplay

    with TrainingDisplay() as display:
        chosen |= {"minutes": minutes, "steps": steps, "evaluate": evaluate, "listener": display}
        chosen["device"] = device
        if resume:
            run = playglass.resume(resume, **chosen)
        elif profile:
            run = playglass.train(profile, overrides=sets, **chosen)
        else:
            run = playglass.discover_and_train(overrides=sets, **game, **chosen)
    page = str(run.path / "report.html") if evaluate else None
    emit(
        {"run": str(run.path), "report": page, "algo": run.facts["algo"], **run.summary},
        as_json,
        "run",
    )


@app.command("eval")
def evaluate(
    profile: opt.Profile,
    policies: Annotated[
        list[str], Argument(metavar="POLICY...", help=opt.POLICY_HELP, autocompletion=opt.POLICIES)
    ],
    source: opt.Source = None,
    episodes: Annotated[int | None, Option(help="Whole episodes for each policy.")] = None,
    seconds: Annotated[float | None, Option(help="The longest episode, in game time.")] = None,
    seed: opt.Seed = 0,
    stochastic: opt.Stochastic = False,
    instances: opt.Instances = None,
    vs: opt.Versus = "bot",
    speed: opt.Speed = None,
    attach: opt.Attach = None,
    sets: opt.Sets = None,
    as_json: opt.Json = False,
) -> None:
    """Measure policies by the game's own metrics, and compare each with the first."""
    from playglass.cli.counting import counting

    with counting("episodes") as on_progress:
        result = playglass.evaluate(
            profile,
            policies,
            source=source,
            episodes=episodes,
            seconds=seconds,
            seed=seed,
            stochastic=stochastic,
            instances=instances,
            vs=vs,
            speed=1 if speed is None else speed,
            overrides=opt.overrides(sets, attach),
            on_progress=on_progress,
        )
    emit(result, as_json, "evaluation")


@app.command()
def probe(
    profile: opt.Profile,
    policy: opt.Policy,
    source: opt.Source = None,
    steps: Annotated[int, Option(help="How many steps to play; 1000 is strict.")] = 300,
    seed: opt.Seed = 0,
    stochastic: opt.Stochastic = False,
    attach: opt.Attach = None,
    sets: opt.Sets = None,
    as_json: opt.Json = False,
) -> None:
    """Show how a policy behaves, and whether it passes the profile's gates."""
    result = playglass.probe(
        profile,
        policy,
        source=source,
        steps=steps,
        seed=seed,
        stochastic=stochastic,
        overrides=opt.overrides(sets, attach),
    )
    emit(result, as_json, "probe")


@app.command()
def report(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="One run folder, or several.")],
    out: Annotated[
        Path | None, Option(help="Default: RUN/report.html, or comparison.html for several.")
    ] = None,
    as_json: opt.Json = False,
) -> None:
    """Write an HTML report on a run, or one that says which of several is better."""
    emit(playglass.compare_runs(*runs, out=out), as_json, "report")


@app.command()
def study(
    file: Annotated[Path, Argument(metavar="FILE", help="A study's TOML file.")],
    out: Annotated[Path | None, Option(help="The study's folder. Default: runs/NAME.")] = None,
    workers: Annotated[int | None, Option(help="Trials at a time. Default: one a core.")] = None,
    ray: Annotated[str | None, Option(metavar="ADDRESS", help="Use this Ray cluster.")] = None,
    as_json: opt.Json = False,
) -> None:
    """Run seeds × variants and compare them. Start it again to go on where it stopped."""
    from playglass.cli.counting import counting

    with counting("trials") as on_progress:
        result = playglass.study(file, out=out, workers=workers, ray=ray, on_progress=on_progress)
    emit(result, as_json, "study")


@app.command()
def watch(
    profile: opt.Profile,
    policy: opt.Policy,
    source: opt.Source = None,
    video: Annotated[Path | None, Option(help="Write an .mp4 or .gif, and open no window.")] = None,
    seconds: Annotated[
        float | None, Option(help="Game time to show. Default for a video: 20.")
    ] = None,
    overlay: Annotated[
        bool, Option("--overlay", help="Mark what the agent sees and aims at.")
    ] = False,
    values: Annotated[
        bool, Option("--values", help="Tint each tile by its value, with the greedy move.")
    ] = False,
    vs: opt.Versus = "bot",
    seed: opt.Seed = 0,
    stochastic: opt.Stochastic = False,
    attach: opt.Attach = None,
    sets: opt.Sets = None,
) -> None:
    """Watch a policy play. Esc stops."""
    playglass.watch(
        profile,
        policy,
        source=source,
        seconds=seconds,
        seed=seed,
        stochastic=stochastic,
        overlay=overlay,
        values=values,
        vs=vs,
        video=video,
        overrides=opt.overrides(sets, attach),
    )


@app.command()
def play(
    game: Annotated[
        str, Argument(metavar="GAME", help="A bundled game, such as spaceprox or lavaduel.")
    ],
    vs: opt.Versus = "bot",
    seed: Annotated[int | None, Option(help="Seed for the game. Default: a new one.")] = None,
) -> None:
    """Play a bundled game yourself."""
    playglass.play(game, vs, seed)
