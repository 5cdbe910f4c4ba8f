"""Agents that do a task themselves, on a fresh copy of its inputs, with a library at hand."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from pydantic import BaseModel, Field

from dev_splits.files import Tree, digest
from dev_splits.tasks import ANSWER_FILE, Task
from harness.agents.job import Agent, Job
from harness.agents.program import AgentProgram
from harness.prompting import Prompts
from harness.record import Frozen
from skills_library.folder import library_tree
from skills_library.library import Library

PROMPTS = Prompts(Path(__file__).with_name("prompts"))
STAGE = "worker"


class Work(Frozen):
    answer: str
    files: dict[str, bytes]  # those that the agent made or changed
    trajectory: str = ""
    skills_read: tuple[str, ...] | None = None

    def artifact(self) -> dict[str, bytes]:
        """An answer that the agent wrote to a file outranks its closing words."""
        return {ANSWER_FILE: self.answer.encode(), **self.files}


class Worker(Protocol):
    @property
    def identity(self) -> str: ...

    def __call__(self, task: Task, library: Library, repeat: int) -> Work: ...


@dataclass(frozen=True)
class ProgramWorker:
    """An agent's own command line. It gets the task's words alone, as a user would give them."""

    program: AgentProgram

    @property
    def identity(self) -> str:
        return self.program.identity

    def __call__(self, task: Task, library: Library, repeat: int) -> Work:
        inputs = task.inputs()
        done = self.program.run(task.text, inputs, stage=STAGE, skills=library_tree(library))
        return Work(
            answer=done.answer,
            files=_changed(inputs, done.files),
            trajectory=done.actions,
            skills_read=done.skills_read,
        )


class _Answer(BaseModel):
    answer: str = Field(description="the final answer alone; or, for files, what you made")


@dataclass(frozen=True)
class AgentWorker:
    """The model with our tools, or any other agent that plays jobs."""

    agent: Agent

    @property
    def identity(self) -> str:
        return digest(self.agent.identity, PROMPTS.digest)

    def __call__(self, task: Task, library: Library, repeat: int) -> Work:
        inputs = task.inputs()
        skills = {f"skills/{path}": content for path, content in library_tree(library).items()}
        instructions = PROMPTS.render("worker.j2", library=library)
        played = self.agent.play(
            Job(STAGE, instructions, task.text, _Answer, skills, inputs, repeat)
        )
        steps = "\n".join(f"{call.tool} {call.arguments}\n{call.output}" for call in played.calls)
        read = tuple(sorted({path.split("/")[1] for path in played.opened if path in skills}))
        files = _changed(inputs, played.draft)
        return Work(answer=played.reply.answer, files=files, trajectory=steps, skills_read=read)


def _changed(before: Tree, after: Tree) -> dict[str, bytes]:
    return {name: content for name, content in after.items() if before.get(name) != content}
