"""A made git history on real kernel source, with one commit that slows getppid.

A thin repository holds only the files that its commits touch, because checking out a whole
kernel is too slow under emulation. `linux.Workshop.put` lays them over the rest of the source.
"""

import os
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from . import linux
from .host import VmError, run

AUTHOR = "bootsift tests <tests@example.invalid>"

LENGTH = 300
# Commits by number. Any search that halves the history lands in the first run, and then in the second.
DO_NOT_COMPILE = range(140, 161)
PANIC = range(205, 241)
CULPRIT = 271

# Small files that nothing else depends on, so that each build is little more than a link.
LEAVES = ("lib/bcd.c", "lib/ctype.c", "lib/math/gcd.c", "lib/math/lcm.c")
SYSTEM_CALLS = "kernel/sys.c"

PANIC_MESSAGE = "the planted self-test failed"
COMPILE_ERROR = "planted_undeclared"

GETPPID = "SYSCALL_DEFINE0(getppid)\n{\n\tint pid;\n\n"
SLOW_FUNCTION = "planted_delay"
SLOW_GETPPID = f"""static noinline void {SLOW_FUNCTION}(void)
{{
\tint turn;

\tfor (turn = 0; turn < 20000; turn++)
\t\tbarrier();
}}

{GETPPID}\t{SLOW_FUNCTION}();
"""
BROKEN = f"\nint *planted_pointer = &{COMPILE_ERROR};\n"
PANICKING = f"""
#include <linux/init.h>
#include <linux/kernel.h>

static int __init planted_self_test(void)
{{
\tpanic("{PANIC_MESSAGE}");
}}
late_initcall(planted_self_test);
"""

SUBJECTS = {
    0: "Import Linux 6.1",
    DO_NOT_COMPILE.start: "lib: point at a variable that does not exist",
    DO_NOT_COMPILE.stop: "lib: fix the build",
    PANIC.start: "lib: add a self-test that panics",
    PANIC.stop: "lib: remove the self-test",
    CULPRIT: "sys: wait a while in getppid",
}


@dataclass(frozen=True)
class Commit:
    """`files` are all that differ from Debian's."""

    subject: str
    files: dict[str, str]


@dataclass(frozen=True)
class History:
    """`commits` are ids, oldest first. The first is tagged `good` and the last `bad`."""

    repository: Path
    commits: list[str]


def files_at(number: int, original: dict[str, str]) -> dict[str, str]:
    files = dict(original)
    for turn, path in enumerate(LEAVES):
        revision = (number + turn) // len(LEAVES)
        files[path] += f"\nconst int planted_revision_{turn} = {revision};\n"
    if number in DO_NOT_COMPILE:
        files[LEAVES[0]] += BROKEN
    if number in PANIC:
        files[LEAVES[0]] += PANICKING
    if number >= CULPRIT:
        files[SYSTEM_CALLS] = files[SYSTEM_CALLS].replace(GETPPID, SLOW_GETPPID)
    return files


def create(repository: Path, length: int = LENGTH) -> History:
    """Makes a thin repository, with an import and `length` commits after it."""
    return import_commits(repository, planted(range(length + 1)), {})


def create_whole(repository: Path, commits: Iterable[Commit] | None = None) -> History:
    """Makes a repository that can be built by itself. By default it has only the import and the culprit."""
    source = linux.source()
    files = {str(path.relative_to(source)): path for path in sorted(source.rglob("*")) if path.is_file()}
    return import_commits(repository, commits or planted((0, CULPRIT)), files)


def planted(numbers: Iterable[int]) -> list[Commit]:
    """These commits of the made history."""
    source = linux.source()
    original = {path: (source / path).read_text() for path in (*LEAVES, SYSTEM_CALLS)}
    if GETPPID not in original[SYSTEM_CALLS]:
        raise VmError(f"getppid has changed in {source / SYSTEM_CALLS}; update GETPPID in {__file__}")
    return [
        Commit(SUBJECTS.get(number, f"lib: count to {number}"), files_at(number, original))
        for number in numbers
    ]


def appending(*additions: tuple[str, str]) -> list[Commit]:
    """An import, and then for each path and line a commit that adds the line to that file."""
    commits = [Commit(SUBJECTS[0], {})]
    for path, line in additions:
        files = commits[-1].files
        text = files.get(path) or (linux.source() / path).read_text()
        commits.append(Commit(f"Add a line to {path}", {**files, path: f"{text}{line}\n"}))
    return commits


def import_commits(repository: Path, history: Iterable[Commit], others: Mapping[str, Path]) -> History:
    stream = []
    before: dict[str, str] = {}
    for number, made in enumerate(history):
        stream.append(f"commit refs/heads/main\ncommitter {AUTHOR} {1700000000 + number} +0000\n".encode())
        stream.append(data(made.subject.encode()))
        if number == 0:
            for name, path in others.items():
                stream.append(change(name, path.read_bytes(), os.access(path, os.X_OK)))
        stream += [
            change(name, text.encode()) for name, text in made.files.items() if before.get(name) != text
        ]
        before = made.files

    run("git", "init", "--quiet", "--bare", "--initial-branch=main", "--template=", repository)
    fast_import = ["git", "-c", "pack.compression=0", "fast-import", "--quiet"]
    subprocess.run(fast_import, input=b"".join(stream), cwd=repository, check=True)
    commits = run("git", "rev-list", "--reverse", "main", cwd=repository).stdout.split()
    for tag, commit in (("good", commits[0]), ("bad", commits[-1])):
        run("git", "update-ref", f"refs/tags/{tag}", commit, cwd=repository)
    return History(repository, commits)


def change(path: str, content: bytes, executable: bool = False) -> bytes:
    return f"M {755 if executable else 644} inline {path}\n".encode() + data(content)


def data(content: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(content), content)
