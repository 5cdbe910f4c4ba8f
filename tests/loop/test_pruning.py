import pytest

from dev_splits.errors import Paused
from evolve.pruning import prune
from skills_library.library import Library
from tests.support.kinds import Toy, skill, solved, toy_tasks

LIBRARY = Library([skill("good", "a"), skill("good-twin", "a"), skill("idle"), skill("poison")])


def poisoned(task, library):
    return 0.0 if "poison" in library and task.text[0] == "e" else solved(task, library)


def test_skills_shown_not_to_pay_are_retired_but_one_twin_stays(tmp_path):
    toy = Toy(tmp_path, poisoned, deterministic=True)
    lineage = prune("pruned", toy_tasks(400), **toy.parts(LIBRARY))
    assert toy.kept("pruned") == ["good"]
    assert [c.reason for c in lineage.candidates if c.status == "rejected"] == [
        "the skill stays: it was shown to help"
    ]


@pytest.mark.parametrize("noise", [None, 0.1])
def test_want_of_data_retires_nothing(tmp_path, noise):
    toy = Toy(tmp_path, poisoned, noise)
    library = Library([skill("good", "a"), skill("idle"), skill("poison")])
    lineage = prune("pruned", toy_tasks(60), **toy.parts(library, max_runs=600))
    assert toy.kept("pruned") == ["good", "idle"]
    assert lineage.runs <= 600


def test_a_budget_too_small_is_refused(tmp_path):
    with pytest.raises(Paused, match="at least 50"):
        prune("pruned", toy_tasks(60), **Toy(tmp_path).parts(LIBRARY, max_runs=20))
