"""Carries out one job's tool calls.

Files are looked up by name in memory, so no path can lead outside the job. They are laid out on
disk only for a program, which runs in the sandbox.
"""

import posixpath
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from dev_splits.files import Tree, digest
from harness.agents import tools
from harness.agents.folders import lay_out, named_in, take_back
from harness.agents.job import OUT, Job
from harness.agents.pages import page_of
from harness.artifacts.render import text_or_error
from harness.cache import Cache
from harness.models.completion import MOST_IMAGE_BYTES, Image, image_of
from harness.models.replies import Reply
from harness.record import Frozen, ToolCall
from harness.sandbox.command import run_confined
from harness.sandbox.limits import Limits

_LONGEST_PATH = 255  # bytes; what any file system takes


class _Ran(Frozen):
    output: str
    draft: dict[str, bytes] | None  # None where the program left it as it was


class Workbench:
    def __init__(
        self, job: Job[Reply], cache: Cache, *, sees: bool, limits: Limits, page_size: int
    ) -> None:
        self.calls: list[ToolCall] = []
        self.opened: set[str] = set()
        self.draft = None if job.draft is None else dict(job.draft)
        self._files = job.files
        self._cache = cache
        self._sees = sees
        self._limits = limits
        self._page_size = page_size
        self._history = digest(job.digest, repr(limits))  # all that a program's result rests on
        self._printed: dict[str, str] = {}
        self._texts: dict[tuple[str, bytes], str] = {}
        self._images: list[Image] = []

    def use(self, tool: tools.Tool) -> ToolCall:
        call_id = f"t{len(self.calls) + 1}"
        arguments = tool.model_dump_json(exclude_defaults=True, exclude={"tool"})
        self._history = digest(self._history, tool.name, arguments)
        output = self._carry_out(tool, call_id)
        self.calls.append(ToolCall(id=call_id, tool=tool.name, arguments=arguments, output=output))
        return self.calls[-1]

    def take_images(self) -> list[Image]:
        """The images read since the last time."""
        images, self._images = self._images, []
        return images

    def listing(self, path: str = ".", page: int = 1) -> str:
        lines = [f"{name} ({len(data):,} bytes)" for name, data in self._under(path).items()]
        return self._page("\n".join(lines) or f"There are no files under {path}.", page, "list")

    def _carry_out(self, tool: tools.Tool, call_id: str) -> str:
        match tool:
            case tools.List():
                return self.listing(tool.path, tool.page)
            case tools.Read():
                return self._read(posixpath.normpath(tool.path), tool.page)
            case tools.Search():
                return self._page(self._search(tool.pattern, tool.path), tool.page, "search")
            case tools.Python():
                return self._run([sys.executable, "-c", tool.code], call_id)
            case tools.Shell():
                return self._run(["/bin/sh", "-c", tool.command], call_id)
            case tools.Output():
                return self._output(tool.id, tool.page)
            case tools.Write():
                return self._write(posixpath.normpath(tool.path), tool.text)
        raise TypeError(tool)

    def _page(self, text: str, page: int, tool: str) -> str:
        return page_of(text, page, self._page_size, tool)

    def _under(self, path: str) -> Tree:
        path = posixpath.normpath(path)
        drafted = {f"{OUT}/{name}": content for name, content in (self.draft or {}).items()}
        return {
            name: content
            for name, content in sorted({**self._files, **drafted}.items())
            if path in (".", name) or name.startswith(f"{path}/")
        }

    def _text(self, name: str, content: bytes) -> str:
        if (name, content) not in self._texts:
            self._texts[name, content] = text_or_error(name, content)
        return self._texts[name, content]

    def _read(self, name: str, page: int) -> str:
        content = self._under(name).get(name)
        if content is None:
            return f"There is no file {name}. Use list to see the files."
        self.opened.add(name)
        if not (image := image_of(name, content)):
            return self._page(self._text(name, content) or "The file is empty.", page, "read")
        if not self._sees:
            return f"{name} is an image, and you cannot be shown images."
        if len(content) > MOST_IMAGE_BYTES:
            return f"{name} is an image of over {MOST_IMAGE_BYTES:,} bytes, too large to show."
        self._images.append(image)
        return f"The image {name} follows."

    def _search(self, pattern: str, path: str) -> str:
        wanted = [text for text in pattern.casefold().split("|") if text.strip()]
        files = self._under(path)
        found = [
            f"{name}:{number}: {line}"
            for name, content in files.items()
            for number, line in enumerate(self._text(name, content).splitlines(), 1)
            if any(text in line.casefold() for text in wanted)
        ]
        return "\n".join(found) or f"No line holds that text in the {len(files)} files searched."

    def _write(self, path: str, text: str) -> str:
        folder, _, name = path.partition("/")
        if self.draft is None or folder != OUT or not name:
            return f"Nothing was written: only files under {OUT}/ can be."
        if not name.isprintable() or len(name.encode()) > _LONGEST_PATH:
            return "Nothing was written: no file can have that name."
        if any(
            other.startswith(f"{name}/") or name.startswith(f"{other}/") for other in self.draft
        ):
            return f"Nothing was written: {path} would be both a file and a folder."
        self.draft[name] = text.encode()
        return f"Wrote {path}."

    def _output(self, call_id: str, page: int) -> str:
        if call_id not in self._printed:
            return f"{call_id} is not an earlier python or shell call."
        return self._page(self._printed[call_id], page, f"output with id {call_id}")

    def _run(self, argv: list[str], call_id: str) -> str:
        """A program need not print the same twice, so a resumed job is given what it saw before."""
        if stored := self._cache.get("program", self._history):
            ran = _Ran.model_validate_json(stored)
        else:
            ran = self._run_confined(argv)
            self._cache.put("program", self._history, ran.model_dump_json())
        if ran.draft is not None:
            self.draft = dict(ran.draft)
        self.opened |= named_in(argv[-1], self._files)
        self._printed[call_id] = ran.output
        return self._output(call_id, 1)

    def _run_confined(self, argv: list[str]) -> _Ran:
        if "\0" in argv[-1]:
            return _Ran(output="Nothing was run: a program cannot hold a NUL byte.", draft=None)
        with TemporaryDirectory(prefix="skillratchet-") as temporary:
            folder = Path(temporary).resolve()
            lay_out(folder, self._files, self.draft)
            writable = [] if self.draft is None else [folder / OUT]
            done = run_confined(
                argv, readable=[folder], writable=writable, cwd=folder, limits=self._limits
            )
            draft = take_back(folder / OUT) if writable else None
        ending = done.stopped or (f"exit status {done.status}" if done.status else "")
        parts = [done.stdout, done.stderr and f"[stderr]\n{done.stderr}", ending and f"[{ending}]"]
        output = "\n".join(part.rstrip("\n") for part in parts if part) or "[printed nothing]"
        return _Ran(
            output=output.replace(str(folder), "."), draft=None if draft == self.draft else draft
        )
