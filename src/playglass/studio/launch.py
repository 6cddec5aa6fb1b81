"""Open the studio."""

import contextlib
import mimetypes
import os
import secrets
import socket
import threading
import webbrowser
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import tomlkit

from playglass.emulators import names_emulator
from playglass.errors import PlayglassError, check_range, require_extra
from playglass.profile.catalogue import bundled_names
from playglass.profile.loader import load_profile
from playglass.runs.files import write_atomically
from playglass.runs.folder import slug
from playglass.signals import stop_signals

if TYPE_CHECKING:
    from playglass.studio.session import Session


def open_studio(
    profile: str | os.PathLike[str] = "my-game.toml",
    *,
    port: int = 0,
    browser: bool = True,
    on_start: Callable[[str], None] = print,
) -> None:
    """Serve the studio on loopback until Ctrl-C. on_start is given its address."""
    with serving(profile, port) as (address, _), stop_signals() as stop:
        on_start(address)
        if browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        while not stop.wait(0.2):
            pass


@contextlib.contextmanager
def serving(profile: str | os.PathLike[str], port: int = 0) -> Iterator[tuple[str, "Session"]]:
    require_extra("studio", "The studio", "fastapi", "uvicorn")
    import uvicorn

    from playglass.studio.server import make_app
    from playglass.studio.session import Session

    check_range("port", port, 0, 65535)
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise PlayglassError(
            f"Port {port} cannot be used: {error.strerror}. Leave --port out."
        ) from None
    with listener, contextlib.closing(Session(_file_of(profile))) as session:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        server = uvicorn.Server(uvicorn.Config(make_app(session, port, token), log_level="error"))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield f"http://127.0.0.1:{port}/{token}/", session
        finally:
            server.should_exit = True
            thread.join()


def _file_of(profile: str | os.PathLike[str]) -> Path:
    """A bundled profile or an emulated game is never written to: a file here extends it."""
    if profile in bundled_names() or names_emulator(profile):
        load_profile(profile)  # a game that does not exist leaves no file
        if not (path := Path(f"my-{slug(str(profile))}.toml")).exists():
            write_atomically(path, tomlkit.dumps({"extends": profile}).encode())
        return path
    path = Path(profile)
    if path.suffix.lower() != ".toml" or not path.parent.is_dir() or path.is_dir():
        raise PlayglassError(
            f"{path} will not do. Name a .toml file, new or old, in a folder that exists."
        )
    return path
