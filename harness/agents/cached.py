"""Any agent's results, kept by the content of the job."""

from contextlib import suppress

from pydantic import ValidationError

from dev_splits.files import digest
from harness.agents.job import Agent, Job, Played
from harness.cache import Cache
from harness.models.keyed_lock import KeyedLock
from harness.models.meter import Spend
from harness.models.replies import Reply
from harness.record import Frozen, ToolCall
from harness.tab import charge, tab


class _Stored(Frozen):
    reply: str
    calls: tuple[ToolCall, ...]
    opened: tuple[str, ...]
    draft: dict[str, bytes]
    cut_short: bool
    observed: bool
    spend: Spend


class CachedAgent:
    """Plays each distinct job once, even when several threads ask for it together."""

    def __init__(self, agent: Agent, cache: Cache) -> None:
        self.identity = agent.identity
        self._agent = agent
        self._cache = cache
        self._turn = KeyedLock()

    def play(self, job: Job[Reply]) -> Played[Reply]:
        key = digest(self.identity, job.digest)
        with self._turn(key):
            if text := self._cache.get("job", key):
                with suppress(ValidationError):  # a validator may have become stricter
                    return _restored(_Stored.model_validate_json(text), job.reply_type)
            with tab() as charges:
                played = self._agent.play(job)
            fields = vars(played) | {"reply": played.reply.model_dump_json(by_alias=True)}
            stored = _Stored.model_validate(fields | {"spend": sum(charges, Spend())})
            self._cache.put("job", key, stored.model_dump_json())
            return played


def _restored(stored: _Stored, reply_type: type[Reply]) -> Played[Reply]:
    reply = reply_type.model_validate_json(stored.reply)
    charge(stored.spend)
    return Played(
        reply, stored.calls, stored.opened, stored.draft, stored.cut_short, stored.observed
    )
