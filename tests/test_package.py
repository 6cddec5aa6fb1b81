"""playglass as a stranger gets it: installed by pip, with no checkout and no extra."""

import json
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from playglass.profile.catalogue import pretrained_names

pytestmark = [pytest.mark.slow, pytest.mark.linux]
ROOT = Path(__file__).parents[1]


def run(*command, cwd, code=0):
    env = {key: value for key, value in os.environ.items() if not key.startswith("PYTHON")}
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == code, done.stderr
    return done


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A repository of the files as they are now, less those that git ignores."""
    copy = tmp_path_factory.mktemp("repository")
    for name in ("src", "studies"):
        shutil.copytree(ROOT / name, copy / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    author = "-c", "user.name=test", "-c", "user.email=test@localhost"
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "All"]):
        run("git", *command, cwd=copy)
    return copy


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_it_installs_and_does_the_main_job(repository, tmp_path, way):
    wanted, programs = f"git+{repository.as_uri()}", tmp_path / "env" / "bin"
    if way == "wheel":  # by way of the source archive
        run(sys.executable, "-m", "build", "--outdir", tmp_path, cwd=repository)
        (wanted,) = tmp_path.glob("*.whl")
    venv.create(programs.parent, with_pip=True)
    pins = ["-c", ROOT / "requirements.txt"]
    run(programs / "pip", "install", "--no-compile", *pins, wanted, cwd=tmp_path)

    def playglass(*arguments, code=0):
        return run(programs / "playglass", *arguments, cwd=tmp_path, code=code)

    listed = json.loads(playglass("list", "--json").stdout)["profiles"]
    assert [each["name"] for each in listed if each["pretrained"]] == pretrained_names()
    assert all(Path(each["path"]).is_relative_to(programs.parent) for each in listed)
    trained = json.loads(playglass("train", "spaceprox", "--minutes", 0.1, "--json").stdout)
    assert (tmp_path / trained["report"]).exists()
    judged = playglass("eval", "spaceprox", "random", "pretrained", trained["run"], "--json")
    assert [each["verdict"] for each in json.loads(judged.stdout)["results"]][1:] == ["better"] * 2
    assert json.loads(playglass("see", "aliens", "--json").stdout)["readings"] == {"score": 0}
    files = run(programs / "pip", "show", "--files", "playglass", cwd=tmp_path).stdout
    assert all(name in files for name in ("py.typed", "LICENSE", "studio/page/index.html"))

    extras = {
        "studio": ["studio", "--no-browser"],
        "ray": ["study", repository / "studies" / "aim.toml", "--ray", "127.0.0.1:1"],
        "tensorboard": ["train", "spaceprox", "--set", "train.tensorboard=true"],
        "pictures": ["train", "spaceprox", "--set", "picture.frames=2"],
    }
    said = {name: playglass(*command, code=2).stderr for name, command in extras.items()}
    code = "import playglass; playglass.make_sb3('spaceprox', 2)"
    said["sb3"] = run(programs / "python", "-c", code, cwd=tmp_path, code=1).stderr
    assert [name for name in said if f'pip install "playglass[{name}]"' not in said[name]] == []
