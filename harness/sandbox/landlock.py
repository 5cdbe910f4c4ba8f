"""Linux: close the file system with Landlock, and give up all privileges."""

import ctypes
import os
import stat
import struct
import sys
from collections.abc import Iterable
from functools import cache

_libc = ctypes.CDLL(None, use_errno=True)

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # the same on every processor
_ASK_VERSION = _PATH_BENEATH = 1
_SET_NO_NEW_PRIVS = 38
_CAPABILITY_VERSION = 0x20080522

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR, _TRUNCATE = 1, 2, 4, 8, 1 << 14
_READ = _EXECUTE | _READ_FILE | _READ_DIR
_FILE_RIGHTS = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
_RIGHTS_KNOWN = {1: 13, 2: 14}  # by version; later ones know 15 or more
_SCOPE_SOCKETS_AND_SIGNALS = 3


def call(function: str, *arguments: int | bytes | None) -> int:
    """Call the C library, raising OSError on failure."""
    widened = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    result: int = getattr(_libc, function)(*widened)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


@cache
def version() -> int:
    if sys.platform != "linux":
        raise OSError(f"{sys.platform} has no Landlock")
    return call("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION)


def scopes_signals() -> bool:
    return version() >= 6


def enforce(readable: Iterable[str], writable: Iterable[str]) -> None:
    """Allow these paths and nothing else, and leave root no more power than any user."""
    every_right = (1 << _RIGHTS_KNOWN.get(version(), 15)) - 1
    scopes = _SCOPE_SOCKETS_AND_SIGNALS if scopes_signals() else 0
    attributes = struct.pack("QQQ", every_right, 0, scopes)
    rules = call("syscall", _CREATE_RULESET, attributes, len(attributes), 0)
    for paths, rights in ((readable, _READ), (writable, every_right)):
        for path in paths:
            _allow(rules, path, rights)
    call("prctl", _SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    call("capset", struct.pack("Ii", _CAPABILITY_VERSION, 0), bytes(24))
    call("syscall", _RESTRICT_SELF, rules, 0)


def _allow(rules: int, path: str, rights: int) -> None:
    target = os.open(path, os.O_PATH)
    try:
        if not stat.S_ISDIR(os.fstat(target).st_mode):
            rights &= _FILE_RIGHTS
        call("syscall", _ADD_RULE, rules, _PATH_BENEATH, struct.pack("=Qi", rights, target), 0)
    finally:
        os.close(target)
