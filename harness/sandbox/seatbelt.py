"""macOS: confine a process with a Seatbelt profile."""

import ctypes
import json
import os
from collections.abc import Iterable

_BASE = """(version 1)
(deny default)
(allow process-fork process-exec file-read-metadata)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "kern.os")
                   (sysctl-name "kern.hostname" "kern.version"))
(allow file-read-data (literal "/"))
"""


def profile(readable: Iterable[str], writable: Iterable[str]) -> str:
    grants = {"file-read* file-map-executable": readable, "file-read* file-write*": writable}
    return _BASE + "\n".join(
        f"(allow {rights} (subpath {json.dumps(os.path.realpath(path), ensure_ascii=False)}))"
        for rights, paths in grants.items()
        for path in paths
    )


def enforce(text: str) -> None:
    error = ctypes.c_char_p()
    if ctypes.CDLL(None).sandbox_init(text.encode(), ctypes.c_uint64(0), ctypes.byref(error)):
        raise OSError(f"Seatbelt refused the profile: {error.value!r}")
