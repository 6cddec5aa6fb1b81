"""The windows of an X display: all of a `Backend` but its capture."""

import contextlib
from collections.abc import Container
from pathlib import PureWindowsPath
from typing import Any

import psutil
from Xlib import X
from Xlib.ext import res
from Xlib.protocol.event import ClientMessage

from playglass.desktop.contract import Area, WindowInfo
from playglass.desktop.x11_input import X11Input, if_gone

TITLES = {"_NET_WM_NAME": "utf-8", "WM_NAME": "latin-1"}
FULLSCREEN = "_NET_WM_STATE_FULLSCREEN"
_ICONIC = 3


class X11(X11Input):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._root.change_attributes(event_mask=X.SubstructureNotifyMask)
        self._answered: set[int] = set()

    @if_gone([])
    def windows(self, ignoring: Container[int] = ()) -> list[WindowInfo]:
        found = (self._describe(each) for each in self._handles() if each not in ignoring)
        return [each for each in found if each]

    @if_gone(None)
    def area(self, handle: int) -> Area | None:
        window = self._window(handle)
        shape, corner = window.get_geometry(), self._root.translate_coords(window, 0, 0)
        return Area(corner.x, corner.y, shape.width, shape.height) if is_shown(window) else None

    @if_gone("")
    def title(self, handle: int) -> str:
        window = self._window(handle)
        for name, encoding in TITLES.items():
            if isinstance(found := self._property(window, name), bytes):
                return found.decode(encoding, errors="replace")
        return ""

    @if_gone(False)
    def is_minimised(self, handle: int) -> bool:
        state = self._property(self._window(handle), "WM_STATE")
        return bool(state) and state[0] == _ICONIC

    @if_gone(False)
    def fills_screen(self, handle: int) -> bool:
        window = self._window(handle)
        if self._display.get_atom(FULLSCREEN) in (self._property(window, "_NET_WM_STATE") or ()):
            return True
        shape, screen = window.get_geometry(), self._screen
        return (shape.width, shape.height) == (screen.width_in_pixels, screen.height_in_pixels)

    @if_gone(None)
    def answers(self, handle: int) -> bool | None:
        """Ask as a window manager does. The answer comes to the root, for the next call."""
        window, ping = self._window(handle), self._display.get_atom("_NET_WM_PING")
        if ping not in (self._property(window, "WM_PROTOCOLS") or ()):
            return None
        self._take_events()
        answered, self._answered = handle in self._answered, set()
        kind, data = self._display.get_atom("WM_PROTOCOLS"), [ping, X.CurrentTime, handle, 0, 0]
        window.send_event(ClientMessage(window=window, client_type=kind, data=(32, data)))
        self._display.flush()
        return answered

    @if_gone(False)
    def has_focus(self, handle: int) -> bool:
        window = self._display.get_input_focus().focus
        if window == X.PointerRoot:
            return self.is_under_pointer(handle)
        while window and window.id != handle:
            window = window.query_tree().parent
        return bool(window)

    @if_gone(None)
    def activate(self, handle: int) -> None:
        window = self._window(handle)
        if self._property(self._root, "_NET_CLIENT_LIST") is None:
            window.configure(stack_mode=X.Above)
            window.set_input_focus(X.RevertToPointerRoot, X.CurrentTime)
        else:
            kind = self._display.get_atom("_NET_ACTIVE_WINDOW")
            request = ClientMessage(window=window, client_type=kind, data=(32, [2, 0, 0, 0, 0]))
            self._root.send_event(request, X.SubstructureRedirectMask | X.SubstructureNotifyMask)
        self._display.flush()

    @if_gone(False)
    def is_under_pointer(self, handle: int) -> bool:
        window = self._root
        while window and window.id != handle:
            window = window.query_pointer().child
        return bool(window)

    def _notice(self, event: Any) -> None:
        ping = self._display.get_atom("_NET_WM_PING")
        if event.type == X.ClientMessage and event.data[1][0] == ping:
            self._answered.add(event.data[1][2])

    def _handles(self) -> list[int]:
        managed = self._property(self._root, "_NET_CLIENT_LIST")
        return (
            [each.id for each in self._root.query_tree().children] if managed is None else managed
        )

    def _window(self, handle: int) -> Any:
        return self._display.create_resource_object("window", handle)

    def _property(self, window: Any, name: str) -> Any:
        found = window.get_full_property(self._display.get_atom(name), X.AnyPropertyType, 256)
        return found and found.value

    @if_gone(None)
    def _describe(self, handle: int) -> WindowInfo | None:
        window = self._window(handle)
        state = window.get_attributes()
        if state.map_state != X.IsViewable and not self.is_minimised(handle):
            return None
        if state.override_redirect and not (self.title(handle) or self.fills_screen(handle)):
            return None  # a menu or a tooltip
        shape, pid = window.get_geometry(), self._pid(handle)
        names = (self._property(window, "WM_CLASS") or b"").decode(errors="replace")
        class_name = names.rstrip("\0").rpartition("\0")[2]
        title, size = self.title(handle), (shape.width, shape.height)
        return WindowInfo(
            handle, title, class_name, _name(pid), pid, *size, self._is_dialog(window)
        )

    def _is_dialog(self, window: Any) -> bool:
        kinds = {self._display.get_atom(f"_NET_WM_WINDOW_TYPE_{n}") for n in ("DIALOG", "SPLASH")}
        said = self._property(window, "_NET_WM_WINDOW_TYPE") or ()
        owners = set(self._property(window, "WM_TRANSIENT_FOR") or ()) - {X.NONE, self._root.id}
        return bool(owners or kinds.intersection(said))

    def _pid(self, handle: int) -> int:
        """Ask the server, since many games do not say."""
        if not self._display.has_extension("X-Resource"):
            return 0
        found = self._display.res_query_client_ids(
            [{"client": handle, "mask": res.LocalClientPIDMask}]
        )
        return next((each.value[0] for each in found.ids if each.value), 0)


def _name(pid: int) -> str:
    with contextlib.suppress(psutil.Error):
        return PureWindowsPath(psutil.Process(pid).name()).name if pid else ""
    return ""


def is_shown(window: Any) -> bool:
    return bool(window.get_attributes().map_state == X.IsViewable)
