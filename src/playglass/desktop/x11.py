"""The X11 back end: for a display that we own, and for the user's own. See `Backend`."""

import contextlib
import os
from collections.abc import Callable, Container, Iterator
from pathlib import PureWindowsPath
from typing import Any

import mss
import numpy as np
import psutil
from Xlib import X
from Xlib.ext import composite, res
from Xlib.protocol.event import ClientMessage

from playglass.desktop.contract import Area, Frame, WindowInfo
from playglass.desktop.x11_input import GONE, X11Input, if_gone
from playglass.errors import GameError

_ICONIC = 3


class X11(X11Input):
    @if_gone([])
    def windows(self, ignoring: Container[int] = ()) -> list[WindowInfo]:
        found = (self._describe(each) for each in self._handles() if each not in ignoring)
        return [each for each in found if each]

    @if_gone(None)
    def area(self, handle: int) -> Area | None:
        window = self._window(handle)
        shape, corner = window.get_geometry(), self._root.translate_coords(window, 0, 0)
        return Area(corner.x, corner.y, shape.width, shape.height) if _is_shown(window) else None

    @if_gone("")
    def title(self, handle: int) -> str:
        window = self._window(handle)
        found = self._property(window, "_NET_WM_NAME") or self._property(window, "WM_NAME")
        return found.decode(errors="replace") if isinstance(found, bytes) else ""

    @if_gone(False)
    def is_minimised(self, handle: int) -> bool:
        state = self._property(self._window(handle), "WM_STATE")
        return bool(state) and state[0] == _ICONIC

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
        if state.override_redirect and not self.title(handle):  # a menu or a tooltip
            return None
        shape, pid = window.get_geometry(), self._pid(handle)
        names = (self._property(window, "WM_CLASS") or b"").decode(errors="replace")
        class_name = names.rstrip("\0").rpartition("\0")[2]
        title, size = self.title(handle), (shape.width, shape.height)
        return WindowInfo(handle, title, class_name, _process_name(pid), pid, *size)

    def _pid(self, handle: int) -> int:
        """Ask the server, since many games do not say."""
        if not self._display.has_extension("X-Resource"):
            return 0
        found = self._display.res_query_client_ids(
            [{"client": handle, "mask": res.LocalClientPIDMask}]
        )
        return next((each.value[0] for each in found.ids if each.value), 0)


class OwnedX11(X11):
    """Nothing covers a window but the game's own, so the fast capture of the root will do.

    Asking the server costs more than the capture, so answers are kept until it tells of a change.
    """

    def __init__(self, name: str, authority: str) -> None:
        with _authority(authority):
            super().__init__(name)
            self._grabber = mss.MSS(display=name)
        self._root.change_attributes(event_mask=X.SubstructureNotifyMask)
        self._display.change_keyboard_control(auto_repeat_mode=X.AutoRepeatModeOff)
        self._repeating = [0] * len(self._repeating)
        self._known: dict[tuple[Any, ...], Any] = {}

    @if_gone([])
    def windows(self, ignoring: Container[int] = ()) -> list[WindowInfo]:
        handles = self._kept(self._handles)
        found = (self._kept(self._describe, each) for each in handles if each not in ignoring)
        return [each for each in found if each]

    @if_gone(None)
    def area(self, handle: int) -> Area | None:
        return self._kept(super().area, handle)

    @if_gone("")
    def title(self, handle: int) -> str:
        return self._kept(self._watched_title, handle)

    @if_gone(None)
    def capture(self, handle: int) -> Frame | None:
        if (area := self._kept(self._on_screen, handle)) is None:
            return None
        left, top, width, height = area
        shot = self._grabber.grab((left, top, left + width, top + height))
        if self._kept(self._on_screen, handle) != area:  # it went, or moved, just before the grab
            return self.capture(handle)
        return np.frombuffer(shot.raw, np.uint8).reshape(height, width, 4)

    def _kept(self, question: Callable[..., Any], *arguments: int) -> Any:
        for _ in range(self._display.pending_events()):
            self._display.next_event()
            self._known.clear()
        if (key := (question.__name__, *arguments)) not in self._known:
            self._known[key] = question(*arguments)
        return self._known[key]

    def _watched_title(self, handle: int) -> str:
        self._window(handle).change_attributes(event_mask=X.PropertyChangeMask)
        return super().title(handle)

    def _on_screen(self, handle: int) -> Area | None:
        """Return where a window is, having moved it wholly onto the screen."""
        window, screen = self._window(handle), self._screen
        if not _is_shown(window):
            return None
        shape = window.get_geometry()
        room_x = screen.width_in_pixels - shape.width - 2 * shape.border_width
        room_y = screen.height_in_pixels - shape.height - 2 * shape.border_width
        if min(room_x, room_y) < 0:
            raise GameError(
                f"The game's window is {shape.width}×{shape.height}, which is larger than its "
                f"display. Set window.display_size = [{shape.width + 64}, {shape.height + 64}]."
            )
        if not (0 <= shape.x <= room_x and 0 <= shape.y <= room_y):
            window.configure(x=0, y=0)
            shape = window.get_geometry()
        return Area(
            shape.x + shape.border_width, shape.y + shape.border_width, shape.width, shape.height
        )

    @if_gone(None)
    def close_windows(self, sparing: Container[str]) -> None:
        """Close every window now, so that none can pass for that of the next launch."""
        for window in self._root.query_tree().children:
            if not sparing or _process_name(self._pid(window.id)) not in sparing:
                window.kill_client()
        self._display.sync()

    def close(self) -> None:
        with contextlib.suppress(*GONE):
            self._grabber.close()
        super().close()


class SharedX11(X11):
    """A window is drawn off screen first, so it is seen whole when covered or partly outside."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._redirected = 0, 0
        if not (self._display.has_extension("Composite") and self._screen.root_depth in (24, 32)):
            self.close()
            raise GameError(
                f"The X display {name} needs the Composite extension and 24-bit colour."
            )

    @if_gone(None)
    def capture(self, handle: int) -> Frame | None:
        window = self._window(handle)
        if not _is_shown(window) or self.is_minimised(handle):
            return None
        if (owned := (handle, self._pid(handle))) != self._redirected:  # handles are used again
            self._redirected = owned
            window.composite_redirect_window(composite.RedirectAutomatic)
        pixmap = window.composite_name_window_pixmap()
        try:
            whole, border = pixmap.get_geometry(), window.get_geometry().border_width
            width, height = whole.width - 2 * border, whole.height - 2 * border
            data = pixmap.get_image(border, border, width, height, X.ZPixmap, 0xFFFFFFFF).data
        finally:
            pixmap.free()
        return np.frombuffer(bytearray(data), np.uint8).reshape(height, width, 4)


@contextlib.contextmanager
def _authority(path: str) -> Iterator[None]:
    """Both client libraries take the cookie from the environment alone."""
    before = os.environ.get("XAUTHORITY")
    os.environ["XAUTHORITY"] = path
    try:
        yield
    finally:
        del os.environ["XAUTHORITY"]
        if before is not None:
            os.environ["XAUTHORITY"] = before


def _process_name(pid: int) -> str:
    with contextlib.suppress(psutil.Error):
        return PureWindowsPath(psutil.Process(pid).name()).name if pid else ""
    return ""


def _is_shown(window: Any) -> bool:
    return bool(window.get_attributes().map_state == X.IsViewable)
