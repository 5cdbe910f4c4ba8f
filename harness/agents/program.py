"""Any agent's command line, run on a fresh copy of some files with a library installed."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from dev_splits.errors import BadInput, Overrun, RunError, SkillratchetError
from dev_splits.files import Tree, digest, path_digest, write_tree
from harness.agents.folders import take_back
from harness.agents.presets import PRESETS, Transcript
from harness.agents.process import Exited, home_without, run_process
from harness.agents.template import PLACEHOLDER, anchored, filled, is_script, split_command
from harness.models.meter import Meter, Spend
from harness.models.prices import Price
from harness.models.secrets import safe_message

INSTALLED_IN = (".agents/skills/", ".claude/skills/")
# Among a task's files, these could shadow a skill or have the agent run hooks.
_CONFIGURATION = (".agents/", ".claude/", ".codex/", ".gemini/", ".mcp.json")
_NO_ACCESS = re.compile(
    r"not logged in|/login|invalid.api.key|api key not valid|401 unauthorized|an auth method"
    r"|authentication.(error|failed)|credit balance|insufficient.quota|quota exceeded\. check",
    re.IGNORECASE,
)
_NO_SANDBOX = "sandbox required but unavailable"
_PAST_LIMIT = re.compile(r"error_max_|prompt is too long|context (window|length)", re.IGNORECASE)


@dataclass(frozen=True)
class Finished:
    answer: str
    files: dict[str, bytes]  # the folder as the agent left it, less skills and agents' settings
    skills_read: tuple[str, ...] | None  # None where the agent does not say
    actions: str  # its tool calls, a line each, where it says


class AgentProgram:
    """`command` is a preset's name with any further options, or a template. Safe across threads.

    An agent reports its cost only at the end, so under a ceiling a run reserves `max_job_cost`.
    `price` turns tokens into dollars for an agent that reports only tokens.
    """

    def __init__(
        self,
        command: str,
        meter: Meter,
        *,
        timeout: float = 1800,
        max_job_cost: float | None = None,
        price: Price | None = None,
    ) -> None:
        words = split_command(command)
        if meter.max_cost is not None and max_job_cost is None:
            raise BadInput("with an agent's command, --max-cost needs --max-job-cost as well")
        if not 0 < timeout < math.inf or not 0 <= (max_job_cost or 0) < math.inf:
            raise BadInput("an agent's timeout and --max-job-cost must be positive numbers")
        options_only = all(word.startswith("-") for word in words[1:2])
        named = options_only and not PLACEHOLDER.search(command)
        self._preset = PRESETS.get(words[0]) if named else None
        self._argv = anchored(words)
        if self._preset:
            budget = self._preset.budget_option
            cap = (budget, str(max_job_cost)) if budget and max_job_cost else ()
            self._argv[1:1] = (*self._preset.arguments, *cap)
        # A preset's program updates itself, which should not discard the runs already paid for.
        own = self._argv[1:] if self._preset else self._argv
        scripts = [path_digest(Path(word)) for word in own if is_script(word)]
        self.identity = digest(words, scripts, timeout, self._preset and self._argv[1:])
        self._name = words[0]
        self._meter = meter
        self._timeout = timeout
        self._max_job_cost = max_job_cost or 0
        self._price = price

    def run(self, prompt: str, files: Tree, *, stage: str, skills: Tree | None = None) -> Finished:
        """Run once. `skills` holds `NAME/SKILL.md` and the like."""
        with TemporaryDirectory(prefix="skillratchet-", ignore_cleanup_errors=True) as temporary:
            root = Path(temporary).resolve()
            folder = root / "work"
            write_tree(folder, _unconfigured(files))
            for place in INSTALLED_IN:
                write_tree(folder / place, skills or {})
            with self._meter.reserve(stage, self._max_job_cost) as bill:
                exited = self._start(prompt, root, folder)
                plain = Transcript(exited.stdout.strip())
                transcript = self._preset.read(exited.stdout) if self._preset else plain
                bill.spend = self._priced(transcript.spend)
            answer = self._answer(exited, transcript)
            actions = "\n".join(transcript.actions)
            read = _skills_read(actions, skills or {}) if self._preset else None
            return Finished(answer, _unconfigured(take_back(folder)), read, actions)

    def _start(self, prompt: str, root: Path, folder: Path) -> Exited:
        prompt_file = root / "prompt.md"
        prompt_file.write_text(prompt, encoding="utf-8")
        paths = {"prompt_file": prompt_file, "folder": folder, "skills": folder / INSTALLED_IN[0]}
        values = {"prompt": prompt} | {name: str(path) for name, path in paths.items()}
        argv = filled(self._argv, values)
        with home_without(self._preset.hidden if self._preset else ()) as environment:
            return run_process(argv, prompt_file, folder, environment, self._timeout)

    def _priced(self, spend: Spend) -> Spend:
        if spend.dollars is not None or not self._price or not spend.input_tokens:
            return spend
        dollars = self._price.cost(spend.input_tokens, spend.output_tokens, spend.cached_tokens)
        return spend.model_copy(update={"dollars": dollars})

    def _answer(self, exited: Exited, transcript: Transcript) -> str:
        if exited.status is None:
            raise Overrun(f"{self._name} ran over {self._timeout:g} s")
        if not exited.status and not transcript.error and transcript.answer is not None:
            return transcript.answer
        said = safe_message(transcript.error or exited.stderr or exited.stdout)
        if _NO_ACCESS.search(said):
            raise SkillratchetError(f"{self._name} has no working login or no quota left: {said}")
        if self._preset and _NO_SANDBOX in said.lower():
            raise SkillratchetError(f"{self._name} cannot confine its commands: {said}")
        if _PAST_LIMIT.search(transcript.error):
            raise Overrun(f"{self._name} reached a limit: {said}")
        raise RunError(f"{self._name} failed with exit status {exited.status}: {said}")


def _unconfigured(files: Tree) -> dict[str, bytes]:
    return {name: content for name, content in files.items() if not name.startswith(_CONFIGURATION)}


def _skills_read(actions: str, skills: Tree) -> tuple[str, ...]:
    """Those activated by name, or whose folder a tool call names."""
    activated = re.findall(
        r'^(?:Skill|activate_skill) \{.*?"(?:skill|name)": "(.+?)"', actions, re.M
    )
    opened = re.findall(r"skills/([^/\s]+)/", actions)
    return tuple(sorted({*activated, *opened} & {path.partition("/")[0] for path in skills}))
