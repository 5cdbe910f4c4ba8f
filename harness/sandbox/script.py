"""Running a Python script in a forked child as `python SCRIPT ARGS` would, but warmed up."""

import ast
import compileall
import encodings.utf_8_sig  # noqa: F401  (scripts load it by name, with no import to see)
import importlib
import os
import re
import sys
import traceback
import warnings
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from types import CodeType, ModuleType

# Importing these has no side effect, so a script's use of one can be prepared for all its runs.
_PRELOADABLE = """
    __future__ argparse ast bisect calendar collections collections.abc csv dataclasses datetime
    decimal difflib enum fractions functools glob hashlib heapq io itertools json math operator
    sqlite3 statistics string textwrap typing unicodedata xml.etree.ElementTree zipfile
"""


@lru_cache(maxsize=1024)
def prepare(script: str) -> CodeType | None:
    """Compile a script, its neighbours and their patterns, running none of them.

    None leaves a script that does not compile to fail in its own process.
    """
    folder = Path(script).parent
    with warnings.catch_warnings(action="ignore"), suppress(Exception):
        for path in folder.glob("*.py"):
            for node in ast.walk(ast.parse(path.read_bytes())):
                _warm(node)
        compileall.compile_dir(folder, quiet=2)
        return compile(Path(script).read_bytes(), script, "exec")
    return None


def _warm(node: ast.AST) -> None:
    match node:
        case ast.alias(name=module) | ast.ImportFrom(module=str(module)):
            if module in _PRELOADABLE.split():
                importlib.import_module(module)
        case ast.Call(ast.Attribute(ast.Name("re")), [ast.Constant(str(pattern)), *_]):
            names = {part.attr for part in ast.walk(node) if isinstance(part, ast.Attribute)}
            with suppress(re.error, ValueError):
                re.compile(pattern, sum(re.RegexFlag.__members__.get(name, 0) for name in names))
        case ast.Call(ast.Attribute(attr="glob" | "rglob" as method), [ast.Constant(str(pattern))]):
            with suppress(ValueError, NotImplementedError):  # compiles it, and lists no folder
                list(getattr(Path(os.devnull), method)(pattern))


def run(code: CodeType | None, argv: list[str]) -> int:
    """Run as the main module, and give the exit status."""
    script = argv[0]
    main = sys.modules["__main__"] = ModuleType("__main__")
    main.__file__ = script
    sys.argv = argv
    sys.path.insert(0, script.rpartition(os.sep)[0])
    try:
        exec(code or compile(Path(script).read_bytes(), script, "exec"), vars(main))
    except SystemExit as stop:
        if stop.code is None or isinstance(stop.code, int):
            return stop.code or 0
        print(stop.code, file=sys.stderr)
        return 1
    except BaseException as error:
        own_frames = error.__traceback__ and error.__traceback__.tb_next
        traceback.print_exception(type(error), error, own_frames)
        return 1
    finally:
        with suppress(OSError, ValueError):  # the script closed them, or filled them
            sys.stdout.flush()
            sys.stderr.flush()
    return 0
