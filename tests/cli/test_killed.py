"""The real binary is killed at each call that makes a change last, while it arms and while it disarms."""

import itertools
import json
import signal

import pytest
from faults import injected
from machine import Machine, benchmark, snapshot

PLAN = '[matrix]\nflags = ["pti=on"]\n' + benchmark()
# SQLite calls fdatasync for each commit.
CALLS = pytest.mark.parametrize("calls", ["/^rename", "fsync", "fdatasync"])


def killed_machines(directory, calls, arguments_for):
    """A fresh machine for each of these calls, in which bootsift died just there, and its /boot before."""
    for number in itertools.count(1):
        machine = Machine(directory / str(number), method="grub")
        machine.write("boot/grub/custom.cfg", "set owners=1\n")
        before = snapshot(machine.root / "boot")
        arguments = arguments_for(machine)
        killer = injected(machine, calls, f"signal=KILL:when={number}")
        status = machine.run(*arguments, status=None, **killer).returncode
        if status == 0:
            assert number > 1, "nothing was killed"
            return
        assert status == -signal.SIGKILL
        yield machine, before


def assert_sound_after_power_cycle(machine, before, states):
    machine.step()
    while machine.reboot_requests():
        assert len(machine.history) < 4
        machine.step()
    assert machine.at_home() and snapshot(machine.root / "boot") == before
    shown = machine.run("report", "--format", "json", status=None)
    if shown.returncode != 0:
        assert "no runs yet" in shown.stderr and None in states and machine.history == [machine.home]
        return
    report = json.loads(shown.stdout)
    [config] = report["configs"]
    assert report["state"] in states and not config["failures"]
    expected = ("measured", 1, True) if report["state"] == "done" else ("skipped", 0, None)
    assert (config["status"], config["boots"], config["pti"]) == expected


def starting(machine):
    return "start", machine.plan(PLAN), "--yes"


def aborting(machine):
    machine.start(PLAN)
    return ["abort"]


@CALLS
def test_killed_while_arming(tmp_path, calls):
    for machine, before in killed_machines(tmp_path, calls, starting):
        assert_sound_after_power_cycle(machine, before, {None, "done"})


@CALLS
def test_killed_while_disarming(tmp_path, calls):
    for machine, before in killed_machines(tmp_path, calls, aborting):
        assert_sound_after_power_cycle(machine, before, {"aborted", "done"})


def test_abort_leaves_nothing_of_a_killed_write(tmp_path):
    for machine, before in killed_machines(tmp_path, "/^rename", starting):
        machine.run("abort")
        assert snapshot(machine.root / "boot") == before
