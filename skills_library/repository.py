"""A git repository, touched so that neither a crash nor the user's settings can matter.

Git itself only reads. Objects and refs are written aside and renamed into place, which starts no
process, runs no hook and leaves no lock behind.
"""

import os
import re
import shutil
import subprocess
from io import BytesIO
from pathlib import Path

from dev_splits.errors import BadInput, SkillratchetError
from skills_library.folder import File, Files, write_file
from skills_library.rules import is_safe_path, size_problems

_CONFIG = """\
[core]
\trepositoryformatversion = 0
\tbare = false
\tautocrlf = false
[skillratchet]
\tformat = 1
"""
_FILE, _EXECUTABLE, _FOLDER = 0o100644, 0o100755, 0o40000
_DATE = "946684800 +0000"  # fixed, so that a commit's id depends on its content alone
_NOT_A_BRANCH = re.compile(r"[ ~^:?*\[]|\.\.|@\{|(^|/)[.-]|\.(lock)?($|/)|^(HEAD|@)$")


def _git_program() -> str:
    program = shutil.which("git")
    if program is None:
        raise SkillratchetError("git was not found on PATH; install git")
    return program


class Repository:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self.git_dir = self.folder / ".git"
        self._written: dict[tuple[str, bytes], bytes] = {}  # most of a version repeats the last

    def create(self) -> None:
        _git_program()
        if self.git_dir.exists():
            return
        partial = self.folder / ".git.partial"
        for name in ("objects", "refs/heads"):
            (partial / name).mkdir(parents=True, exist_ok=True)
        (partial / "config").write_text(_CONFIG, encoding="utf-8")
        (partial / "HEAD").write_text("ref: refs/heads/main\n", encoding="utf-8")
        partial.rename(self.git_dir)

    def git(self, *arguments: str, stdin: bytes = b"", index: str = "index") -> bytes:
        """Run git on this repository alone, whatever the environment and configuration say."""
        if not self.git_dir.exists():
            raise BadInput(f"there is no library at {self.folder}; `study` or `evolve` makes one")
        environment = {name: value for name, value in os.environ.items() if name[:4] != "GIT_"}
        environment |= {
            "GIT_DIR": str(self.git_dir),
            "GIT_INDEX_FILE": str(self.git_dir / index),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        command = [_git_program(), "-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor="]
        done = subprocess.run(
            [*command, *arguments],
            input=stdin,
            capture_output=True,
            env=environment,
            cwd=self.folder,
        )
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip()
            raise SkillratchetError(f"git {arguments[0]} failed in {self.folder}: {cause}")
        return done.stdout

    def text(self, *arguments: str, stdin: str = "") -> str:
        return self.git(*arguments, stdin=os.fsencode(stdin)).decode(errors="replace")

    def find(self, revision: str) -> str | None:
        """The commit that a revision names, if it names exactly one."""
        if not revision.isprintable():
            return None
        answer = self.text("cat-file", "--batch-check", stdin=f"{revision}^{{commit}}\n")
        found = re.fullmatch(r"([0-9a-f]{40}) commit \d+\n", answer)
        return found[1] if found else None

    def branches(self) -> dict[str, str]:
        listing = self.text(
            "for-each-ref", "--format=%(refname:strip=2) %(objectname)", "refs/heads"
        )
        return dict(line.split(" ") for line in listing.splitlines())

    def tip(self, branch: str) -> str | None:
        loose = self._ref_file(branch)
        if loose.is_file():
            return loose.read_text(encoding="utf-8").strip()
        return self.branches().get(branch) if (self.git_dir / "packed-refs").exists() else None

    def current_branch(self) -> str | None:
        """None when the user has detached HEAD."""
        head = (self.git_dir / "HEAD").read_text(encoding="utf-8").strip()
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else None

    def move(self, branch: str, commit: str) -> None:
        if not re.fullmatch(r"[0-9a-f]{40}", commit):
            raise BadInput(f"{commit!r} is not the full id of a commit")
        self.replace(self._ref_file(branch), File(f"{commit}\n".encode()))

    def attach(self, branch: str) -> None:
        self.replace(self.git_dir / "HEAD", File(f"ref: refs/heads/{branch}\n".encode()))

    def replace(self, path: Path, file: File) -> None:
        """Write a file whole or not at all, leaving no scrap where git or the user would see it."""
        partial = self.git_dir / "skillratchet-partial"
        write_file(partial, file)
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.replace(path)

    def read_files(self, commit: str) -> Files:
        entries = {}
        for line in self.git("ls-tree", "-r", "-l", "-z", commit).split(b"\0")[:-1]:
            details, _, name = line.partition(b"\t")
            mode, _, blob, length = details.split()
            path = name.decode(errors="surrogateescape")
            if int(mode, 8) not in (_FILE, _EXECUTABLE) or not is_safe_path(path):
                raise BadInput(f"{commit[:8]}:{path} must be a plain file with a portable name")
            entries[path] = blob, int(length), int(mode, 8) == _EXECUTABLE
        if problems := size_problems({path: size for path, (_, size, _) in entries.items()}):
            raise BadInput(f"{commit[:8]}: {'; '.join(problems)}")
        wanted = b"".join(blob + b"\n" for blob, _, _ in entries.values())
        stream = BytesIO(self.git("cat-file", "--batch", stdin=wanted) if entries else b"")
        files = {}
        for path, (_, size, executable) in entries.items():
            stream.readline()
            files[path] = File(stream.read(size + 1)[:-1], executable)
        return files

    def write_commit(self, files: Files, message: str, parent: str | None, author: str) -> str:
        lines = [f"tree {self._write_tree(files).hex()}"]
        lines += [f"parent {parent}"] if parent else []
        lines += [f"author {author} {_DATE}", f"committer {author} {_DATE}", "", message]
        return self._write_object("commit", "\n".join(lines).encode()).hex()

    def _ref_file(self, branch: str) -> Path:
        if not is_safe_path(branch) or _NOT_A_BRANCH.search(branch):
            raise BadInput(f"{branch!r} cannot name a git branch; use letters, digits and hyphens")
        return self.git_dir / "refs/heads" / branch

    def _write_tree(self, files: Files) -> bytes:
        from git.objects.fun import tree_to_stream  # slow to import, and readers never need it

        entries = []
        folders: dict[str, dict[str, File]] = {}
        for path, file in files.items():
            name, _, rest = path.partition("/")
            if rest:
                folders.setdefault(name, {})[rest] = file
            else:
                mode = _EXECUTABLE if file.executable else _FILE
                entries.append((self._write_object("blob", file.content), mode, name))
        entries += [(self._write_tree(own), _FOLDER, name) for name, own in folders.items()]
        entries.sort(key=lambda entry: entry[2] + "/" * (entry[1] == _FOLDER))  # git's order
        tree = BytesIO()
        tree_to_stream(entries, tree.write)
        return self._write_object("tree", tree.getvalue())

    def _write_object(self, kind: str, content: bytes) -> bytes:
        from gitdb import IStream, LooseObjectDB

        if (kind, content) not in self._written:
            objects = LooseObjectDB(str(self.git_dir / "objects"))
            stored = objects.store(IStream(kind, len(content), BytesIO(content)))
            self._written[kind, content] = stored.binsha
        return self._written[kind, content]
