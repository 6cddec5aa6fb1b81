import contextlib
import ctypes
import os
import shutil
import sys
import tempfile

import psutil
import pytest
from helpers import until
from hypothesis import HealthCheck, settings

import playglass
from playglass.desktop.display import PrivateDisplay, has_xvfb
from playglass.desktop.process import Process
from playglass.desktop.screen import open_backend


def pytest_addoption(parser):
    parser.addoption("--fail-on-skip", action="store_true", help="count a skip as a failure")
    parser.addoption("--fuzz", type=int, default=60, help="examples for each property")


def pytest_configure(config):
    options = {"derandomize": True, "deadline": None, "suppress_health_check": list(HealthCheck)}
    settings.register_profile("seeded", max_examples=config.getoption("--fuzz"), **options)
    settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("private") and not has_xvfb():
        pytest.skip("needs Xvfb")


def pytest_collection_modifyitems(items):
    """Leave out what is only for another system."""
    foreign = {"windows"} if sys.platform == "linux" else {"linux", "private"}
    items[:] = [item for item in items if not foreign & {m.name for m in item.iter_markers()}]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--fail-on-skip"):
        report.outcome, report.longrepr = "failed", f"skipped: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def classic():
    return playglass.load_profile("spaceprox-classic")


@pytest.fixture(scope="session")
def best():
    return playglass.load_profile("spaceprox")


@pytest.fixture
def tidy(tmp_path_factory, monkeypatch):
    """Fail the test if it leaves a child process or a temporary folder behind."""
    scratch = tmp_path_factory.mktemp("scratch")
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    monkeypatch.setenv("TMPDIR", str(scratch))
    if sys.platform == "win32":
        ctypes.windll.user32.GetDesktopWindow()  # Wine starts its desktop as the first caller's child
    before = set(psutil.Process().children(recursive=True))
    yield scratch
    assert [p.cmdline() for p in set(psutil.Process().children(recursive=True)) - before] == []
    assert [name for name in os.listdir(scratch) if name.startswith("playglass")] == []  # noqa: PTH208


@pytest.fixture
def own_desktop(tidy, monkeypatch):
    """A user's desktop: Windows' own, or a display of ours under a real window manager."""
    with contextlib.ExitStack() as stack:
        if sys.platform == "win32":
            if not os.environ.get("PLAYGLASS_TESTS_MAY_USE_DESKTOP"):
                pytest.skip(
                    "it would take over your keyboard; set PLAYGLASS_TESTS_MAY_USE_DESKTOP=1"
                )
        else:
            if not (has_xvfb() and shutil.which("openbox")):
                pytest.skip("needs Xvfb and openbox")
            display = stack.enter_context(contextlib.closing(PrivateDisplay((1280, 1024))))
            monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
            monkeypatch.setenv("DISPLAY", display.name)
            monkeypatch.setenv("XAUTHORITY", display.authority)
            ready = tidy / "ready"
            stack.enter_context(
                contextlib.closing(Process(["openbox", "--startup", f"touch {ready}"]))
            )
            until(ready.exists)
        yield stack.enter_context(contextlib.closing(open_backend()))
