"""A job as a folder that any outside agent can work from, and its reply read back."""

import json
import sys

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from dev_splits.errors import RunError
from dev_splits.files import Tree
from harness.agents.folders import named_in
from harness.agents.job import OUT, Job, Played
from harness.agents.wording import PROMPTS
from harness.artifacts.render import is_rich
from harness.artifacts.usage import USAGE
from harness.models.replies import Malformed, Reply, malformed, parse_reply, schema_of
from harness.models.secrets import without_keys
from harness.record import ToolCall

FORMAT = 1
LISTED_FILES = 60
PROMPT, SCHEMA, ABOUT = "PROMPT.md", "reply.schema.json", "job.json"
REPLY, CALLS, ERROR = "reply.json", "calls.json", "ERROR.txt"


class _Reported(BaseModel):
    id: str = Field(pattern=r"^t[1-9]\d*$")
    command: str
    output: str


_ACCOUNT = TypeAdapter(list[_Reported])


def handout(job: Job[Reply]) -> dict[str, bytes]:
    """Every file of the job's folder."""
    if taken := job.files.keys() & {PROMPT, SCHEMA, ABOUT, REPLY, CALLS, ERROR}:
        raise RunError(f"a job for an outside agent cannot hold a file named {min(taken)}")
    draft = {f"{OUT}/{name}": content for name, content in (job.draft or {}).items()}
    files = {**job.files, **draft}
    schema = schema_of(job.reply_type)
    prompt = PROMPTS.render(
        "handout.j2",
        job=job,
        names="\n".join(sorted(files)[:LISTED_FILES]),
        unlisted=max(0, len(files) - LISTED_FILES),
        schema=json.dumps(schema, ensure_ascii=False),
        usage=USAGE if any(map(is_rich, files)) else "",
        python=sys.executable,
    )
    texts = {
        PROMPT: prompt,
        SCHEMA: json.dumps(schema, indent=2, ensure_ascii=False),
        ABOUT: json.dumps({"format": FORMAT, "role": job.role}),
    }
    return files | {name: f"{text}\n".encode() for name, text in texts.items()}


def read_back(job: Job[Reply], left: Tree) -> Played[Reply]:
    """The result in a folder as an agent left it. Raises Malformed, naming the file at fault."""
    try:
        reply = parse_reply(_text(left[REPLY]), job.reply_type)
    except (Malformed, UnicodeDecodeError) as error:
        raise Malformed(f"{REPLY}: {error}") from None
    calls = _account(left.get(CALLS, b"[]"))
    opened = named_in("\n".join(call.arguments for call in calls), job.files)
    drafted = [] if job.draft is None else [name for name in left if name.startswith(f"{OUT}/")]
    draft = {name.removeprefix(f"{OUT}/"): left[name] for name in drafted}
    return Played(reply, calls, tuple(sorted(opened)), draft, observed=False)


def _text(content: bytes) -> str:
    return without_keys(content.decode("utf-8-sig"))


def _account(content: bytes) -> tuple[ToolCall, ...]:
    try:
        reported = _ACCOUNT.validate_json(_text(content))
    except ValidationError as error:
        raise Malformed(f"{CALLS}: {malformed(error)}") from None
    except UnicodeDecodeError as error:
        raise Malformed(f"{CALLS}: {error}") from None
    if len({call.id for call in reported}) < len(reported):
        raise Malformed(f"{CALLS}: two calls have the same id")
    return tuple(
        ToolCall(id=call.id, tool="reported", arguments=call.command, output=call.output)
        for call in reported
    )
