import shutil

import pytest

from playglass.studio.launch import serving


@pytest.fixture
def studio(tmp_path, tidy):
    """The address and the session of a studio on a new profile, in a folder with an odd name."""
    (folder := tmp_path / "mes jeux é").mkdir()
    with serving(folder / "game.toml") as served:
        yield served


@pytest.fixture
def page(studio):
    from playwright.sync_api import sync_playwright

    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("needs chromium")
    quiet = [
        "--disable-gpu",
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
    ]
    with (
        sync_playwright() as driver,
        driver.chromium.launch(executable_path=chromium, args=quiet) as browser,
    ):
        opened, faults = browser.new_page(viewport={"width": 1440, "height": 800}), []
        opened.set_default_timeout(60_000)
        opened.on("pageerror", lambda error: faults.append(error))
        opened.on(
            "request", lambda r: r.url.startswith((studio[0], "data:")) or faults.append(r.url)
        )
        opened.goto(studio[0])
        yield opened
        assert faults == []
