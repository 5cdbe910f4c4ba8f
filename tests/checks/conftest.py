import pytest

from harness.cache import Cache
from harness.checks import CheckRunner
from harness.sandbox.probe import sandbox_problem


@pytest.fixture(scope="session")
def sandbox():
    if problem := sandbox_problem():
        pytest.skip(problem)


@pytest.fixture(scope="session")
def checks(sandbox):
    with CheckRunner(Cache()) as runner:
        yield runner
