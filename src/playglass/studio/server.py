"""The studio's web server. It can start programs, so only its own page may talk to it."""

import secrets
import threading
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import Body, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles
from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool

from playglass.errors import PlayglassError
from playglass.profile.fields import Share
from playglass.profile.problems import Fragment, explain
from playglass.studio.forms import FORMS
from playglass.studio.inputs import key_names
from playglass.studio.session import Session
from playglass.studio.stage import Input

MAX_REQUEST_BYTES = 50_000_000
_OWN_FILES = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; form-action 'none'"
_REPORT = "sandbox; default-src data: 'unsafe-inline'"
Field = Body(embed=True)


def make_app(session: Session, port: int, token: str) -> FastAPI:
    """Everything lies under /TOKEN/, so the page's relative links carry the token."""
    app = FastAPI(openapi_url=None)
    hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}

    @app.middleware("http")
    async def guard(request: Request, handle: Callable[[Request], Awaitable[Response]]) -> Response:
        host, given = request.headers.get("host"), request.scope["path"].split("/")[1:2] or [""]
        ours = host in hosts and request.headers.get("origin", f"http://{host}") == f"http://{host}"
        if not (ours and secrets.compare_digest(given[0].encode(), token.encode())):
            return PlainTextResponse("Open the address that `playglass studio` printed.", 403)
        if int(request.headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
            return JSONResponse({"error": "That file is over 50 MB. Is it a screenshot?"}, 413)
        response = await handle(request)
        response.headers.setdefault("Content-Security-Policy", _OWN_FILES)
        response.headers.update({"Referrer-Policy": "same-origin", "Cache-Control": "no-store"})
        return response

    app.mount(f"/{token}", _routes(session))
    return app


def _refusal(_: Request, error: Exception) -> Response:
    message = str(error)
    if isinstance(error, ValidationError):
        message = explain(error, [Fragment("", {})]).lstrip(": ")
    elif isinstance(error, RequestValidationError):
        message = "{0[loc]}: {0[msg]}.".format(error.errors()[0])
    return JSONResponse({"error": message}, 400)


def _routes(session: Session) -> FastAPI:
    app, lock = FastAPI(openapi_url=None), threading.Lock()
    for kind in (PlayglassError, ValidationError, RequestValidationError):
        app.add_exception_handler(kind, _refusal)

    def call(work: Callable[..., Any], *arguments: Any) -> dict[str, Any]:
        with lock:
            return {"answer": work(*arguments)}

    @app.get("/view")
    def view(shot: int | None = None, seen: str = "") -> Response:
        return JSONResponse(call(session.view, shot, seen))

    @app.post("/start")
    def start(command: Annotated[str | None, Field] = None) -> Any:
        return call(session.start, command)

    @app.post("/windows")
    def windows() -> Any:
        return call(session.windows)

    @app.post("/attach")
    def attach(title: Annotated[str, Field]) -> Any:
        return call(session.attach, title)

    @app.post("/screenshot")
    async def screenshot(name: str, request: Request) -> Any:
        return await run_in_threadpool(call, session.add_screenshot, name, await request.body())

    @app.post("/input")
    def send(
        codes: Annotated[list[str], Field],
        pointer: Annotated[tuple[Share, Share] | None, Field] = None,
    ) -> Any:
        session.stage.send(Input(key_names(codes), pointer))
        return {}

    @app.post("/pause")
    def pause(paused: Annotated[bool, Field]) -> Any:
        session.stage.paused = paused
        return {}

    @app.post("/form/{name}")
    def submit(name: str, fields: dict[str, Any]) -> Any:
        if name not in FORMS:
            raise PlayglassError(f"There is no form named {name!r}.")
        return call(session.submit, FORMS[name].model_validate(fields))

    @app.post("/leave")
    def leave(screen: Annotated[str | None, Field] = None) -> Any:
        return call(session.record_leaving, screen)

    @app.post("/text")
    def text(text: Annotated[str, Field], version: Annotated[int, Field]) -> Any:
        return call(session.draft.write, text, version)

    @app.post("/undo")
    def undo() -> Any:
        return call(session.draft.undo)

    @app.post("/run/{kind}")
    def run(kind: Literal["doctor", "train"], minutes: Annotated[float, Field] = 1) -> Any:
        return call(session.run, kind, minutes)

    @app.post("/stop")
    def stop() -> Any:
        return call(session.job.stop) if session.job else {}

    @app.get("/report")
    def report() -> Response:
        if session.job is None or "report" not in session.job.news:
            raise PlayglassError("There is no report yet. Train first.")
        return FileResponse(
            session.job.news["report"], headers={"Content-Security-Policy": _REPORT}
        )

    app.mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True))
    return app
