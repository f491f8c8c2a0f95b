"""A kernel x flag matrix through real GRUB reboots, on the small machine."""

from collections import defaultdict
from statistics import geometric_mean, median

import promises
import pytest
from vm import guest, small
from vm.qemu import Machine

# With three boots a side, a loaded host can hide even a tenfold effect.
ROUNDS = 4

PLAN = f"""
name = "pti"

[matrix]
kernels = ["6.1.*", "6.12.*"]
flags = ["pti=off", "pti=on"]

[measure]
boots = {ROUNDS}
samples = 1
warmup = 0
settle = "0s"

[[benchmark]]
use = "syscall"
params = {{ seconds = 0.2 }}

[[benchmark]]
name = "witness"
command = "./witness"
metric = [{{ name = "time", regex = 'took ([0-9]+)', unit = "cs", better = "lower" }}]

[boot]
grace = "0s"
panic = 1
"""

# Times system calls by itself, and keeps its own record of what it ran under.
WITNESS = r"""
now() { cut -d' ' -f1 /proc/uptime | tr -d .; }
start=$(now)
dd if=/dev/zero of=/dev/null bs=1 count=25000 2>/dev/null
took=$(($(now) - start))
echo "$(uname -r) $(grep -c '^flags.*\<pti\>' /proc/cpuinfo) $took" >>witness.log
echo "took $took"
"""


def test_pti_costs_on_both_kernels_and_the_machine_comes_home(image):
    files = guest.plan_runner(PLAN)
    files.script(f"{guest.PLAN_DIRECTORY}/witness", WITNESS)
    disk = small.create(image, files)
    before = promises.boot_set_up(disk)

    with Machine(disk) as machine:
        machine.wait_for_power_off()

    boots = guest.boots(machine.console.lines)
    assert guest.boots(disk.read(guest.BOOT_LOG).decode().splitlines()) == boots
    promises.assert_booted_pti_matrix(boots, ROUNDS)
    promises.assert_came_home(boots, disk, before)
    promises.assert_reported_pti_matrix(disk, ROUNDS)

    log = disk.read(f"{guest.PLAN_DIRECTORY}/witness.log").decode()
    witnessed = [(r, pti == "1", int(took)) for r, pti, took in map(str.split, log.splitlines())]
    assert [seen[:2] for seen in witnessed] == [(b.release, b.pti) for b in boots[1:-1]]

    times = defaultdict(list)
    for release, pti, took in witnessed:
        times[release, pti].append(took)
    report = guest.saved_report(disk)
    for release in promises.releases():
        off, on = times[release, False], times[release, True]
        assert median(on) > 2 * median(off)
        reported = promises.pti_comparison(report, "witness", release)
        assert reported["baseline_value"] == pytest.approx(geometric_mean(off), rel=1e-3)
        assert reported["value"] == pytest.approx(geometric_mean(on), rel=1e-3)
