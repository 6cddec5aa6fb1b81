"""A process that shows one web page in a bare browser window, and keeps the browser on that page.

It steers the browser by the DevTools protocol, over pipes that no other program can reach. Of the
page it reads only where the picture is, which it keeps in a small file for `browser.py`.
It is run as a script on the standard library alone, so that it starts at once and stays small.
"""

import itertools
import json
import os
import queue
import struct
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import urlsplit

VIEW = struct.Struct("6f")
"""The page's width and height, then the picture's left, top, width and height in the page."""
BUILT_IN = ("chrome:", "edge:")

_POLL_S, _RESIZES = 0.2, 10
_NO_NETWORK = "net::ERR_INTERNET_DISCONNECTED"
_PREFERENCES = {
    "browser": {"custom_chrome_frame": False},
    "translate": {"enabled": False},
    "credentials_enable_service": False,
    "signin": {"allowed": False, "allowed_on_next_startup": False},
    "net": {"network_prediction_options": 2},
    "safebrowsing": {"enabled": False},
    "alternate_error_pages": {"enabled": False},
}

# A game's keys must not scroll the page, nor open the browser's menus. F5 still reloads.
_QUIET_PAGE = """
addEventListener("contextmenu", (event) => event.preventDefault());
addEventListener("keydown", (event) => {
  const shortcut = event.ctrlKey || event.altKey || /^F(?!5$)\\d+$/.test(event.key);
  if (shortcut) event.preventDefault();
});
if (self === top) addEventListener("DOMContentLoaded", () => {
  document.documentElement.style.setProperty("overflow", "hidden", "important");
});
"""
_FIND_VIEW = """(selector) => {
  const page = [innerWidth, innerHeight];
  if (document.readyState === "loading") return null;
  if (!selector) return [...page, 0, 0, ...page];
  const element = document.querySelector(selector);
  if (!element) return null;
  element.scrollIntoView({block: "nearest", inline: "nearest", behavior: "instant"});
  if (document.activeElement === document.body) element.focus({preventScroll: true});
  const box = element.getBoundingClientRect();
  return box.width && box.height ? [...page, box.x, box.y, box.width, box.height] : null;
}"""


class DevTools:
    """A browser, with the pipes to it. Events go to `on_event` while an answer is awaited."""

    def __init__(self, command: list[str], folder: str) -> None:
        (its_in, our_out), (our_in, its_out) = os.pipe(), os.pipe()
        self._process = _start(command, folder, its_in, its_out)
        for pipe in (its_in, its_out):
            os.close(pipe)
        self._out, self._numbers = os.fdopen(our_out, "wb", 0), itertools.count(1)
        self._messages = queue.SimpleQueue[dict[str, Any] | None]()
        threading.Thread(target=self._listen, args=[our_in], daemon=True).start()

    def send(self, method: str, session: str | None = None, **params: Any) -> int:
        message = {"id": (number := next(self._numbers)), "method": method, "params": params}
        message |= {"sessionId": session} if session else {}
        try:
            self._out.write(json.dumps(message).encode() + b"\0")
        except OSError:
            sys.exit(self._process.wait())
        return number

    def call(self, method: str, session: str | None = None, **params: Any) -> dict[str, Any]:
        """Return the result, which is empty if the browser refuses, as while a page changes."""
        number = self.send(method, session, **params)
        while (message := self._take(None)).get("id") != number:
            pass
        return message.get("result", {})

    def wait(self, seconds: float) -> None:
        end_s = time.monotonic() + seconds
        while (left_s := end_s - time.monotonic()) > 0:
            self._take(left_s)

    def on_event(self, method: str, params: dict[str, Any]) -> None:
        pass

    def _take(self, timeout_s: float | None) -> dict[str, Any]:
        try:
            message = self._messages.get(timeout=timeout_s)
        except queue.Empty:
            return {}
        if message is None:
            sys.exit(self._process.wait())
        if "method" in message:
            self.on_event(message["method"], message["params"])
        return message

    def _listen(self, pipe: int) -> None:
        rest = b""
        while more := os.read(pipe, 1 << 16):
            *whole, rest = (rest + more).split(b"\0")
            for each in whole:
                self._messages.put(json.loads(each))
        self._messages.put(None)


def _start(command: list[str], folder: str, its_in: int, its_out: int) -> subprocess.Popen[bytes]:
    command = [*command, "--remote-debugging-pipe"]
    if sys.platform == "win32":
        import msvcrt

        handles = [msvcrt.get_osfhandle(each) for each in (its_in, its_out)]
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        command.append("--remote-debugging-io-pipes={},{}".format(*handles))
        inherited = subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles})
        return subprocess.Popen(command, startupinfo=inherited)

    def number_pipes() -> None:  # the first is 3 or above, and the second above 4
        for number, pipe in enumerate((its_in, its_out), start=3):
            os.dup2(pipe, number)
            os.set_inheritable(number, True)

    # Its temporary files go with its profile. A socket's whole path would be too long.
    env = os.environ | {"TMPDIR": "."}
    return subprocess.Popen(command, cwd=folder, env=env, preexec_fn=number_pipes, close_fds=False)


class Page(DevTools):
    _site: str | None = None
    _target = _session = ""

    def open(self, url: str, size: list[int]) -> None:
        self.call("Target.setDiscoverTargets", discover=True)
        while not self._target:
            self.wait(0.01)
        attached = self.call("Target.attachToTarget", targetId=self._target, flatten=True)
        self._session = session = attached["sessionId"]
        self.send("Browser.setDownloadBehavior", behavior="deny")
        self.send("Fetch.enable", patterns=[{"resourceType": "Document"}])
        self.send("Page.enable", session)
        self.send("Inspector.enable", session)
        self.send("Page.addScriptToEvaluateOnNewDocument", session, source=_QUIET_PAGE)
        light = [{"name": "prefers-color-scheme", "value": "light"}]
        self.send("Emulation.setEmulatedMedia", session, features=light)
        self._fit(size)
        error = self.call("Page.navigate", session, url=url).get("errorText")
        # The browser's own games are error pages.
        if error and not (error == _NO_NETWORK and url.lower().startswith(BUILT_IN)):
            sys.exit(f"The browser cannot open {url} ({error}). Check game.url.")
        self._site = urlsplit(self._evaluate("location.href") or url).netloc

    def follow(self, selector: str, file: BinaryIO) -> None:
        """Keep the picture's place in the file. While the element is gone, its last one stays."""
        told = False
        while True:
            loaded = not told and self._evaluate("document.readyState") == "complete"
            if view := self._evaluate(f"({_FIND_VIEW})({json.dumps(selector)})"):
                file.seek(0)
                file.write(VIEW.pack(*view))
            elif loaded:
                print(f"No element that shows fits window.element, {selector!r}.", file=sys.stderr)
            told |= bool(view or loaded)
            self.wait(_POLL_S)

    def on_event(self, method: str, params: dict[str, Any]) -> None:
        if method == "Target.targetCreated" and params["targetInfo"]["type"] == "page":
            if self._target:
                self.send("Target.closeTarget", targetId=params["targetInfo"]["targetId"])
            self._target = self._target or params["targetInfo"]["targetId"]
        elif method == "Fetch.requestPaused":  # a click on a link must not lead to another site
            site = urlsplit(params["request"]["url"]).netloc
            if params["frameId"] == self._target and self._site not in (None, site):
                self.send("Fetch.failRequest", requestId=params["requestId"], errorReason="Aborted")
            else:
                self.send("Fetch.continueRequest", requestId=params["requestId"])
        elif method == "Page.javascriptDialogOpening":
            answer = params.get("defaultPrompt", "")
            self.send("Page.handleJavaScriptDialog", self._session, accept=True, promptText=answer)
        elif method == "Inspector.targetCrashed":
            sys.exit("The page crashed.")

    def _fit(self, size: list[int]) -> None:
        """Give the page that size, whatever the window's frame takes."""
        for _ in range(_RESIZES):
            window = self.call("Browser.getWindowForTarget", targetId=self._target)
            inner = self._evaluate("[innerWidth, innerHeight]")
            if inner == size:
                return
            if inner and window:
                sides = zip(("width", "height"), size, inner, strict=True)
                bounds = {side: window["bounds"][side] + want - has for side, want, has in sides}
                self.call("Browser.setWindowBounds", windowId=window["windowId"], bounds=bounds)
            self.wait(_POLL_S)

    def _evaluate(self, code: str) -> Any:
        answer = self.call("Runtime.evaluate", self._session, expression=code, returnByValue=True)
        if "SyntaxError" in (said := answer.get("result", {}).get("description", "")):
            sys.exit(f"Check window.element: {said.splitlines()[0]}")
        return answer.get("result", {}).get("value")


def _show(home: str, view_file: str, url: str, size: str, selector: str, *command: str) -> None:
    folder = Path(home, "browser")
    (folder / "Default").mkdir(parents=True, exist_ok=True)
    if not (preferences := folder / "Default" / "Preferences").exists():  # game.home may bring one
        preferences.write_text(json.dumps(_PREFERENCES))
    page = Page([*command, f"--user-data-dir={folder}"], str(folder))
    page.open(url, json.loads(size))
    with Path(view_file).open("wb", 0) as file:
        page.follow(selector, file)


if __name__ == "__main__":
    _show(*sys.argv[1:])
