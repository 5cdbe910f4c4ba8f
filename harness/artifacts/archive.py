"""An Office file as a zip of XML parts, edited so that untouched parts keep their bytes."""

import posixpath
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from lxml import etree

from harness.artifacts.reading import PastLimit, Unreadable, reading

Element = etree._Element

MAX_EXPANDED_MB = 256
MAX_PARTS = 10_000
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def open_zip(name: str, content: bytes) -> ZipFile:
    """Open an archive whose declared sizes, which `zipfile` holds it to, are within the limits."""
    if content.startswith(_COMPOUND_FILE):
        raise Unreadable(f"{name} has a password or is in the Office 97 format: save a plain copy")
    with reading(name):
        archive = ZipFile(BytesIO(content))
    if len(archive.infolist()) > MAX_PARTS:
        raise PastLimit(f"{name} has more than the limit of {MAX_PARTS:,} parts")
    if sum(part.file_size for part in archive.infolist()) > MAX_EXPANDED_MB * 2**20:
        raise PastLimit(f"{name} expands to more than the limit of {MAX_EXPANDED_MB} MB")
    return archive


class Archive:
    """Change the elements that `xml` returns, then `save`."""

    def __init__(self, name: str, content: bytes) -> None:
        self.name = name
        with open_zip(name, content) as archive, reading(name):
            self.parts = {part: archive.read(part) for part in archive.namelist()}
        self._parsed: dict[str, Element] = {}

    def xml(self, part: str) -> Element:
        if part not in self._parsed:
            self._parsed[part] = self._parse(part)
        return self._parsed[part]

    def links(self, part: str, kind: str = "") -> dict[str, str]:
        """The parts that a part refers to, by relationship id. The archive itself is part ""."""
        if links_part(part) not in self.parts:
            return {}
        folder = posixpath.join("/", posixpath.dirname(part))
        return {
            link.get("Id", ""): posixpath.normpath(
                posixpath.join(folder, link.get("Target", ""))
            ).lstrip("/")
            for link in self.xml(links_part(part))
            if link.get("Type", "").endswith(kind) and link.get("TargetMode") != "External"
        }

    def linked(self, part: str, kind: str) -> list[str]:
        return [target for target in self.links(part, f"/{kind}").values() if target in self.parts]

    def remove(self, part: str, parent: str) -> None:
        """Drop a part, with its content type and the link to it from its parent."""
        ids = {key for key, target in self.links(parent).items() if target == part}
        for listing in (self.xml(links_part(parent)), self.xml("[Content_Types].xml")):
            listing[:] = [
                entry
                for entry in listing
                if entry.get("Id") not in ids and entry.get("PartName") != f"/{part}"
            ]
        del self.parts[part]

    def save(self) -> bytes:
        """The same edits give the same bytes, so results cached by content stay valid."""
        saved = BytesIO()
        with ZipFile(saved, "w") as archive:
            for part, content in self.parts.items():
                if part in self._parsed:
                    edited = _serialise(self._parsed[part])
                    if edited != _serialise(self._parse(part)):
                        content = edited
                archive.writestr(ZipInfo(part), content, ZIP_DEFLATED)
        return saved.getvalue()

    def _parse(self, part: str) -> Element:
        with reading(self.name):
            return etree.fromstring(self.parts[part], etree.XMLParser(resolve_entities=False))


def links_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def set_text(element: Element, text: str) -> None:
    """Set a run's text. Word and Excel trim it unless told not to; PowerPoint rejects the hint."""
    element.text = text
    if text != text.strip() and "drawingml" not in str(element.tag):
        element.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")


def _serialise(root: Element) -> bytes:
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)
