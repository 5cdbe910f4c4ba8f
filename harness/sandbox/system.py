"""The programs, libraries and environment that confined code is given."""

import mimetypes
import os
import site
import sys
import sysconfig
from pathlib import Path

# Not all of /usr or /etc: projects live in /usr/src, and keys in /etc.
_SYSTEM = """
    bin sbin lib lib64 usr/bin usr/sbin usr/lib usr/lib64 usr/libexec usr/share
    usr/local/bin usr/local/lib etc/ld.so.cache etc/fonts etc/libreoffice var/cache/fontconfig
    etc/passwd etc/nsswitch.conf var/lib/libreoffice var/spool/libreoffice
    opt/libreoffice* dev/zero dev/urandom
    nix/store System/Library Library/Apple private/var/db/dyld opt/homebrew/Cellar
    usr/local/Cellar Applications/LibreOffice.app
"""
_OWN_PACKAGES = [Path(__file__).resolve().parents[2] / name for name in ("harness", "dev_splits")]


def _site_folders() -> list[str]:
    user = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    return user + site.getsitepackages()


def link_packages(folder: Path) -> None:
    """Make our packages importable without the folder around them, which may hold user data."""
    folder.mkdir()
    for package in _OWN_PACKAGES:
        (folder / package.name).symlink_to(package)


def readable_paths() -> list[str]:
    """The system's programs and Python's libraries, but never a whole prefix or all of sys.path."""
    system = [path for pattern in _SYSTEM.split() for path in Path("/").glob(pattern)]
    python: list[str | Path] = [sys.executable, sysconfig.get_path("stdlib"), *_site_folders()]
    python += [Path(sys.base_prefix, part) for part in ("lib", "Python", "Resources")]
    python += [Path(sys.prefix, "pyvenv.cfg"), *map(Path, mimetypes.knownfiles), *_OWN_PACKAGES]
    paths = {Path(path).resolve() for path in system + python if os.access(path, os.R_OK)}
    return sorted(str(path) for path in paths if paths.isdisjoint(path.parents))


def environment(packages: Path, scratch: Path) -> dict[str, str]:
    """The same for every user and locale. Nothing is inherited."""
    programs = [str(Path(sys.executable).parent), "/usr/local/bin", "/usr/bin", "/bin"]
    return {
        "PATH": os.pathsep.join(programs),
        "HOME": str(scratch),
        "TMPDIR": str(scratch),
        "LC_ALL": "C.UTF-8",
        "TZ": "UTC0",
        "PYTHONPATH": os.pathsep.join([str(packages), *_site_folders()]),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "PYTHONDONTWRITEBYTECODE": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }
