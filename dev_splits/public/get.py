"""Fetch a public set at its pinned commit, check its hashes and write it as tasks."""

import csv
import hashlib
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from http.client import HTTPException
from pathlib import Path
from urllib.parse import quote
from urllib.request import urlopen

from dev_splits.errors import BadInput, SkillratchetError
from dev_splits.graders.choose import grader_for
from dev_splits.load import grade_pools
from dev_splits.public.spider import spider_tasks
from dev_splits.public.tatqa import tatqa_tasks
from dev_splits.reading import MAX_BYTES, check_size, located
from dev_splits.save import write_tasks

HOST = "https://raw.githubusercontent.com"
MANIFESTS = Path(__file__).parent
CONVERTERS = {"tatqa": tatqa_tasks, "spider": spider_tasks}


@dataclass(frozen=True)
class Pin:
    """A line of a set's manifest."""

    file: str
    repo: str
    commit: str
    upstream_path: str
    sha256: str

    def matches(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256


def write_public_set(
    name: str, out: Path, copy: Path | None = None, *, overwrite: bool = False
) -> None:
    """Write the set, graded, to `out`. `copy` is a folder that holds its files already."""
    if name not in CONVERTERS:
        raise BadInput(f"unknown data set {name!r}; use {' or '.join(CONVERTERS)}")
    with (MANIFESTS / f"{name}.tsv").open(encoding="utf-8") as manifest:
        pins = [Pin(**row) for row in csv.DictReader(manifest, delimiter="\t")]
    with ThreadPoolExecutor(8) as pool:
        contents = pool.map(partial(_read, copy) if copy else _download, pins)
        files = {pin.file: content for pin, content in zip(pins, contents, strict=True)}
    with tempfile.TemporaryDirectory(prefix="skillratchet-get-") as scratch:
        tasks = grade_pools(CONVERTERS[name](files, Path(scratch)), grader_for)
        write_tasks(tasks, out, overwrite=overwrite, copy_all=True)


def _read(folder: Path, pin: Pin) -> bytes:
    path = folder / pin.file
    with located(path):
        check_size(path.stat().st_size)
        content = path.read_bytes()
        if not pin.matches(content):
            raise BadInput(f"its hash differs from that of the file in {pin.repo}")
    return content


def _download(pin: Pin) -> bytes:
    url = f"{HOST}/{pin.repo}/{pin.commit}/{quote(pin.upstream_path)}"
    try:
        with urlopen(url, timeout=60) as response:
            content: bytes = response.read(MAX_BYTES)
    except (OSError, HTTPException) as error:
        raise SkillratchetError(
            f"could not download {url}: {error}. With a local copy, pass --from FOLDER"
        ) from None
    if not pin.matches(content):
        raise SkillratchetError(f"{url} does not have its pinned hash; nothing was written")
    return content
