"""The safety flags harm no healthy trial, and `check` promises only what the machine would survive."""

import json
import re

import pytest
from machine import HOME_LINE, Machine, benchmark

LOCKUPS = {"soft lock-up", "hard lock-up"}
CRASHES = {"a panic", "an oops"} | LOCKUPS
FAILURES = CRASHES | {"root file system", "emergency mode", "total freeze"}
WATCHDOG = "sys/class/watchdog/watchdog"
SOFTDOG = {f"{WATCHDOG}0/identity": "Software Watchdog\n"}


def equipped(tmp_path, words="", files=None):
    """A machine that survives all of FAILURES, but for these words on its home line and these files."""
    machine = Machine(tmp_path, home_line=f"{HOME_LINE} {words}")
    for name, text in ({"run/systemd/system/unit": "", "dev/watchdog": ""} | (files or {})).items():
        machine.write(name, text)
    return machine


def against(flags):
    return f"[matrix]\nflags = {json.dumps(['', flags])}\n{benchmark()}"


def needs_a_person(machine, body=None, **boot):
    shown = machine.run("check", machine.plan(body, boot=boot)).stdout
    survived, _, rest = " ".join(shown.split()).partition("Survives")[2].partition("Needs a person")
    assert all((failure in survived) != (failure in rest) for failure in FAILURES), shown
    return {failure for failure in FAILURES if failure in rest}


@pytest.mark.parametrize(
    "words, lost",
    [
        ("panic=0 softlockup_panic=0 sysctl.kernel.panic=0 sysctl/kernel/panic_on_oops=0", set()),
        ("nowatchdog", LOCKUPS),
        ("watchdog_thresh=0", LOCKUPS),
        ("sysctl.kernel.watchdog=0", LOCKUPS),
        ("nohz_full=1-3", LOCKUPS),
        ("nosoftlockup", {"soft lock-up"}),
        ("nmi_watchdog=0", {"hard lock-up"}),
        ("-- nowatchdog", set()),
    ],
)
def test_the_home_line_can_take_a_promise_away(tmp_path, words, lost):
    assert needs_a_person(equipped(tmp_path, words)) == lost


@pytest.mark.parametrize(
    "files, lost",
    [
        ({"etc/sysctl.conf": "kernel.panic = 0\n"}, CRASHES),
        ({"etc/sysctl.d/a.conf": "-kernel/panic_on_oops=0\n# kernel.panic=0\n"}, {"an oops"}),
        ({"usr/lib/sysctl.d/a.conf": "kernel.watchdog=0\n"}, LOCKUPS),
        ({"etc/sysctl.d/a.conf": "kernel.*lockup_panic=0\nkernel.softlockup_panic=1\n"}, {"hard lock-up"}),
        ({"usr/lib/sysctl.d/a.conf": "kernel.panic=0\n", "etc/sysctl.d/a.conf": ""}, set()),
        ({"etc/sysctl.d/a.conf": "kernel.panic=0\n", "usr/lib/sysctl.d/b.conf": "kernel.panic=5\n"}, set()),
        ({"etc/sysctl.d/a.conf.old": "kernel.panic=0\n"}, set()),
        ({"proc/sys/kernel/nmi_watchdog": "0\n"}, {"hard lock-up"}),
        ({"proc/sys/kernel/ostype": "Linux\n", "proc/sys/kernel/nmi_watchdog": "1\n"}, {"soft lock-up"}),
        ({"etc/mkinitcpio.conf": ""}, {"root file system"}),
        (SOFTDOG, {"total freeze"}),
        ({"proc/modules": "softdog 16384 0 - Live 0x0\n"}, {"total freeze"}),
        ({"sys/module/softdog/refcnt": "0\n", f"{WATCHDOG}0/identity": "iTCO_wdt\n"}, set()),
    ],
)
def test_the_machines_files_can_take_a_promise_away(tmp_path, files, lost):
    assert needs_a_person(equipped(tmp_path, files=files)) == lost


def test_the_plan_can_take_a_promise_away(tmp_path):
    machine = equipped(tmp_path, files={"etc/dracut.conf": ""})
    assert needs_a_person(machine) == set()
    assert needs_a_person(machine, against("nowatchdog")) == LOCKUPS
    assert needs_a_person(machine, service="none") == {"emergency mode"}
    assert needs_a_person(machine, safety_flags="panic=5") == LOCKUPS | {"an oops", "root file system"}


def test_a_word_that_no_trial_inherits_takes_no_promise_away(tmp_path):
    machine = equipped(tmp_path, "nmi_watchdog=0", {"proc/sys/kernel/nmi_watchdog": "0\n"})
    assert needs_a_person(machine, against("nmi_watchdog=1")) == set()


def test_a_task_that_waits_for_a_slow_disk_is_left_to_wait(machine):
    machine.start()
    assert "oops=panic" in machine.armed()[1] and "hung_task" not in machine.armed()[1]


@pytest.mark.parametrize(
    "files, boot, flags, is_given",
    [
        ({}, {}, "nosmt", True),
        ({}, {"watchdog": False}, "nosmt", False),
        ({}, {}, "iTCO_wdt.nowayout=1", False),
        ({f"{WATCHDOG}0/nowayout": "1\n"}, {}, "nosmt", False),
        ({f"{WATCHDOG}1/identity": "iTCO_wdt\n"}, {}, "nosmt", False),
        (SOFTDOG, {}, "nosmt", False),
    ],
)
def test_the_kernel_stops_feeding_only_a_watchdog_that_bootsift_feeds(tmp_path, files, boot, flags, is_given):
    machine = equipped(tmp_path, files=files)
    machine.start(against(flags), boot=boot)
    assert ("watchdog.open_timeout=600" in machine.armed()[1]) == is_given


def test_without_a_watchdog_device_the_kernel_keeps_feeding(machine):
    machine.start()
    assert "open_timeout" not in machine.armed()[1]


def test_softdog_does_not_feed_the_watchdog_that_grub_starts(grub_machine):
    for name, text in ({"dev/watchdog": ""} | SOFTDOG).items():
        grub_machine.write(name, text)
    plan = grub_machine.plan(boot={"watchdog_start": "outb 0x443 0x0e"})
    assert "nothing would feed" in grub_machine.run("check", plan, status=1).stderr


def test_the_guard_needs_nothing_that_an_old_systemd_lacks(tmp_path):
    machine = equipped(tmp_path)
    machine.start()
    service = (machine.root / "etc/systemd/system/bootsift-guard.service").read_text().split("[Service]")[1]
    [command] = re.findall("^ExecStart=(.*)", service, re.MULTILINE)
    assert command.startswith("/") and command.endswith("exit 1'")
    assert "\nFailureAction=reboot-force\n" in service
