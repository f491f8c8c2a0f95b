"""The i386 build through real GRUB reboots, on Debian's 32-bit PAE kernel."""

import promises
import pytest
from vm import foreign, foreign_machine, guest
from vm.qemu import Machine

# With three boots a side, a loaded host can hide even a tenfold effect.
ROUNDS = 4

PLAN = f"""
[matrix]
flags = ["pti=off", "pti=on"]

[measure]
boots = {ROUNDS}
samples = 1
warmup = 0
settle = "0s"

[[benchmark]]
use = "syscall"
params = {{ seconds = 0.2 }}

[boot]
grace = "0s"
panic = 1
"""


@pytest.mark.slow
def test_pti_is_measured_on_a_32_bit_kernel_and_the_machine_comes_home(image):
    release = foreign.stock_kernel("i386").release
    disk = foreign_machine.i686(image, guest.plan_runner(PLAN))
    before = promises.boot_set_up(disk)

    with Machine(disk) as machine:
        machine.wait_for_power_off()

    home, *trials, last = guest.boots(machine.console.lines)
    assert (home.release, home.marker) == (release, None) and release.endswith("-686-pae")
    assert last == home
    assert guest.differences(before, promises.boot_set_up(disk)) == []
    disk.check()

    seen = sorted((trial.pti, [word for word in trial.words if word.startswith("pti=")]) for trial in trials)
    assert seen == [(False, ["pti=off"])] * ROUNDS + [(True, ["pti=on"])] * ROUNDS
    configs = promises.finished_configs(disk).values()
    assert {(c["kernel"], c["architecture"], c["status"], c["boots"]) for c in configs} == {
        (release, "i686", "measured", ROUNDS)
    }
    assert [(c["flags"], c["pti"]) for c in configs] == [("pti=off", False), ("pti=on", True)]
    assert promises.pti_comparison(guest.saved_report(disk), "syscall", release)["verdict"] == "worse"
