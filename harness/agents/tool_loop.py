"""Our own agent: a model with a few tools and the sandbox."""

from dataclasses import dataclass, field

from dspy.lm15 import Message, Request, Response

from dev_splits.errors import Overrun
from dev_splits.files import digest
from harness.agents import tools
from harness.agents.dialects import Actions, Native
from harness.agents.job import Job, Played
from harness.agents.wording import PROMPTS
from harness.agents.workbench import Workbench
from harness.artifacts.usage import USAGE
from harness.models import wire
from harness.models.faults import Refused
from harness.models.model import Model
from harness.models.replies import Malformed, Reply, schema_of
from harness.prompting import fenced
from harness.sandbox.limits import Limits

LAST_TURN = (
    "The limit on this work is reached, and no more tools can be called. Reply now with what you "
    "have found, and leave open whatever you did not check."
)
WITHHELD = "The call was made, but its result does not fit in your context."


@dataclass(frozen=True)
class ToolLoop:
    model: Model
    max_steps: int = 30
    max_tokens: int = 1_000_000  # read and written over all the steps of one job
    page_size: int = 12_000  # characters
    limits: Limits = field(default_factory=Limits)

    @property
    def identity(self) -> str:
        model = (self.model.identity, self.model.sees, self.model.native_tools)
        bounds = (self.max_steps, self.max_tokens, self.page_size, repr(self.limits))
        wording = (PROMPTS.digest, USAGE, [schema_of(tool) for tool in tools.WRITING])
        return digest(model, bounds, wording)

    def play(self, job: Job[Reply]) -> Played[Reply]:
        if not job.files and job.draft is None:
            reply = self.model.ask(
                job.prompt,
                job.reply_type,
                stage=job.role,
                system=job.instructions,
                repeat=job.repeat,
            )
            return Played(reply)
        offered = tools.READING if job.draft is None else tools.WRITING
        cache, key = self.model.cache, digest(self.identity, job.digest)
        if self.model.native_tools is not False and not cache.get("needs actions", key):
            bench = self._workbench(job)
            try:
                return self._work(job, Native(offered, job.reply_type), bench)
            except (Refused, Malformed):
                if self.model.native_tools or bench.calls:
                    raise
                cache.put("needs actions", key, "yes")  # so that a resumed job goes the same way
        return self._work(job, Actions(offered, job.reply_type), self._workbench(job))

    def _workbench(self, job: Job[Reply]) -> Workbench:
        model = self.model
        return Workbench(
            job, model.cache, sees=model.sees, limits=self.limits, page_size=self.page_size
        )

    def _work(
        self, job: Job[Reply], dialect: Native[Reply] | Actions[Reply], bench: Workbench
    ) -> Played[Reply]:
        messages = [Message.user(f"{job.prompt}\n\nFiles:\n{fenced(bench.listing(), 'files')}")]
        shorter: list[Message] = []  # the same conversation without its latest results
        steps = tokens = 0
        while True:
            last = steps >= self.max_steps or tokens >= self.max_tokens
            try:
                response, move = self._turn(job, dialect, messages, last)
            except Overrun:
                if not shorter:
                    raise
                last = True
                response, move = self._turn(job, dialect, shorter, last)
            if not isinstance(move, list):
                opened = tuple(sorted(bench.opened & job.files.keys()))
                return Played(move, tuple(bench.calls), opened, bench.draft or {}, cut_short=last)
            calls = [bench.use(tool) for tool in move]
            results = [f"Call {call.id}:\n{fenced(call.output, call.id)}" for call in calls]
            shorter = [*messages, *dialect.turn(response, [WITHHELD] * len(calls))]
            messages += dialect.turn(response, results)
            if images := bench.take_images():  # Chat Completions takes none in a tool's result
                messages.append(wire.user_message("The images that you read, in order:", images))
            steps += 1
            tokens += response.usage.total_tokens or 0

    def _turn(
        self,
        job: Job[Reply],
        dialect: Native[Reply] | Actions[Reply],
        messages: list[Message],
        last: bool,
    ) -> tuple[Response, Reply | list[tools.Tool]]:
        """What never changes comes first, and turns are only added, so prefixes stay cached."""
        system = PROMPTS.render(
            "tool_loop.j2", job=job, steps=self.max_steps, usage=USAGE, form=dialect.instructions()
        )
        said = (*messages, Message.user(LAST_TURN)) if last else tuple(messages)
        request = Request(
            self.model.name, said, system, dialect.declarations(), dialect.config(last)
        )

        def read(response: Response) -> tuple[Response, Reply | list[tools.Tool]]:
            return response, dialect.read(wire.whole(response), last)

        return self.model.exchange(request, read, job.role, job.repeat)
