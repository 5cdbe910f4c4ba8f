"""Convert a workbook through LibreOfficeKit, LibreOffice's interface for embedding it.

The `soffice` program will not start without a socket, and the sandbox allows none.
Run in a process of its own: python office_kit.py LIBRARY PROFILE_URL SOURCE_URL TARGET_URL
"""

import os
import sys
from ctypes import CDLL, CFUNCTYPE, POINTER, c_char_p, c_int, c_void_p, cast
from pathlib import Path
from typing import Any

# Places in the tables of functions of LibreOfficeKit.h, to which new ones are only appended.
_LOAD_DOCUMENT = 2
_SAVE_AS = 2


def _call(handle: int, place: int, returns: Any, *arguments: bytes | None) -> Any:
    functions = cast(handle, POINTER(POINTER(c_void_p)))[0]
    function = CFUNCTYPE(returns, c_void_p, *[c_char_p] * len(arguments))(functions[place])
    return function(handle, *arguments)


def convert(library: str, profile: str, source: str, target: str) -> bool:
    start = CDLL(library).libreofficekit_hook_2
    start.restype = c_void_p
    office = start(bytes(Path(library).parent), profile.encode())
    document = office and _call(office, _LOAD_DOCUMENT, c_void_p, source.encode())
    return bool(document and _call(document, _SAVE_AS, c_int, target.encode(), b"xlsx", None))


if __name__ == "__main__":
    os._exit(0 if convert(*sys.argv[1:]) else 1)  # LibreOffice's threads hang an ordinary exit
