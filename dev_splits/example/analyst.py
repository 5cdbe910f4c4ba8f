"""A scripted analyst, who writes down each step and may make one fault on the way."""

from contextlib import closing
from dataclasses import dataclass, field
from enum import Enum, auto
from random import Random

from dev_splits.example.company import Company


class Fault(Enum):
    SLIP = auto()  # wrong arithmetic on the right numbers
    MISREAD = auto()  # a number that is in no file
    NO_ANSWER = auto()
    DRAFT = auto()
    UNITS = auto()
    DUPLICATES = auto()
    PARTIAL_READ = auto()
    CLOSING_RATE = auto()
    CALENDAR_YEAR = auto()
    CANCELLED = auto()
    BROKEN_QUERY = auto()


ASIDES = (
    "Listed the files in the workspace.",
    "Reread the request.",
    "Opened conventions.md.",
    "The layout is as expected.",
    "Checked the column headings.",
)


@dataclass
class Analyst:
    company: Company
    rng: Random
    fault: Fault | None = None
    error_size: int = 0  # of a slip or misreading; shared by those who make the same one
    steps: list[str] = field(default_factory=list)

    def say(self, *wordings: str) -> None:
        self.steps.append(self.rng.choice(wordings))

    def open(self, name: str) -> None:
        if self.rng.random() < 0.4:
            self.say(*ASIDES)
        self.say(f"Opened {name}.", f"Read {name}.", f"$ cat {name}")

    def falls_for(self, fault: Fault, tell: str, care: str = "") -> bool:
        """Whether the fault is made. The notes mostly give it away, and sometimes mislead."""
        made = self.fault is fault
        if self.rng.random() < (0.88 if made else 0.03):
            self.say(tell)
        if care and not made and self.rng.random() < 0.7:
            self.say(care)
        return made

    def copy(self, figure: float) -> float:
        return figure + self.error_size if self.fault is Fault.MISREAD else figure

    def work_out(self, expression: str, value: float) -> float:
        """State the last step of a calculation."""
        value = round(value + (self.error_size if self.fault is Fault.SLIP else 0), 2)
        self.say(*(f"{lead}{expression} = {written(value)}" for lead in ("", "So ", "That gives ")))
        return value

    def query(self, sql: str) -> float:
        self.say(f'$ sqlite3 sales.sqlite "{sql}"', f"Ran on sales.sqlite: {sql}")
        with closing(self.company.database()) as connection:
            total: float = connection.execute(sql).fetchone()[0] or 0
        self.say(f"Result: {written(total)}")
        return total

    def money(self, value: float) -> str:
        return f"{self.company.currency} {written(value)}"


def written(value: float) -> str:
    return f"{value:,.2f}".removesuffix(".00")
