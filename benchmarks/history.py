"""How long `log` and `diff` take beside Python's own start, and what a store costs."""

import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from skills_library.library import Edit, Library
from skills_library.skill import Skill
from skills_library.store import LibraryStore

REPEATS = 21
SIZES = ((5, 5), (200, 30))  # versions, skills


def grow(folder: Path, versions: int, skills: int) -> None:
    """A synthetic lineage, each version adding or rewriting a 300-word skill with a script."""
    draw = random.Random(0)
    store, library, commit = LibraryStore(folder), Library(), None
    for number in range(versions):
        body = "\n".join(" ".join(f"w{draw.randrange(999)}" for _ in range(10)) for _ in range(30))
        script = {"scripts/check.py": f"print({number})\n".encode()}
        skill = Skill(f"skill-{number % skills}", "When figures differ.", body, script)
        library = library.edited(Edit(put=(skill,)))
        commit = store.commit(library, f"Version {number}", commit)
        store.set_ref("C", commit)
        if number == 0:
            store.set_ref("A", commit)
    store.check_out("C")


def milliseconds(commands: dict[str, list[str]]) -> dict[str, float]:
    """Medians, with the commands taking turns so that a busy machine slows them alike."""
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(REPEATS):
        for name, arguments in commands.items():
            start = time.perf_counter()
            subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
            times[name].append(1000 * (time.perf_counter() - start))
    return {name: median(taken) for name, taken in times.items()}


def main() -> None:
    print("| Versions, skills | Write all | `import cyclopts` | `log` | `diff`, first to last |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as temporary:
        grow(Path(temporary, "warm-up"), 1, 1)
        for versions, skills in SIZES:
            run = Path(temporary, str(versions))
            start = time.perf_counter()
            grow(run / "library", versions, skills)
            written = 1000 * (time.perf_counter() - start)
            taken = milliseconds(
                {
                    "base": ["-c", "import cyclopts"],
                    "log": ["-m", "skillratchet", "log", str(run)],
                    "diff": ["-m", "skillratchet", "diff", str(run), "A", "C"],
                }
            )
            base = taken.pop("base")
            cells = " | ".join(f"{each:.0f} ms ({each / base:.1f}x)" for each in taken.values())
            print(f"| {versions}, {skills} | {written:.0f} ms | {base:.0f} ms | {cells} |")


if __name__ == "__main__":
    main()
