"""Keeps keys out of whatever is shown or stored."""

import os
import re

_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)(_|$)", re.IGNORECASE)
_URL_LOGIN = re.compile(r"(?<=://)[^/\s@]+(?=@)")
_SHORTEST = 8  # shorter values are placeholders such as EMPTY, and would match ordinary words


def without_keys(text: str) -> str:
    """Replace the value of each secret environment variable with its name."""
    for name, value in os.environ.items():
        if _SECRET_NAME.search(name) and len(value.strip()) >= _SHORTEST:
            text = text.replace(value.strip(), f"[{name}]")
    return text


def safe_message(text: str, limit: int = 600) -> str:
    """Another program's error as one short line, without keys or logins in URLs."""
    line = " ".join(_URL_LOGIN.sub("[login]", without_keys(text)).split())
    return line if len(line) <= limit else f"{line[: limit // 2]} ... {line[-limit // 2 :]}"
