"""The script that runs a plan inside a guest, and the evidence that it leaves."""

import hashlib
import json
import re
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .disk import Disk
from .host import bootsift_binary, tool
from .tree import GUEST_FILES, Tree

# Both kinds of machine run this with `start` in every boot, before bootsift's own service.
BOOT_SCRIPT = "/usr/local/sbin/guest"
PLAN_DIRECTORY = "/root/plan"
# Optional scripts that it runs in the plan's directory: in the first boot, and before it goes off.
BEFORE_START = f"{PLAN_DIRECTORY}/before-start"
AFTER_RUN = f"{PLAN_DIRECTORY}/after-run"
BOOT_LOG = "/var/log/guest-boots"
RUNS = "/var/lib/bootsift/runs"

# The crypto self-tests are slow under emulation, and the timer check panics on a stalled host.
EMULATION_FLAGS = "cryptomgr.notests no_timer_check"

BOOT_LINE = re.compile(r"guest: boot release=(\S+) pti=(yes|no) cmdline=(.*)")


@dataclass(frozen=True)
class Boot:
    """One boot as the guest saw it, without asking bootsift."""

    release: str
    pti: bool
    cmdline: str

    @property
    def words(self) -> list[str]:
        return self.cmdline.split()

    @property
    def marker(self) -> str | None:
        return next((word for word in self.words if word.startswith("bootsift.trial=")), None)


def plan_runner(plan: str) -> Tree:
    """Files with which a guest starts this plan in its first boot, and goes off when it is over."""
    tree = Tree()
    tree.program("/usr/local/bin/bootsift", bootsift_binary())
    tree.write(f"{PLAN_DIRECTORY}/plan.toml", plan)
    tree.copy(BOOT_SCRIPT, GUEST_FILES / "guest")
    return tree


def perf() -> Tree:
    """The host's perf, with which a guest's run ends in profiles."""
    tree = Tree()
    tree.program("/usr/bin/perf", Path(tool("perf")))
    return tree


def boots(lines: Iterable[str]) -> list[Boot]:
    """The boots told of by a console, or by the lines of BOOT_LOG."""
    matches = filter(None, map(BOOT_LINE.search, lines))
    return [Boot(match[1], match[2] == "yes", match[3]) for match in matches]


def saved_report(disk: Disk, run: int = 1) -> Any:
    return json.loads(disk.read(f"{RUNS}/{run}/report.json"))


def snapshot(disk: Disk, directory: str) -> dict[str, str]:
    """What each path below a directory holds. For a grubenv, that is its variables."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = disk.copy_out(directory, Path(scratch))
        return {f"{directory}/{path.relative_to(copy)}": describe(path) for path in copy.rglob("*")}


def describe(path: Path) -> str:
    if path.is_symlink():
        return f"link to {path.readlink()}"
    if path.is_dir():
        return "directory"
    if path.name == "grubenv":
        lines = path.read_text(errors="replace").splitlines()
        return f"variables {sorted(line for line in lines if not line.startswith('#'))}"
    return f"mode {path.stat().st_mode:o}, sha256 {hashlib.sha256(path.read_bytes()).hexdigest()}"


def differences(before: dict[str, str], after: dict[str, str]) -> list[str]:
    return [
        f"{path}: was {before.get(path, 'absent')}; is {after.get(path, 'absent')}"
        for path in sorted(before.keys() | after.keys())
        if before.get(path) != after.get(path)
    ]
