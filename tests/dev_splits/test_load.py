import json
from dataclasses import replace

import pytest

from dev_splits.errors import BadInput
from dev_splits.files import read_tree, write_tree
from dev_splits.formats.pool_folder import write_pool_folder
from dev_splits.formats.rows import Layout
from dev_splits.load import load_tasks, read_tasks
from dev_splits.reading import MAX_BYTES
from dev_splits.save import write_tasks
from dev_splits.summary import summarise
from tests.support.task_files import scores, write_json, write_lines

FINE = {"id": "a", "task": "Sum?"}
FULL = {
    "id": "q/1",
    "task": "收入是多少\u2028🙂",
    "group": "acme",
    "workspace": "in",
    "files": {"notes.md": "inline"},
    "reference": "EUR 120m",
    "reference_file": "gold/key.txt",
    "source": "Synthetic: a test.",
    "rollouts": [
        {"answer": "USD 120m", "trajectory": [{"role": "assistant", "content": "hm"}]},
        {"answer": "€120 million", "system": "v2"},
        {"deliverables": "out", "state": "end", "score": 0, "feedback": "draft"},
    ],
}


@pytest.fixture
def full(tmp_path):
    files = {"in/a.csv": b"1", "out/r.md": b"r", "end/log": b"x", "gold/key.txt": b"k"}
    write_tree(tmp_path / "data", files)
    return write_lines(tmp_path / "data/tasks.jsonl", FULL)


def contents(task):
    pool = [
        (r.artifact(), r.trajectory, r.state and read_tree(r.state), r.score, r.feedback, r.system)
        for r in task.rollouts
    ]
    grading = (task.reference, task.reference_file.read_bytes())
    return task.id, task.text, task.group, task.source, task.inputs(), grading, pool


def test_a_full_line_is_read_and_its_missing_scores_graded(full):
    (task,) = load_tasks(full)
    assert task.text == FULL["task"]
    assert task.inputs() == {"a.csv": b"1", "notes.md": b"inline"}
    assert [r.score for r in task.rollouts] == [0, 1, 0]
    assert task.rollouts[0].trajectory == "[assistant]\nhm"
    assert task.rollouts[2].artifact() == {"r.md": b"r"}
    assert load_tasks(str(full))[0].source == "Synthetic: a test."


@pytest.mark.parametrize(("write", "name"), [(write_tasks, "t.jsonl"), (write_pool_folder, "pool")])
def test_written_tasks_stand_alone(full, tmp_path, write, name):
    (task,) = load_tasks(full)
    expected = contents(task)
    write([task], tmp_path / "new" / name)
    full.parent.rename(tmp_path / "gone")
    (tmp_path / "new").rename(tmp_path / "moved")
    assert contents(*load_tasks(tmp_path / "moved" / name)) == expected


def test_a_different_file_is_replaced_only_on_request(full):
    tasks, out = read_tasks(full), full.with_name("copy.jsonl")
    write_tasks(tasks, out)
    write_tasks(tasks, out)
    changed = [replace(tasks[0], text="new")]
    with pytest.raises(BadInput, match="exists and differs"):
        write_tasks(changed, out)
    assert read_tasks(out) == tasks
    write_tasks(changed, out, overwrite=True)
    assert read_tasks(out) == changed


@pytest.mark.parametrize("write", [write_tasks, write_pool_folder])
def test_scores_are_never_written_into_a_workspace(full, write):
    with pytest.raises(BadInput, match="lies in"):
        write(read_tasks(full), full.parent / "in/tasks.jsonl")
    assert list(read_tree(full.parent / "in")) == ["a.csv"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "b", ', "not valid JSON"),
        ("[" * 5000, "recursion limit"),
        ("[1]", "expected a JSON object"),
        (FINE, "duplicate id 'a'"),
        ({"task": "x"}, "no 'id'"),
        ({"id": "b"}, "no 'task'"),
        ({"format": 2, **FINE}, "newer skillratchet"),
    ],
    ids=range(7),
)
def test_a_bad_line_is_named(tmp_path, line, cause):
    with pytest.raises(BadInput, match=rf"t\.jsonl, line 3: .*{cause}"):
        load_tasks(write_lines(tmp_path / "t.jsonl", FINE, "", line))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"workspace": "nowhere"}, "is missing"),
        ({"workspace": ".."}, "leaves the folder"),
        ({"workspace": "link"}, "leaves the folder"),
        ({"workspace": "linking"}, "leaves the folder"),
        ({"workspace": "loop"}, "cannot be followed|is missing"),
        ({"workspace": "."}, "would leak"),
        ({"workspace": "gold"}, "would leak"),
        ({"rollouts": [{"deliverables": "t.jsonl"}]}, "would leak"),
        ({"rollouts": [{"state": "."}]}, "would leak"),
        ({"files": {"../x": ""}}, "leaves the workspace"),
        ({"files": {"x": "", "x/y": ""}}, "under another file"),
        ({"grader": "command:true"}, "never in a file"),
        ({"rollouts": "none"}, "must be a list"),
        ({"rollouts": [], "answer": "4"}, "belongs inside"),
        ({"rollouts": [{"score": "good"}]}, "not a number"),
        ({"rollouts": [{"score": float("nan")}]}, "not a number"),
        ({"rollouts": [{"score": 7}]}, "--score-max"),
        ({"rollouts": [{"trajectory": [1]}]}, "not a rollout"),
    ],
)
def test_a_bad_field_is_named(tmp_path, fields, cause):
    data = tmp_path / "data"
    write_tree(data, {"gold/key": b"", "linking/a": b""})
    (data / "link").symlink_to(tmp_path)
    (data / "loop").symlink_to("loop")
    (data / "linking/scores").symlink_to("../t.jsonl")
    other = {"id": "b", "task": "x", "reference_file": "gold/key"}
    with pytest.raises(BadInput, match=rf"t\.jsonl, line 1.*({cause})"):
        load_tasks(write_lines(data / "t.jsonl", FINE | fields, other))


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "t.jsonl").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(BadInput, match="over the limit"):
        load_tasks(tmp_path / "t.jsonl")


def test_fields_are_mapped_and_unused_ones_reported(tmp_path, caplog):
    line = {"key": 7, "q": "?", "note": "", "rollouts": [{"out": "a", "eval": {"mark": 4}}]}
    names = {"id": "key", "task": "q", "answer": "out", "score": "eval.mark"}
    path = write_lines(tmp_path / "t.jsonl", line)
    assert scores(load_tasks(path, layout=Layout(names, score_max=5))) == {"7": [0.8]}
    assert "(1): 'note'" in caplog.text
    with pytest.raises(BadInput, match="no line has the field 'team'"):
        load_tasks(path, layout=Layout(names | {"group": "team"}))


def test_uneven_and_partly_unscored_pools_weigh_each_task_alike(tmp_path):
    pools = {"a": [1, 0, 0, 0], "b": [1, None], "c": [None], "d": []}
    lines = [
        {
            "id": key,
            "task": key,
            "rollouts": [{"score": s, "system": f"s{n}"} for n, s in enumerate(pool)],
        }
        for key, pool in pools.items()
    ]
    summary = summarise(load_tasks(write_json(tmp_path / "t.json", lines)))
    assert (summary.rollouts, summary.unscored, summary.winnable) == (7, 2, 1)
    assert (summary.single, summary.oracle, summary.systems) == (0.625, 1, {"s0": 1})


@pytest.fixture
def pool(tmp_path):
    files = {"spec/task.md": b"Do it", "rollouts/r01/trajectory/log.txt": b"ran \xff"}
    write_tree(tmp_path / "tasks/k", files | {"rollouts/r02/deliverables/answer.txt": b"4"})
    meta = {"k": {"rollouts": {"r01": {"seed": 1, "score": 0.5}, "r02": {"score": None}}}}
    write_json(tmp_path / "meta.json", meta)
    return tmp_path


def test_a_pool_folder_is_read(pool):
    (task,) = load_tasks(pool)
    assert scores([task]) == {"k": [0.5, None]}
    assert task.rollouts[0].trajectory.startswith("ran ")
    assert task.rollouts[1].answer == "4"


@pytest.mark.parametrize("name", ["workspace", "rollouts/r02/trajectory", "rollouts/r01/state"])
def test_no_link_in_a_pool_folder_leads_to_its_scores(pool, name):
    (pool / "tasks/k" / name).symlink_to(pool / "meta.json")
    with pytest.raises(BadInput, match=r"would leak|link cannot"):
        load_tasks(pool)


def test_a_scored_rollout_must_be_in_the_pool_folder(pool):
    meta = json.loads((pool / "meta.json").read_bytes())
    meta["k"]["rollouts"]["r03"] = {"score": 1}
    write_json(pool / "meta.json", meta)
    with pytest.raises(BadInput, match=r"meta\.json: .*r03' is missing"):
        load_tasks(pool)
