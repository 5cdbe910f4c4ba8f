"""Files and long texts, cut to what a prompt or a report shows."""

from dev_splits.files import Tree
from harness.artifacts.render import text_or_error

EXCERPT = 1_500  # characters of one artifact, trajectory or set of inputs


def as_text(files: Tree) -> str:
    return "\n".join(
        f"==> {name}\n{text_or_error(name, content)}" for name, content in files.items()
    )


def excerpt(text: str, limit: int = EXCERPT) -> str:
    """The start and the end of a long text, with the gap marked."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]} [{len(text) - limit} characters left out] {text[-limit // 2 :]}"
