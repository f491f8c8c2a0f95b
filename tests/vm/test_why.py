"""What each mitigation costs, a profile, and a warning in the log, through real reboots."""

import promises
import pytest
from vm import guest, small
from vm.qemu import Machine

pytestmark = pytest.mark.slow

QUICK = """
samples = 1
warmup = 0
settle = "0s"

[boot]
grace = "0s"
panic = 1
"""

MITIGATIONS = """
matrix = { mitigations = "each" }
benchmark = [{ use = "syscall", params = { seconds = 0.3 } }]

[measure]
boots = 4
"""

WARNING = "WARNING: CPU: 0 PID: 1 at mm/planted.c:1 planted+0x1/0x2"
CLUES = f"""
matrix.sysctl.vm.swappiness = [60, 1]
benchmark = [{{ use = "fork" }}, {{ use = "boot-time" }}, {{ use = "kernel-log" }}]
hooks.before_benchmark = "[ $(cat /proc/sys/vm/swappiness) != 1 ] || echo '{WARNING}' >/dev/kmsg"

[measure]
boots = 1
"""


def run(image, files):
    disk = small.create(image, files)
    before = promises.boot_set_up(disk)
    with Machine(disk) as machine:
        machine.wait_for_power_off(timeout=3600)
    promises.assert_came_home(guest.boots(machine.console.lines), disk, before)
    text = disk.read(f"{guest.RUNS}/1/report.txt").decode()
    print(text)
    return disk, guest.saved_report(disk), " ".join(text.split())


def test_pti_is_the_dearest_mitigation_for_a_system_call(image):
    files = guest.plan_runner(MITIGATIONS + QUICK)
    files.update(guest.perf())
    _, report, _ = run(image, files)

    [costs] = report["mitigations"]
    dearest, *others = costs["ranking"]
    assert (dearest["name"], dearest["shown"], dearest["exposed"]) == (
        "pti",
        True,
        {"meltdown": "Vulnerable"},
    )
    assert len(others) >= 2 and {config["status"] for config in report["configs"]} == {"measured"}
    assert report["profiles"]
    for profile in report["profiles"]:
        assert (profile["problem"], profile["event"]) == (None, "cpu-clock")
    first = report["profiles"][0]["functions"][0]
    assert first["after"] < first["before"]


def test_a_planted_warning_tops_the_report(image):
    disk, report, text = run(image, guest.plan_runner(CLUES + QUICK))

    assert text.startswith(f"In the kernel's log under vm.swappiness=1: {WARNING}")
    for config, warnings in zip(report["configs"], (0, 3), strict=True):
        values = {samples["metric"]: samples["value"] for samples in config["samples"]}
        assert values["count"] == pytest.approx(warnings)
        assert 0 < values["kernel"] < values["total"] == pytest.approx(values["kernel"] + values["userspace"])
        [tally] = config["counters"]
        assert (
            tally["counts"]["context-switches"] >= values["rate"] * 0.2 and tally["counts"]["page-faults"] > 0
        )
    assert b"Linux version" in disk.read(f"{guest.RUNS}/1/output/boot-1/kernel.log")
