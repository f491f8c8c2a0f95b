"""Ways to make the real binary meet a fault without a real reboot."""

import os
import shlex
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from machine import BOOTSIFT

STATE = "var/lib/bootsift"
# LeakSanitizer needs ptrace for itself.
STRACE = ["strace", "-E", "LSAN_OPTIONS=detect_leaks=0"]
OWN_MOUNTS = ["unshare", "--user", "--map-root-user", "--mount"]
can_mount = pytest.mark.skipif(
    subprocess.run([*OWN_MOUNTS, "true"], capture_output=True).returncode != 0, reason="no user namespaces"
)


def wrapped(machine, *prefix):
    """Options for `Machine.run` that run bootsift under another program."""
    script = machine.work.parent / "wrapper"
    script.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, [*prefix, BOOTSIFT]))} "$@"\n')
    script.chmod(0o755)
    return {"binary": script}


def injected(machine, calls, fault, *paths):
    """strace makes these system calls of bootsift itself fail: all, or those on the machine's `paths`."""
    only = [word for path in paths for word in ("-P", machine.root / path)]
    trace = ["-o", os.devnull, "-e", f"trace={calls}", "-e", f"inject={calls}:{fault}"]
    return wrapped(machine, *STRACE, *trace, *only)


def with_memory_limit(machine, size):
    """A build with AddressSanitizer cannot start under one, and runs without."""
    return {} if b"__asan_init" in BOOTSIFT.read_bytes() else wrapped(machine, "prlimit", f"--data={size}")


def no_space(machine, *paths):
    return injected(machine, "write,pwrite64", "error=ENOSPC", *paths)


@contextmanager
def read_only(machine, directory):
    """Gives the options for a bootsift that cannot write under a directory, even if it is root."""
    top = machine.root / directory
    modes = {path: path.stat().st_mode for path in [top, *top.rglob("*")]}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    try:
        drop = ["--bounding-set=-dac_override", "--inh-caps=-dac_override"]
        yield wrapped(machine, "setpriv", *drop) if os.geteuid() == 0 else {}
    finally:
        for path, mode in modes.items():
            path.chmod(mode)


def open_to_all(machine):
    """The files in the state that any user could read, if they knew the name."""
    top = machine.root / STATE

    def is_reachable(path):
        return all(parent.stat().st_mode & 0o001 for parent in path.parents if parent.is_relative_to(top))

    files = (path for path in top.rglob("*") if path.is_file() and path.stat().st_mode & 0o004)
    return sorted(str(path.relative_to(top)) for path in files if is_reachable(path))


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def measured_boots(report):
    return [config["boots"] for config in report["configs"]]


def assert_ends_well(machine):
    """Plays out the fixture's usual plan: one boot of each of two configs, each with its own score."""
    report = machine.run_to_end()
    assert report["state"] == "done" and machine.at_home()
    assert measured_boots(report) == [1, 1]
    [comparison] = report["comparisons"]
    assert [round(comparison[side]) for side in ("baseline_value", "value")] == [1000, 900]
    return report
