"""Another agent's command line in the place of our tool loop."""

from dataclasses import dataclass

from dev_splits.files import digest
from harness.agents.handout import ERROR, PROMPT, REPLY, handout, read_back
from harness.agents.job import Job, Played
from harness.agents.program import AgentProgram
from harness.agents.wording import PROMPTS
from harness.models.replies import Malformed, Reply

TRIES = 2


@dataclass(frozen=True)
class CommandAgent:
    """The reply is the agent's reply.json or, where it wrote none, its last message."""

    program: AgentProgram

    @property
    def identity(self) -> str:
        return digest(self.program.identity, PROMPTS.digest)

    def play(self, job: Job[Reply]) -> Played[Reply]:
        files = handout(job)
        prompt = files[PROMPT].decode()
        for _ in range(TRIES):
            finished = self.program.run(prompt, files, stage=job.role)
            try:
                return read_back(job, {REPLY: finished.answer.encode()} | finished.files)
            except Malformed as error:
                problem = f"An earlier reply was refused. {error}"
                files[ERROR] = problem.encode()
                prompt += f"\n{problem}\n"
        raise Malformed(f"the agent gave no usable reply in {TRIES} tries. {problem}")
