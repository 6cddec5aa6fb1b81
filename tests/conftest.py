import os
import tempfile

import psutil
import pytest
from hypothesis import settings

import playglass
from playglass.desktop.display import has_xvfb

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--fail-on-skip", action="store_true", help="count a skip as a failure")


def pytest_runtest_setup(item):
    if item.get_closest_marker("window") and not has_xvfb():
        pytest.skip("needs Xvfb")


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
    before = set(psutil.Process().children(recursive=True))
    yield scratch
    assert [p.cmdline() for p in set(psutil.Process().children(recursive=True)) - before] == []
    assert [name for name in os.listdir(scratch) if name.startswith("playglass")] == []  # noqa: PTH208
