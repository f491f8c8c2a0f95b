"""A sysctl that the boot overrides, a refused reboot and a lost state, through real reboots."""

import promises
from vm import guest, small
from vm.qemu import Machine

QUICK = """
[measure]
boots = 1
samples = 1
warmup = 0
settle = "0s"

[[benchmark]]
name = "witness"
command = "cat /proc/sys/vm/swappiness /proc/sys/vm/vfs_cache_pressure | xargs | tee -a witness.log"
metric = [{ name = "swappiness", regex = '^([0-9]+)', better = "lower" }]

[boot]
grace = "0s"
panic = 1
"""

SYSCTLS = '[matrix]\nflags = ["sysctl.vm.vfs_cache_pressure=77", "sysctl.vm.swappiness=1"]\n' + QUICK

# It comes before BusyBox's on the PATH, and refuses twice in every trial, as an inhibitor would.
STUBBORN_REBOOT = """
if grep -q bootsift.trial /proc/cmdline && [ "$(cat /run/refusals 2>/dev/null | wc -l)" -lt 2 ]; then
    echo >>/run/refusals
    echo "Operation inhibited" >&2
    exit 1
fi
exec /sbin/reboot "$@"
"""


def run_to_power_off(disk):
    before = promises.boot_set_up(disk)
    with Machine(disk) as machine:
        machine.wait_for_power_off()
    boots = guest.boots(machine.console.lines)
    promises.assert_came_home(boots, disk, before)
    return boots, machine.console.lines


def test_an_overridden_sysctl_is_not_measured_and_a_refused_reboot_is_asked_again(image):
    files = guest.plan_runner(SYSCTLS)
    files.write("/etc/sysctl.d/tuning.conf", "vm.swappiness = 30\n")
    files.script("/etc/rc2.d/S10sysctl", "sysctl -p /etc/sysctl.d/tuning.conf")
    files.script("/usr/local/sbin/reboot", STUBBORN_REBOOT)
    disk = small.create(image, files)
    boots, console = run_to_power_off(disk)

    assert len(boots) == 4
    kept, overridden = promises.finished_configs(disk).values()
    assert (kept["status"], overridden["status"]) == ("measured", "mismatch")
    assert "swappiness" in overridden["problem"] and "30" in overridden["problem"]
    assert disk.read(f"{guest.PLAN_DIRECTORY}/witness.log") == b"30 77\n"
    assert sum("Operation inhibited. Asking again" in line for line in console) == 4


def test_a_trial_whose_state_is_gone_comes_home(image):
    files = guest.plan_runner('[matrix]\nflags = ["pti=off", "pti=on"]\n' + QUICK)
    files.script("/etc/rc2.d/S10lose", "! grep -q bootsift.trial /proc/cmdline || rm -r /var/lib/bootsift")
    # The boot service tidies up by itself, and must have the time to.
    files.script(guest.AFTER_RUN, "while [ -e /etc/init.d/bootsift ]; do sleep 1; done")
    boots, _ = run_to_power_off(small.create(image, files))
    assert [boot.marker is not None for boot in boots] == [False, True, False]
