import os
import signal
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from dev_splits.errors import RunError, SkillratchetError
from harness.cache import Cache
from harness.checks import CheckRunner, script_digest
from harness.sandbox.limits import Limits
from harness.staging import Staging
from tests.support.checks import check, pool

CASE = pool("1", "2")
RANDOM = check("say(value=os.urandom(8).hex())")
GOOD = check("say(verdict='supports')", "good")


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("def (", "SyntaxError"),
        ("sys.exit('gave up')", "gave up"),
        ("os.abort()", "status -6"),
        ("say(verdict='doubts'); print('hello')", "line 2 is no finding (not JSON): hello"),
        ("print([1])", "not a JSON object"),
        ("say(verdict='maybe')", "verdict"),
        ("say('r99', verdict='doubts')", "no rollout 'r99'"),
        ("say()", "neither verdict nor value"),
        ("say(value='\\ud800')", "line 1"),
        ("print('x' * 2**21)", "printed over"),
    ],
)
def test_a_faulty_script_is_its_own_skills_error(checks, code, cause):
    results = checks.run(CASE, [check(code), GOOD])
    assert cause in results.errors["probe"]
    assert tempfile.gettempdir() not in results.errors["probe"]
    assert [finding.skill for finding in results.findings] == ["good"]


def test_a_timeout_is_its_own_skills_error(sandbox):
    with CheckRunner(Cache(), limits=Limits(seconds=0.5)) as checks:
        results = checks.run(CASE, [check("while True: pass"), GOOD])
    assert results.errors == {"probe": "the check ran over 0.5 s"}
    assert len(results.findings) == 1


def test_scripts_run_as_main_beside_their_own_files(checks):
    code = "import helper\nif __name__ == '__main__': say(value=helper.WORD, fix=1.5); sys.exit()"
    skills = [check(code, w, {"scripts/helper.py": f"WORD = {w!r}".encode()}) for w in ("茶", "b")]
    found = checks.run(CASE, skills).findings
    assert [(each.value, each.fix) for each in found] == [("茶", "1.5"), ("b", "1.5")]


def test_findings_are_kept_by_script_and_case(sandbox):
    cache = Cache()
    with CheckRunner(cache) as checks:
        [first] = checks.run(CASE, [RANDOM]).findings
    with CheckRunner(cache) as checks:
        [renamed] = checks.run(CASE, [replace(RANDOM, name="other", body="New.")]).findings
        edited = replace(RANDOM, files=RANDOM.files | {"references/a.md": b"new"})
        fresh = checks.run(CASE, [edited]).findings + checks.run(pool("3"), [RANDOM]).findings
    assert (renamed.skill, renamed.value) == ("other", first.value)
    assert first.value not in {finding.value for finding in fresh}


def test_skills_mount_by_deliverable(checks):
    skills = [
        check("say(value=1)", glob[2:], **{"applies-to": glob}) for glob in ("*.txt", "*.pdf")
    ]
    assert [finding.skill for finding in checks.run(CASE, skills).findings] == ["txt"]


def test_threads_get_their_own_results(checks):
    echo = check("say(value=(task / 'rollouts/r01/deliverables/answer.txt').read_text())")
    answers = [str(number // 2) for number in range(40)]
    with ThreadPoolExecutor(8) as threads:
        found = threads.map(lambda answer: checks.run(pool(answer), [echo]).findings, answers)
    assert [each[0].value for each in found] == answers


def test_a_fault_of_the_machine_is_retried_and_not_kept(sandbox):
    with CheckRunner(Cache()) as checks:
        [warm] = checks.run(CASE, [check("say(value=os.getppid())")]).findings
        os.kill(int(warm.value), signal.SIGKILL)
        with pytest.raises(RunError):
            checks.run(CASE, [GOOD])
        assert len(checks.run(CASE, [GOOD]).findings) == 1


def test_without_a_sandbox_only_trusted_scripts_run(monkeypatch):
    monkeypatch.setattr("harness.checks.sandbox_problem", lambda: "Enable Landlock.")
    with CheckRunner(Cache(), lambda skill: script_digest(skill) == script_digest(GOOD)) as checks:
        assert len(checks.run(CASE, [GOOD]).findings) == 1
        smuggling = replace(GOOD, files=GOOD.files | {"scripts/json.py": b""})
        with pytest.raises(SkillratchetError, match=r"scripts of good .* Enable Landlock"):
            checks.run(CASE, [smuggling])


def test_temporary_folders_are_removed(sandbox, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with CheckRunner(Cache()) as checks:
        assert checks.run(CASE, [check("os.mkdir('locked', 0)"), GOOD]).errors == {}
        assert any(tmp_path.iterdir())
    assert not any(tmp_path.iterdir())


def test_copies_of_cases_stay_within_their_room():
    staging = Staging(room_bytes=100_000)
    for number in range(10):
        with staging.case(pool(str(number))) as folder:
            assert (folder / "rollouts/r01/deliverables/answer.txt").read_bytes() == b"%d" % number
    assert 0 < len(list(staging.folder.iterdir())) < 4
    staging.close()
