"""The commands. Each imports its workflow when it runs, so that --help is quick."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option, Typer

import playglass
from playglass.cli import options as opt
from playglass.errors import PlayglassError

app = Typer(
    help="Train agents on ordinary games by looking at the window and pressing keys.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _version(wanted: bool) -> None:
    if wanted:
        print(f"playglass {playglass.__version__}")
        raise Exit


@app.callback()
def _root(
    version: Annotated[
        bool, Option("--version", callback=_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def _emit(result: dict[str, Any], as_json: bool, printer: str) -> None:
    if as_json:
        print(json.dumps(result, indent=2))
    else:
        from playglass.cli import printing

        getattr(printing, printer)(result)


@app.command("list")
def list_(as_json: opt.Json = False) -> None:
    """List the bundled profiles."""
    _emit({"profiles": playglass.list_profiles()}, as_json, "profiles")


@app.command()
def train(
    profile: Annotated[str | None, Argument(metavar="PROFILE", help=opt.PROFILE_HELP)] = None,
    source: opt.Source = None,
    algo: Annotated[
        str | None,
        Option(metavar="NAME", help="ppo, dqn, qnet or qtable. Default: what suits the source."),
    ] = None,
    minutes: Annotated[float | None, Option(help="Train for this long.")] = None,
    steps: Annotated[int | None, Option(help="Train for this many steps.")] = None,
    instances: opt.Instances = None,
    seed: Annotated[int | None, Option(help="Seed for the games and the learner.")] = None,
    out: Annotated[Path | None, Option(help="The run folder. Default: a new one in runs/.")] = None,
    init: Annotated[str | None, Option(metavar="POLICY", help="Fine-tune this policy.")] = None,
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
    as_json: opt.Json = False,
) -> None:
    """Train a policy. Ctrl-C saves it and stops."""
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
    if resume is not None and (chosen or sets or profile):
        raise PlayglassError(
            "A resumed run keeps its own profile and settings. Give --resume only --minutes, "
            "--steps or --device."
        )
    if resume is None and profile is None:
        raise PlayglassError("Name a profile, as in: playglass train spaceprox")
    game = None if profile is None else playglass.load_profile(profile, sets)
    from playglass.cli.progress import TrainingDisplay

    with TrainingDisplay() as display:
        chosen |= {"minutes": minutes, "steps": steps, "evaluate": evaluate, "listener": display}
        chosen["device"] = device
        run = playglass.train(game, **chosen) if game else playglass.resume(str(resume), **chosen)
    page = str(run.path / "report.html") if evaluate else None
    _emit({"run": str(run.path), "report": page, **run.summary}, as_json, "run")


@app.command("eval")
def evaluate(
    profile: opt.Profile,
    policies: Annotated[list[str], Argument(metavar="POLICY...", help=opt.POLICY_HELP)],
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
    _emit(result, as_json, "evaluation")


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
    _emit(result, as_json, "probe")


@app.command()
def report(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="One run folder, or several.")],
    out: Annotated[
        Path | None, Option(help="Default: RUN/report.html, or comparison.html for several.")
    ] = None,
    as_json: opt.Json = False,
) -> None:
    """Write an HTML report on a run, or one that compares runs."""
    _emit({"report": str(playglass.report(*runs, out=out))}, as_json, "report")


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
    _emit(result, as_json, "study")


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


@app.command()
def see(
    profile: opt.Profile,
    image: Annotated[Path | None, Option(help="A screenshot. Default: start the game.")] = None,
    overlay: Annotated[Path | None, Option(help="Draw what was found into this file.")] = None,
    save: Annotated[Path | None, Option(help="Save the plain frame as a PNG file.")] = None,
    title: Annotated[str, Option(help="The window title that goes with --image.")] = "",
    source: opt.Source = None,
    attach: opt.Attach = None,
    sets: opt.Sets = None,
    as_json: opt.Json = False,
) -> None:
    """Print what vision finds in one frame."""
    result = playglass.see(
        profile,
        image=image,
        overlay=overlay,
        save=save,
        title=title,
        source=source,
        overrides=opt.overrides(sets, attach),
    )
    _emit(result, as_json, "sight")


@app.command()
def doctor(
    profile: opt.Profile,
    seconds: Annotated[float, Option(help="The longest wait for a life to end.")] = 60,
    speed: opt.Speed = None,
    attach: opt.Attach = None,
    sets: opt.Sets = None,
    as_json: opt.Json = False,
) -> None:
    """Try everything in a profile once on the real game, and say how to mend what fails."""
    from playglass.cli import printing

    result = playglass.doctor(
        profile,
        seconds=seconds,
        speed=1 if speed is None else speed,
        overrides=opt.overrides(sets, attach),
        on_check=None if as_json else printing.check,
    )
    _emit(result, as_json, "diagnosis")
    raise Exit(0 if result["ok"] else 1)


@app.command()
def record(
    profile: opt.Profile,
    out: Annotated[Path | None, Option(help="Default: a new file in recordings/.")] = None,
    minutes: Annotated[float | None, Option(help="Stop after this much play.")] = None,
    attach: opt.Attach = None,
    sets: opt.Sets = None,
    as_json: opt.Json = False,
) -> None:
    """Record your own play, for `train --demos`."""
    from playglass.cli import printing

    overrides = opt.overrides(sets, attach)
    result = playglass.record(
        profile, out=out, minutes=minutes, overrides=overrides, on_start=printing.recording_began
    )
    _emit(result, as_json, "recording")


@app.command()
def studio(
    profile: Annotated[
        str,
        Argument(metavar="PROFILE", help="A TOML file, new or old, or a bundled name to extend."),
    ] = "my-game.toml",
    port: Annotated[int, Option(help="Default: any free one.", show_default=False)] = 0,
    browser: Annotated[bool, Option(help="Open the page in your browser.")] = True,
) -> None:
    """Make a profile by pointing at the game, in a local web page."""

    def announce(address: str) -> None:
        print(
            f"The studio is at {address}\nKeep that address to yourself. Ctrl-C stops.", flush=True
        )

    playglass.open_studio(profile, port=port, browser=browser, on_start=announce)
