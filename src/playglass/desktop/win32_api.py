"""The Win32 calls that we make, with their types. Untyped, a 64-bit handle would be cut short."""

import ctypes
import sys
from ctypes import Structure, Union, c_int, c_size_t, c_void_p
from ctypes import wintypes as w
from typing import Any

assert sys.platform == "win32"

_HANDLE, _INT = c_void_p, c_int
EnumProc = ctypes.WINFUNCTYPE(w.BOOL, w.HWND, w.LPARAM)


def _library(name: str, **signatures: tuple[Any, ...]) -> Any:
    """Each signature is the result's type, then the arguments'."""
    library = ctypes.WinDLL(
        name, use_last_error=True
    )  # our own, so that no other package's types change
    for function, (result, *arguments) in signatures.items():
        getattr(library, function).restype = result
        getattr(library, function).argtypes = arguments
    return library


user32 = _library(
    "user32",
    EnumWindows=(_INT, EnumProc, w.LPARAM),
    **dict.fromkeys(("IsWindowVisible", "IsIconic", "SetForegroundWindow"), (_INT, _HANDLE)),
    **dict.fromkeys(("GetWindowTextW", "GetClassNameW"), (_INT, _HANDLE, w.LPWSTR, _INT)),
    **dict.fromkeys(
        ("GetClientRect", "ClientToScreen", "GetWindowPlacement", "GetMonitorInfoW"),
        (_INT, _HANDLE, c_void_p),
    ),
    **dict.fromkeys(
        ("GetDC", "GetWindowDpiAwarenessContext", "SetThreadDpiAwarenessContext"),
        (_HANDLE, _HANDLE),
    ),
    GetWindowThreadProcessId=(w.DWORD, _HANDLE, c_void_p),
    SendMessageTimeoutW=(_HANDLE, _HANDLE, w.UINT, w.WPARAM, w.LPARAM, w.UINT, w.UINT, c_void_p),
    GetWindowLongW=(w.LONG, _HANDLE, _INT),
    GetForegroundWindow=(_HANDLE,),
    **dict.fromkeys(("GetAncestor", "GetWindow", "MonitorFromWindow"), (_HANDLE, _HANDLE, w.UINT)),
    WindowFromPoint=(_HANDLE, w.POINT),
    ShowWindowAsync=(_INT, _HANDLE, _INT),
    ReleaseDC=(_INT, _HANDLE, _HANDLE),
    PrintWindow=(_INT, _HANDLE, _HANDLE, w.UINT),
    SendInput=(w.UINT, w.UINT, c_void_p, _INT),
    GetAsyncKeyState=(w.SHORT, _INT),
    **dict.fromkeys(("GetCursorPos", "GetClipCursor"), (_INT, c_void_p)),
    GetGuiResources=(w.DWORD, _HANDLE, w.DWORD),
)
gdi32 = _library(
    "gdi32",
    CreateCompatibleDC=(_HANDLE, _HANDLE),
    CreateDIBSection=(_HANDLE, _HANDLE, c_void_p, w.UINT, c_void_p, _HANDLE, w.DWORD),
    SelectObject=(_HANDLE, _HANDLE, _HANDLE),
    BitBlt=(_INT, _HANDLE, _INT, _INT, _INT, _INT, _HANDLE, _INT, _INT, w.DWORD),
    **dict.fromkeys(("DeleteObject", "DeleteDC"), (_INT, _HANDLE)),
)
kernel32 = _library(
    "kernel32",
    OpenProcess=(_HANDLE, w.DWORD, w.BOOL, w.DWORD),
    CloseHandle=(_INT, _HANDLE),
    QueryFullProcessImageNameW=(_INT, _HANDLE, w.DWORD, w.LPWSTR, c_void_p),
    CreateJobObjectW=(_HANDLE, c_void_p, c_void_p),
    SetInformationJobObject=(_INT, _HANDLE, _INT, c_void_p, w.DWORD),
    QueryInformationJobObject=(_INT, _HANDLE, _INT, c_void_p, w.DWORD, c_void_p),
    AssignProcessToJobObject=(_INT, _HANDLE, _HANDLE),
    TerminateJobObject=(_INT, _HANDLE, w.UINT),
)
ntdll = _library(
    "ntdll", **dict.fromkeys(("NtResumeProcess", "NtSuspendProcess"), (w.LONG, _HANDLE))
)


class KeyboardInput(Structure):
    _fields_ = (
        ("key", w.WORD),
        ("scan", w.WORD),
        ("flags", w.DWORD),
        ("time", w.DWORD),
        ("extra", c_size_t),
    )


class MouseInput(Structure):
    _fields_ = (
        ("dx", w.LONG),
        ("dy", w.LONG),
        ("data", w.DWORD),
        ("flags", w.DWORD),
        ("time", w.DWORD),
        ("extra", c_size_t),
    )


class _Device(Union):
    _fields_ = (("keyboard", KeyboardInput), ("mouse", MouseInput))


class Input(Structure):
    _anonymous_ = ("device",)
    _fields_ = (("type", w.DWORD), ("device", _Device))


class BitmapHeader(Structure):
    _fields_ = (
        ("size", w.DWORD),
        ("width", w.LONG),
        ("height", w.LONG),
        ("planes", w.WORD),
        ("bits", w.WORD),
        ("rest", w.DWORD * 6),
    )


class JobLimits(Structure):
    _fields_ = (
        *(("times", w.LARGE_INTEGER * 2), ("flags", w.DWORD), ("working_set", c_size_t * 2)),
        *(("processes", w.DWORD), ("affinity", c_size_t), ("classes", w.DWORD * 2)),
        *(("io", w.ULARGE_INTEGER * 6), ("memory", c_size_t * 4)),
    )


class JobMembers(Structure):
    _fields_ = (("assigned", w.DWORD), ("listed", w.DWORD), ("pids", c_size_t * 256))
