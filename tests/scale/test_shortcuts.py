"""What is done for speed gives the same results."""

import json
from dataclasses import replace

from dev_splits import files
from dev_splits.example.generate import write_example
from dev_splits.load import read_tasks
from evolve.miner.rule import SIGNALS, Rule
from evolve.miner.script import render
from evolve.miner.shortcut import mined_outputs
from evolve.miner.specimen import observe
from harness.cache import Cache
from harness.checks import CheckRunner


def test_mined_checks_find_the_same_in_this_process_as_in_the_sandbox(tmp_path):
    signals, fixes = set(), 0
    with CheckRunner(Cache()) as slow, CheckRunner(Cache(), shortcut=mined_outputs) as quick:
        for task in read_tasks(write_example(tmp_path, seed=5, tasks=4)):
            specimen = observe(task, 0)
            traits = dict(specimen.traits.keys())
            rules = [Rule(signal=s, trait=t, verdict="doubts") for s, t in traits.items()]
            rules += [
                rules[0].model_copy(update={"when": min(specimen.words)}),
                rules[0].model_copy(update={"when": "absent"}),
                Rule(signal="number_form", trait="positive", verdict="refutes", factor="0.01"),
            ]
            skills = [render(rule, 1) for rule in rules]
            assert list(mined_outputs(specimen.case, skills)) == skills
            found = quick.run(specimen.case, skills)
            assert found == slow.run(specimen.case, skills)
            signals |= traits.keys()
            fixes += sum(finding.fix is not None for finding in found.findings)
    assert fixes and len(signals) >= len(SIGNALS) - 2


def test_a_mined_script_that_was_edited_takes_no_shortcut(tmp_path):
    [task] = read_tasks(write_example(tmp_path, seed=5, tasks=1))
    mined = render(Rule(signal="number_form", trait="whole", verdict="doubts"), 1)
    edited = replace(mined, files={"scripts/check.py": b"pass"})
    assert list(mined_outputs(observe(task, 0).case, [mined, edited])) == [mined]


def test_a_shared_workspace_is_hashed_once_for_each_reading(tmp_path, monkeypatch):
    files.write_tree(tmp_path / "shared", {"a.txt": b"one"})
    rows = (json.dumps({"id": n, "task": "Add.", "workspace": "shared"}) for n in range(9))
    (tmp_path / "t.jsonl").write_text("\n".join(rows), encoding="utf-8")
    tasks, listed, list_tree = read_tasks(tmp_path / "t.jsonl"), [], files.list_tree
    monkeypatch.setattr(files, "list_tree", lambda path: listed.append(path) or list_tree(path))
    [before] = {task.question_digest for task in tasks}
    assert len(listed) == 1
    (tmp_path / "shared" / "a.txt").write_bytes(b"other")
    assert read_tasks(tmp_path / "t.jsonl")[0].question_digest != before
