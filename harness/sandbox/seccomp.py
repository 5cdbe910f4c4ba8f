"""Linux: a system call filter for what Landlock leaves open."""

import ctypes
import errno
import os
import struct
from collections.abc import Iterable
from functools import cache

from harness.sandbox.landlock import call, scopes_signals

Numbers = tuple[int | None, int | None]  # a call's number on x86-64 and on ARM64

_PROCESSORS = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}  # column, audit code
_LAST_REVIEWED = 452  # newer calls seem not to exist, and so does the x32 interface

# fmt: off
_REFUSED: dict[str, Numbers] = {
    # the sockets of other programs
    "connect": (42, 203),
    # memory, queues and keys that the user's programs share
    "shmget": (29, 194), "shmat": (30, 196), "shmctl": (31, 195), "semget": (64, 190),
    "semop": (65, 193), "semctl": (66, 191), "semtimedop": (220, 192), "msgget": (68, 186),
    "msgsnd": (69, 189), "msgrcv": (70, 188), "msgctl": (71, 187), "mq_open": (240, 180),
    "mq_unlink": (241, 181), "add_key": (248, 217), "request_key": (249, 218), "keyctl": (250, 219),
    # watching or slowing other processes
    "ptrace": (101, 117), "perf_event_open": (298, 241), "syslog": (103, 116),
    "inotify_add_watch": (254, 27), "fanotify_init": (300, 262), "setpriority": (141, 140),
    "ioprio_set": (251, 30), "sched_setparam": (142, 118), "sched_setscheduler": (144, 119),
    "sched_setaffinity": (203, 122), "sched_setattr": (314, 274),
    # ways around these rules
    "io_uring_setup": (425, 425), "bpf": (321, 280), "userfaultfd": (323, 282),
    "unshare": (272, 97), "setns": (308, 268), "truncate": (76, 45),
}
# Programs fall back from these to older calls, whose arguments a filter can read or limits bind.
_ABSENT: dict[str, Numbers] = {
    "openat2": (437, 437), "clone3": (435, 435), "memfd_create": (319, 279), "fallocate": (285, 47),
}
# These report success and do nothing, so that copying and unpacking files still work.
_IGNORED: dict[str, Numbers] = {
    "chmod": (90, None), "fchmod": (91, 52), "fchmodat": (268, 53), "fchmodat2": (452, 452),
    "chown": (92, None), "fchown": (93, 55), "lchown": (94, None), "fchownat": (260, 54),
    "utime": (132, None), "utimes": (235, None), "futimesat": (261, None),
    "setxattr": (188, 5), "lsetxattr": (189, 6), "fsetxattr": (190, 7),
    "removexattr": (197, 14), "lremovexattr": (198, 15), "fremovexattr": (199, 16),
    # LibreOffice will not start unless it seems to listen on a local socket
    "bind": (49, 200), "listen": (50, 201),
    # no process leaves the group, so one signal ends them all
    "setsid": (112, 157), "setpgid": (109, 154),
}
_SIGNALS: dict[str, Numbers] = {
    "kill": (62, 129), "tkill": (200, 130), "tgkill": (234, 131), "rt_sigqueueinfo": (129, 138),
    "rt_tgsigqueueinfo": (297, 240), "pidfd_send_signal": (424, 424),
}
_OPEN, _OPENAT, _IOCTL, _FCNTL = (2, None), (257, 56), (16, 29), (72, 25)
_UTIMENSAT = (280, 88)
_SOCKET, _SOCKETPAIR, _PRLIMIT, _CLONE = (41, 198), (53, 199), (302, 261), (56, 220)
# fmt: on

_HARMLESS_IOCTLS = (0x5401, 0x541B, 0x5421, 0x5450, 0x5451)  # TCGETS, FIONREAD, FIONBIO, FIO*CLEX
_SET_OWNER = (8, 15)  # F_SETOWN and F_SETOWN_EX aim signals at a process
_NAMESPACES_OR_PARENT = 0x7E028000  # CLONE_NEW* and CLONE_PARENT
_LOCAL = _STREAM = 1  # such a socket reaches nothing without connect or bind
_SET_SECCOMP, _FILTER_MODE = 22, 2
_LOAD, _AND, _IF_EQUAL, _IF_ABOVE, _RETURN = 0x20, 0x54, 0x15, 0x25, 0x06


def _op(code: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_true, skip_if_false, value)


def _fail(error: int) -> bytes:
    return _op(_RETURN, 0x00050000 | error)


_ALLOW = _op(_RETURN, 0x7FFF0000)
_REFUSE = _fail(errno.EACCES)
_PRETEND = _fail(0)


def _if_any(values: Iterable[int], then: bytes) -> bytes:
    """Run a block, which must return, where the loaded word has one of the values."""
    *others, last = values
    tests = [_op(_IF_EQUAL, value, len(others) - index) for index, value in enumerate(others)]
    return b"".join([*tests, _op(_IF_EQUAL, last, 0, len(then) // 8), then])


def _argument(index: int, mask: int = 0xFFFFFFFF) -> bytes:
    return _op(_LOAD, 16 + 8 * index) + _op(_AND, mask)


def _rules() -> list[tuple[Iterable[Numbers], bytes]]:
    # Before Linux 6.2, Landlock lets a file be emptied by opening it without write access.
    emptying = _if_any([os.O_TRUNC, os.O_TRUNC | os.O_ACCMODE], _REFUSE) + _ALLOW
    open_flags = os.O_TRUNC | os.O_ACCMODE
    only_stream = _argument(1, 0xF) + _if_any([_STREAM], _ALLOW) + _REFUSE
    # Ignored too, except where Path.touch() would take success to mean that the file exists.
    by_descriptor = _argument(1) + _if_any([0], _PRETEND)
    setting_times = by_descriptor + _argument(2) + _if_any([0], _REFUSE) + _PRETEND
    rules: list[tuple[Iterable[Numbers], bytes]] = [
        (_REFUSED.values(), _REFUSE),
        (_ABSENT.values(), _fail(errno.ENOSYS)),
        (_IGNORED.values(), _PRETEND),
        ([_UTIMENSAT], setting_times),
        ([_OPEN], _argument(1, open_flags) + emptying),
        ([_OPENAT], _argument(2, open_flags) + emptying),
        ([_IOCTL], _argument(1) + _if_any(_HARMLESS_IOCTLS, _ALLOW) + _fail(errno.ENOTTY)),
        ([_FCNTL], _argument(1) + _if_any(_SET_OWNER, _REFUSE) + _ALLOW),
        ([_SOCKET, _SOCKETPAIR], _argument(0) + _if_any([_LOCAL], only_stream) + _REFUSE),
        ([_PRLIMIT], _argument(0) + _if_any([0], _ALLOW) + _REFUSE),
        ([_CLONE], _argument(0, _NAMESPACES_OR_PARENT) + _if_any([0], _ALLOW) + _REFUSE),
    ]
    return rules if scopes_signals() else [*rules, (_SIGNALS.values(), _REFUSE)]


@cache
def program() -> ctypes.Array[ctypes.c_char]:
    processor = os.uname().machine
    if processor not in _PROCESSORS:
        raise OSError(f"there is no system call filter for {processor} processors")
    column, audit_code = _PROCESSORS[processor]
    code = _op(_LOAD, 4) + _op(_IF_EQUAL, audit_code, 1) + _REFUSE
    code += _op(_LOAD, 0) + _op(_IF_ABOVE, _LAST_REVIEWED, 0, 1) + _fail(errno.ENOSYS)
    for calls, action in _rules():
        if numbers := [number for each in calls if (number := each[column]) is not None]:
            code += _if_any(numbers, action)
    code += _ALLOW
    return ctypes.create_string_buffer(code, len(code))


def enforce(code: ctypes.Array[ctypes.c_char]) -> None:
    header = struct.pack("HP", len(code) // 8, ctypes.addressof(code))
    call("prctl", _SET_SECCOMP, _FILTER_MODE, header, 0, 0)
