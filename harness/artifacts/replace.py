"""Replacing text while each word keeps its formatting."""

import re
from collections import defaultdict
from difflib import SequenceMatcher
from fnmatch import fnmatchcase

from dev_splits.errors import BadInput
from harness.artifacts.archive import Archive, Element, set_text
from harness.artifacts.reading import suffix
from harness.artifacts.render import is_rich

_TEXT_PARTS = {
    ".docx": ["word/*.xml"],
    ".pptx": ["ppt/slides/*.xml", "ppt/notesSlides/*.xml"],
}
_WORDS = re.compile(r"\w+|\W")
_CONTROL = re.compile(r"[\x00-\x1f]")


def replace_text(name: str, content: bytes, old: str, new: str) -> tuple[bytes, int]:
    """The file with every `old` replaced, and how many there were. Finding none is an error."""
    if not old:
        raise BadInput("the text to replace is empty")
    if suffix(name) in _TEXT_PARTS:
        edited, count = _in_office_file(name, content, old, new)
    elif is_rich(name) or b"\0" in content:
        raise BadInput(f"{name} is not docx, pptx or plain text; for a workbook use set-cell")
    else:
        edited, count = content.replace(old.encode(), new.encode()), content.count(old.encode())
    if not count:
        raise BadInput(f"{old!r} does not occur in {name}")
    return edited, count


def _in_office_file(name: str, content: bytes, old: str, new: str) -> tuple[bytes, int]:
    if _CONTROL.search(old + new):
        raise BadInput(f"in {name}, replace text within one line, without tabs or line breaks")
    archive, count = Archive(name, content), 0
    for part in archive.parts:
        if any(fnmatchcase(part, glob) for glob in _TEXT_PARTS[suffix(name)]):
            count += sum(_in_line(runs, old, new) for runs in _lines(archive.xml(part)))
    return archive.save(), count


def _lines(root: Element) -> list[list[Element]]:
    """The text elements of each stretch that no paragraph end, tab or break interrupts."""
    lines: list[list[Element]] = [[]]
    for element in root.iter("{*}p", "{*}br", "{*}tab", "{*}t"):
        if str(element.tag).endswith("}t"):
            lines[-1].append(element)
        else:
            lines.append([])
    return lines


def _in_line(runs: list[Element], old: str, new: str) -> int:
    """Editors split a phrase over runs at will, so track which run owns each character."""
    text = "".join(run.text or "" for run in runs)
    if old not in text:
        return 0
    owners = [run for run in runs for _ in run.text or ""]
    characters, edits = list(text), _edits(old, new)
    for match in re.finditer(re.escape(old), text):
        for start, end, inserted in edits:
            first, last = match.start() + start, match.start() + end
            characters[first:last] = [""] * (last - first)
            if start < len(old):
                characters[first] = inserted + characters[first]
            else:
                characters[first - 1] += inserted
    texts: dict[Element, str] = defaultdict(str)
    for run, character in zip(owners, characters, strict=True):
        texts[run] += character
    for run, edited in texts.items():
        if edited != run.text:
            set_text(run, edited)
    return text.count(old)


def _edits(old: str, new: str) -> list[tuple[int, int, str]]:
    """The spans of `old` whose words change, each with the text that takes its place."""
    before, after = _WORDS.findall(old), _WORDS.findall(new)
    return [
        (len("".join(before[:start])), len("".join(before[:end])), "".join(after[first:last]))
        for kind, start, end, first, last in SequenceMatcher(None, before, after).get_opcodes()
        if kind != "equal"
    ]
