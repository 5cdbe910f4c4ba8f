"""Streams of candidates: written down as they are proposed, and proposed again from the file."""

import threading
from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from dev_splits.errors import BadInput
from dev_splits.files import digest
from evolve.package import Package, Proposer
from evolve.stored import write_lines
from harness.record import Frozen
from skills_library.library import Edit


class Answered(Frozen):
    """One line of a stream: what was proposed for one package."""

    format: int = 1
    seed: int
    lineage: str
    round: int
    number: int
    edits: tuple[Edit, ...]

    @property
    def place(self) -> tuple[str, int, int]:
        return self.lineage, self.round, self.number


def read_stream(path: Path) -> dict[tuple[str, int, int], Answered]:
    stream = {}
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        try:
            answered = Answered.model_validate_json(line)
        except ValidationError as error:
            raise BadInput(f"{path}, line {number}: {error.errors()[0]['msg']}") from None
        stream[answered.place] = answered
    return stream


class Recording:
    """Another proposer, with everything that it writes kept in a stream."""

    def __init__(self, proposer: Proposer, path: Path, lineage: str, seed: int) -> None:
        self.identity, self.packages_per_round = proposer.identity, proposer.packages_per_round
        self._proposer, self._path, self._lineage, self._seed = proposer, path, lineage, seed
        self._lock = threading.Lock()

    def __call__(self, package: Package) -> Sequence[Edit]:
        edits = tuple(self._proposer(package))
        answered = Answered(
            seed=self._seed,
            lineage=self._lineage,
            round=package.round,
            number=package.number,
            edits=edits,
        )
        with self._lock:
            stream = read_stream(self._path) if self._path.exists() else {}
            stream[answered.place] = answered
            write_lines(self._path, (stream[place] for place in sorted(stream)))
        return edits


class Replay:
    """Proposes what a stream holds for one lineage, in the same rounds."""

    def __init__(self, path: Path, lineage: str, seed: int) -> None:
        if not path.is_file():
            raise BadInput(f"there is no stream of candidates at {path}")
        own = [line for line in read_stream(path).values() if line.lineage == lineage]
        if any(line.seed != seed for line in own):
            raise BadInput(
                f"{path} was written under --seed {own[0].seed}. Under another seed, the tasks "
                "that its writer saw could land in the gate or in held-out"
            )
        self._edits = {(line.round, line.number): line.edits for line in own}
        self.identity = digest([line.model_dump_json() for line in own])
        self.packages_per_round: int | None = 1 + max((line.number for line in own), default=0)

    def __call__(self, package: Package) -> Sequence[Edit]:
        return self._edits.get((package.round, package.number), ())
