"""The verifier's options, and the criteria that it judges by."""

from dataclasses import dataclass
from string import ascii_uppercase

from dev_splits.errors import BadInput
from harness.case import Case
from skills_library.library import Library
from skills_library.skill import Phase, Skill

USUAL_CRITERIA = (
    "Correctness. Work the result out from the task and its inputs. Is the attempt's result the "
    "same, in value, unit and meaning?",
    "Fit to the request. Does the attempt do all that was asked, about the very thing that was "
    "asked, and in the form asked for?",
    "Evidence. Do the inputs and the work shown bear the result out? An error left standing, a "
    "skipped step or a bare claim of success counts against it.",
)
_JUDGING: tuple[Phase, ...] = ("resolve", "challenge", "adjudicate")


@dataclass(frozen=True)
class VerifierSettings:
    granularity: int = 20
    repeats: int = 4
    criteria: tuple[str, ...] = USUAL_CRITERIA
    pivots: int = 2
    exact_schedule: bool = False

    def __post_init__(self) -> None:
        if not 2 <= self.granularity <= len(ascii_uppercase):
            raise BadInput(f"--granularity runs from 2 to 26 letters, not {self.granularity}")
        if self.repeats < 1 or self.pivots < 1:
            raise BadInput("--repeats and --pivots must be at least 1")
        if not self.criteria or not all(map(str.strip, self.criteria)):
            raise BadInput("--criteria needs the words of a criterion")

    def criteria_with(self, skills: list[Skill]) -> list[str]:
        """Each skill is a criterion of its own, so libraries that share it share its calls."""
        advice = (f"{skill.description}\n\n{skill.body}".strip() for skill in skills)
        return list(dict.fromkeys([*self.criteria, *advice]))


def judging_skills(case: Case, library: Library) -> list[Skill]:
    return [
        skill
        for skill in library
        if any(map(skill.serves, _JUDGING)) and skill.applies_to(case.deliverable_names)
    ]
