"""Options that stand in `skillratchet.toml` in the current folder."""

from dataclasses import fields
from pathlib import Path

from cyclopts.config import Dict

from dev_splits.errors import BadInput

CONFIG_FILE = Path("skillratchet.toml")


def read_config() -> list[Dict]:
    """The file as a source of defaults. A misspelt option is an error, never ignored."""
    if not CONFIG_FILE.is_file():
        return []
    import tomllib

    from skillratchet.settings import Settings

    try:
        written = tomllib.loads(CONFIG_FILE.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise BadInput(f"{CONFIG_FILE}: {error}") from error
    options = {name.replace("_", "-"): value for name, value in written.items()}
    known = {option.name.replace("_", "-") for option in fields(Settings)} | {"json"}
    if unknown := sorted(options.keys() - known):
        raise BadInput(f"{CONFIG_FILE}: unknown option {unknown[0]!r}; see `skillratchet study -h`")
    return [Dict(options, source=str(CONFIG_FILE), allow_unknown=True, use_commands_as_keys=False)]
