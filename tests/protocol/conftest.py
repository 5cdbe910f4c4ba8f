import pytest

from harness.cache import Cache
from harness.checks import CheckRunner
from harness.protocol.settings import ProtocolSettings
from harness.protocol.veriharness import VeriHarness
from skills_library.library import Library


@pytest.fixture(scope="module")
def checks():
    with CheckRunner(Cache()) as runner:
        yield runner


@pytest.fixture
def verify(checks):
    def run(agent, case, *skills, repeat=0, **settings):
        method = VeriHarness(agent, checks, ProtocolSettings(**settings))
        return method(case, Library(skills), repeat)

    return run
