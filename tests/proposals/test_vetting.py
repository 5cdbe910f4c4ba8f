import pytest

from dev_splits.tasks import Task
from evolve.leaks import LeakFinder
from evolve.package import Failure, Package, Tried
from evolve.runner import Outcome
from evolve.vetting import Vetting
from skills_library.library import Edit, Library
from skills_library.skill import Skill

SHOWN = Task(
    "shown",
    "How much did the Brindle Holdings unit pay Quillfeather for freight in the spring of 2024?",
    reference="4,817.25",
)
OPEN = Task("open", "Which method does the firm use?", reference="Straightline")
SEALED = Task("sealed", "What was the total?", reference="9,173")
FILLER = [
    Task(f"f{n}", f"What was the total of the Ledger in week {n}?", reference="yes")
    for n in range(30)
]
OLD = Skill("old", "An old one.", "Read the   footnotes.")


def vet(edit, library=(OLD,), tried=(), smoke=lambda skill, task: None):
    vetting = Vetting(LeakFinder([SHOWN, OPEN, SEALED, *FILLER]), smoke, lambda skill: False)
    failures = (Failure(SHOWN, Outcome(0)), Failure(FILLER[0], Outcome(0)))
    return vetting(edit, Package(Library(library), failures, tried, (SHOWN, OPEN, FILLER[0])))


def adding(body="Check the units.", name="new", **fields):
    return Edit(put=(Skill(name, "A new one.", body, **fields),))


@pytest.mark.parametrize(
    "body",
    [
        "Say yes only if the Ledger adds up to the total.",
        "Multiply by 100, or by 1,000, in 2024.",
        "Straightline is one method, and 9,173 a number that its writer never saw.",
    ],
)
def test_general_advice_passes(body):
    assert vet(adding(body)) is None


@pytest.mark.parametrize(
    ("body", "match"),
    [
        ("The answer is 4817.25.", "4817.25"),
        ("Look up quillfeather first.", "quillfeather"),
        ("For Brindle Holdings, subtract.", "brindle holdings"),
    ],
)
def test_a_quotation_is_rejected_with_the_match(body, match):
    assert vet(adding(body)) == f"leak: new quotes {match!r} from task 'shown'"


def test_a_script_cannot_carry_an_answer():
    files = {"scripts/check.py": b"KNOWN = {'freight': 4817.25}"}
    assert vet(adding(files=files)).startswith("leak")


def test_a_rewrite_may_keep_what_the_user_wrote():
    own = Skill("new", "Ours.", "Quillfeather bills in pounds.")
    assert vet(adding("Quillfeather bills in pounds, always."), library=[own]) is None


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (adding(name="Bad Name"), "format"),
        (adding(files={"../escape.py": b""}), "format"),
        (Edit(retire=("absent",)), "format"),
        (Edit(), "format"),
        (adding("word " * 5000), "size"),
        (adding(files={"references/big.md": b"x" * 70_000}), "size"),
        (adding("read the footnotes."), "duplicate"),
    ],
)
def test_unfit_candidates_are_named(edit, reason):
    assert vet(edit).startswith(reason)


def test_a_candidate_is_tried_once():
    assert vet(adding(), tried=(Tried(adding(), "no gain"),)).startswith("duplicate")


def test_a_crashing_check_is_rejected_with_its_error():
    edit = adding(files={"scripts/check.py": b"boom"})
    assert "NameError" in vet(edit, smoke=lambda skill, task: "NameError: boom")
