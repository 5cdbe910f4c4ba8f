from dataclasses import replace

import pytest
import yaml
from hypothesis import given, settings

from dev_splits.errors import BadInput
from dev_splits.files import write_tree
from skills_library import rules
from skills_library.folder import (
    format_problems,
    library_tree,
    load_library,
    shipped_names,
    skill_files,
)
from skills_library.library import Library
from skills_library.skill_md import parse_skill, render_skill
from tests.support.skills import library, skill, skills, texts

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
CLEAN = "---\nname: units\ndescription: Check units.\n---\n\nCompare them.\nTwice.\n"


def parse(text):
    return parse_skill(text.encode(), "folder", "SKILL.md")


def front(*lines):
    return parse("\n".join(["---", "name: a", *lines, "---", "Body"]))


@seeded
@given(skills)
def test_what_is_written_reads_back_the_same_here_and_in_other_parsers(written):
    content = render_skill(written)
    bare = replace(written, files={})
    assert parse_skill(content, written.name, "SKILL.md").digest == bare.digest
    header = yaml.safe_load(content.decode().split("---")[1])
    assert (header["name"], header["description"]) == (written.name, written.description)


@seeded
@given(texts, texts)
def test_any_front_matter_is_read_or_refused_clearly(key, value):
    try:
        found = parse(f"---\n{key}: {value}\n---\n")
    except BadInput as error:
        assert str(error).startswith("SKILL.md")
    else:
        assert parse_skill(render_skill(found), "folder", "").digest == found.digest


@pytest.mark.parametrize("saved", ["\ufeff" + CLEAN, CLEAN.replace("\n", "\r\n")])
def test_byte_order_mark_and_crlf_give_the_clean_result(saved):
    assert parse(saved) == parse(CLEAN)


@pytest.mark.parametrize(
    "globs",
    [
        "*.md, *.txt",
        "[*.md, *.txt]",
        "\n  - *.md\n  - '*.txt'",
        "*.md, *.txt  # prose",
        "*md, *txt",
    ],
)
def test_veriharness_dialect(globs):
    found = front("description: d", f"applies-to: {globs}", "phase: elim, repair")
    assert found.metadata["phase"] == "resolve, revise"
    assert found.applies_to(["out/a.txt"]) and found.applies_to(["a.md"])
    assert not found.applies_to(["a.xlsx"]) and not found.serves("challenge")
    assert not found.extra


def test_claude_code_front_matter_survives():
    found = front(
        "description: Use when: totals differ",
        "argument-hint: [file] [sheet]",
        "disable-model-invocation: true",
        "allowed-tools: [Read, Grep]",
        "metadata:",
        "  version: 1.10",
        "  tool: {needs: [jq]}",
    )
    assert yaml.safe_load(render_skill(found).decode().split("---")[1]) == {
        "name": "a",
        "description": "Use when: totals differ",
        "argument-hint": "[file] [sheet]",
        "disable-model-invocation": True,
        "allowed-tools": ["Read", "Grep"],
        "metadata": {"version": "1.10", "tool": {"needs": ["jq"]}},
    }


def test_name_and_description_default_as_in_claude_code():
    found = parse("# Check units\n\nCompare them.")
    assert (found.name, found.description) == ("folder", "Check units")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"---\nname: a\n", "line 1: the front matter has no closing"),
        (b"\n---\nname: a\n---\n", "must start on the first line"),
        (b"---\nname: a\nkey: {open\n---\n", r"line \d: bad YAML"),
        (b"---\n- a\n---\n", "key: value"),
        (b"---\nname: a\n---\ncaf\xe9", "line 4: not UTF-8"),
        (b"---\nname: a\nphase: chalenge\n---\n", "unknown phase 'chalenge'"),
        (b"---\na: &x 1\nb: {c: *x}\n---\n", "aliases"),
        (b"---\na:\n  " + b"- " * 2000 + b"x\n---\n", "nested too deeply"),
        (b"---\na: " + b"x" * 40_000 + b"\n---\n", "over 32,000"),
    ],
    ids=range(9),
)
def test_a_broken_file_is_named_with_its_cause(tmp_path, content, message):
    write_tree(tmp_path, {"a/SKILL.md": content})
    with pytest.raises(BadInput, match=message):
        load_library(tmp_path)


def test_a_folder_loads_with_its_files_and_without_clutter(tmp_path):
    wanted = skill("a", files={"scripts/run.sh": b"ls"}, executable=frozenset({"scripts/run.sh"}))
    clutter = ["README.md", "a/.git/HEAD", "a/scripts/__pycache__/x.pyc", ".system/b/SKILL.md"]
    write_tree(tmp_path, {**library_tree(Library([wanted])), **dict.fromkeys(clutter, b"")})
    write_tree(tmp_path / "group", library_tree(library(c="Nested.")))
    (tmp_path / "a/scripts/run.sh").chmod(0o755)
    assert load_library(tmp_path) == Library([wanted, skill("c", "Nested.")])
    assert load_library(tmp_path / "a") == Library([wanted])


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        ({"notes.md": b""}, "holds no skills"),
        ({"a/skill.md": b""}, "must be named SKILL.md"),
        ({"a/SKILL.md": CLEAN.encode(), "b/SKILL.md": CLEAN.encode()}, "already named 'units'"),
        ({"a/SKILL.md": b"", "a/big": bytes(rules.MAX_FILE_BYTES + 1)}, "a/big is over 10 MB"),
    ],
)
def test_a_mistaken_folder_is_refused(tmp_path, tree, message):
    write_tree(tmp_path, tree)
    with pytest.raises(BadInput, match=message):
        load_library(tmp_path)


@pytest.mark.parametrize(
    ("target", "message"),
    [("../../private", "leaves the folder"), ("missing", "cannot read"), (".", "loop of links")],
)
def test_links_stay_in_the_folder(tmp_path, target, message):
    write_tree(tmp_path, {"private": b"x", "lib/a/SKILL.md": CLEAN.encode()})
    (tmp_path / "lib/a/link").symlink_to(target)
    with pytest.raises(BadInput, match=message):
        load_library(tmp_path / "lib")


@pytest.mark.parametrize(
    "path",
    [
        *("../x", "/x", "a//b", "a\\b", "C:/x", "a\0", "", "skill.md", "SKILL.md/x"),
        *(".git/config", "a/.GIT", ".git. /x", "git~1/x", ".g\u200cit/x", ".git::$DATA"),
    ],
)
def test_an_unsafe_path_is_never_written(path):
    unsafe = skill("a", files={path: b""})
    assert format_problems(unsafe)
    with pytest.raises(BadInput):
        skill_files(unsafe)


@pytest.mark.parametrize(
    "fault",
    [
        *({"name": name} for name in ("", "A", "-a", "a--b", "a_b", "a" * 65, "a\n", "..")),
        {"description": " "},
        {"description": "x" * 1025},
        {"body": "\ud800"},
        {"metadata": {"phase": "later"}},
        {"metadata": {"weight": 2}},
        {"metadata": {"notes": "x" * 40_000}},
        {"files": {"a/" * 15 + "b": b""}},
        {"files": {"a": b"", "a/b": b""}},
    ],
)
def test_format_problems(fault):
    assert not format_problems(skill("a"))
    assert format_problems(replace(skill("a"), **fault))


def test_shipped_libraries_are_valid_and_listed_when_a_name_is_wrong():
    assert len(load_library("protocol")) == 1
    for name in shipped_names():
        assert not [problem for each in load_library(name) for problem in format_problems(each)]
    with pytest.raises(BadInput, match=r"empty.*protocol"):
        load_library("no-such-library")


@pytest.mark.parametrize("line_end", [b"\r\n", b"\r"])
def test_line_ends_make_no_difference(line_end):
    text = b"---\nname: a\ndescription: Why.\nmetadata:\n  phase: revise\n---\nOne.\nTwo.\n"
    assert parse_skill(text.replace(b"\n", line_end), "a", "") == parse_skill(text, "a", "")
