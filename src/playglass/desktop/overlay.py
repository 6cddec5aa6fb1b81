"""Run a command with scratch views of some folders: it reads them, and writes only to memory.

    overlay.py '{"viewed": [FOLDER...], "kept": [FOLDER...], "spare": FOLDER}' [COMMAND...]

The views are Linux overlay mounts in a namespace of the command's own, so they go when it does.
`kept` folders stay real even inside a viewed one. With no command, this only tries the mounts.
It is run as a script on the standard library alone, so that it starts at once.
"""

import ctypes
import json
import os
import signal
import sys

_NEW_MOUNTS, _NEW_USER = 0x20000, 0x10000000
_BIND, _RECURSIVE, _PRIVATE = 0x1000, 0x4000, 0x40000
_CANNOT_RUN = 126

# pathlib would double the time that this takes.
# ruff: noqa: PTH102, PTH109, PTH123


def _call(function: str, *arguments: str | int | None) -> None:
    given = (os.fsencode(each) if isinstance(each, str) else each for each in arguments)
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*given):
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")


def _enter_namespace() -> str:
    """Return the options that an overlay needs there."""
    user, group, options = os.getuid(), os.getgid(), ""
    try:
        _call("unshare", _NEW_MOUNTS)
    except PermissionError:  # only root may, so others need a user namespace too
        _call("unshare", _NEW_MOUNTS | _NEW_USER)
        maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
        for name, text in maps.items():
            with open(f"/proc/self/{name}", "w") as file:
                file.write(text)
        options = ",userxattr"
    _call("mount", None, "/", None, _RECURSIVE | _PRIVATE, None)
    return options


def _mount_views(viewed: list[str], kept: list[str], spare: str) -> None:
    """Folders go by their descriptors, since a name may be covered, or may hold a comma."""

    def pinned(folder: str) -> str:
        return f"/proc/self/fd/{os.open(folder, os.O_RDONLY)}"

    cwd, options = os.getcwd(), _enter_namespace()
    _call("mount", "tmpfs", spare, "tmpfs", 0, None)
    memory, real = pinned(spare), {folder: pinned(folder) for folder in kept}
    for number, folder in enumerate(viewed):
        upper, work = f"{memory}/upper{number}", f"{memory}/work{number}"
        os.mkdir(upper)
        os.mkdir(work)
        layers = f"lowerdir={pinned(folder)},upperdir={upper},workdir={work}{options}"
        _call("mount", "overlay", folder, "overlay", 0, layers)
    for folder, source in real.items():
        _call("mount", source, folder, None, _BIND | _RECURSIVE, None)
    os.chdir(cwd)


def _run(plan: str, *command: str) -> None:
    try:
        _mount_views(**json.loads(plan))
        if command:
            for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these
                signal.signal(number, signal.SIG_DFL)
            os.execvp(command[0], command)
    except OSError as error:
        print(*command[:1], error.strerror, file=sys.stderr)
        sys.exit(_CANNOT_RUN)


if __name__ == "__main__":
    _run(*sys.argv[1:])
