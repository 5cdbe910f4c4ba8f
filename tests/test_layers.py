import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = ["skillratchet", "reports", "evolve", "harness", "skills_library", "dev_splits"]


def imported(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_down(layer):
    above = {*LAYERS[: LAYERS.index(layer)], "tests", "benchmarks"}
    assert [path for path in (ROOT / layer).rglob("*.py") if above & set(imported(path))] == []
