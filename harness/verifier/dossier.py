"""A case as a judge without tools sees it: every file as text or image, within a limit."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from dev_splits.files import Tree, read_tree
from harness.artifacts.render import text_or_error
from harness.case import Attempt, Case
from harness.models.completion import MOST_IMAGE_BYTES, Image, image_of
from harness.prompting import fenced

INPUT_CHARS = 40_000
POOL_CHARS = 120_000  # shared equally among the rollouts of one prompt
MOST_FILES = 60  # of the inputs, and of each rollout
MOST_IMAGES = 4  # likewise
IN_PART = "Seen only in part, for length or for images that could not be shown"


@dataclass(frozen=True)
class Material:
    text: str
    images: tuple[Image, ...] = ()
    whole: bool = True


class Dossier:
    def __init__(self, case: Case, *, sees: bool = False, at_once: int | None = 2) -> None:
        """`at_once` is how many rollouts a prompt shows. None is all that differ."""
        self.case = case
        self._sees, self._at_once = sees, at_once
        self._work = {attempt.label: _work(attempt) for attempt in case.attempts}

    @cached_property
    def twins(self) -> dict[str, list[str]]:
        """Each set of identical rollouts, under its first label."""
        sets: dict[frozenset[tuple[str, bytes]], list[str]] = {}
        for label, work in self._work.items():
            sets.setdefault(frozenset(work.items()), []).append(label)
        return {labels[0]: labels for labels in sets.values()}

    @cached_property
    def inputs(self) -> Material:
        return _material(self.case.inputs(), INPUT_CHARS, self._sees)

    @cached_property
    def rollouts(self) -> dict[str, Material]:
        chars = POOL_CHARS // (self._at_once or len(self.twins))
        return {
            label: material
            for first, labels in self.twins.items()
            for material in [_material(self._work[first], chars, self._sees)]
            for label in labels
        }

    def for_all(self, scores: Mapping[str, float]) -> dict[str, float]:
        """Give each rollout that was not judged the score of its twin."""
        shared = {label: scores[first] for first, labels in self.twins.items() for label in labels}
        return {label: scores.get(label, shared[label]) for label in self._work}

    @property
    def notes(self) -> tuple[str, ...]:
        shown = {"the inputs": self.inputs} | self.rollouts
        partial = ", ".join(name for name, material in shown.items() if not material.whole)
        return (f"{IN_PART}: {partial}.",) if partial else ()


def shortened(texts: Mapping[str, str], chars: int) -> dict[str, str]:
    """Share `chars` evenly. Short texts stay whole, and long ones lose their middle."""
    kept = dict(texts)
    for place, name in enumerate(sorted(texts, key=lambda name: len(texts[name]))):
        text, share = texts[name], chars // (len(texts) - place)
        if (excess := len(text) - share) > 0:
            start = share // 2
            kept[name] = f"{text[:start]}\n[{excess} characters left out]\n{text[start + excess :]}"
        chars -= min(len(text), share)
    return kept


def _work(attempt: Attempt) -> dict[str, bytes]:
    """What was handed in and how it was made. The final state stands in for no deliverable."""
    files = attempt.artifact() or (read_tree(attempt.state) if attempt.state else {})
    trajectory = {"(trajectory)": attempt.trajectory.encode()} if attempt.trajectory else {}
    return trajectory | files


def _material(files: Tree, chars: int, sees: bool) -> Material:
    names = sorted(files, key=lambda name: (name.count("/"), name))[:MOST_FILES]
    images: list[Image] = []
    texts, unseen = {}, len(files) - len(names)
    for name in names:
        if not (image := image_of(name, files[name])):
            texts[name] = text_or_error(name, files[name])
        elif sees and len(images) < MOST_IMAGES and len(image.data) <= MOST_IMAGE_BYTES:
            images.append(image)
            texts[name] = f"(image {len(images)} of those that follow this section)"
        else:
            texts[name] = "(an image that cannot be shown)"
            unseen += 1
    kept = shortened(texts, chars)
    parts = [fenced(text, name) for name, text in kept.items()] or ["Nothing."]
    if len(files) > len(names):
        parts.append(f"{len(files) - len(names)} more files are left out.")
    return Material("\n".join(parts), tuple(images), whole=kept == texts and not unseen)
