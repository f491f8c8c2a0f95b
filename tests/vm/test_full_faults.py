"""Boots that stop at a prompt on Debian proper, and what a person at the machine is told."""

import promises
import pytest
from vm import full, guest
from vm.disk import FILE_SYSTEM_UUID
from vm.qemu import Machine, option_value
from vm.tree import Link

# A config that names a root makes it an axis, so each has to name its own.
PLAN = f"""
name = "prompts"

[[config]]
name = "healthy"
flags = "root=UUID={FILE_SYSTEM_UUID}"

[[config]]
name = "emergency"
flags = "root=UUID={FILE_SYSTEM_UUID} test.bad_mount"

[[config]]
name = "no root"
flags = "root=UUID=00000000-0000-4000-8000-000000000000"

[measure]
boots = 1
settle = "0s"

[[benchmark]]
name = "witness"
setup = "./log-in"
command = "systemd-inhibit --list --no-pager >inhibitors"
samples = 1
warmup = 0

[boot]
grace = "1s"
panic = 1
timeout = "150s"
"""

LOG_IN = """
systemd-run agetty --autologin root --local-line ttyS1 115200 dumb
until who | grep -q ttyS1; do sleep 1; done
"""

# Fails as a line of fstab would, but only in one config.
BAD_MOUNT = """\
[Unit]
ConditionKernelCommandLine=test.bad_mount
Before=local-fs.target

[Mount]
What=none
Where=/mnt
Type=nosuchfs
"""


@pytest.mark.slow
def test_a_lost_root_and_emergency_mode_both_come_home(image):
    files = guest.plan_runner(PLAN)
    files.script(f"{guest.PLAN_DIRECTORY}/log-in", LOG_IN)
    files.write(f"{full.UNITS}/mnt.mount", BAD_MOUNT)
    files.add(f"{full.UNITS}/local-fs.target.requires/mnt.mount", Link("../mnt.mount"))
    disk = full.create(image, files)
    before = promises.boot_set_up(disk)

    terminal = image.with_name("terminal.log")
    with Machine(disk, extra_args=["-serial", f"file:{option_value(terminal)}"]) as machine:
        machine.wait_for_power_off()

    promises.assert_came_home(guest.boots(machine.console.lines), disk, before)
    console = "\n".join(machine.console.lines)
    assert console.count("You are in emergency mode") == 2
    assert console.count("Gave up waiting for root file system device") == 2

    configs = promises.finished_configs(disk)
    assert {name: config["status"] for name, config in configs.items()} == {
        "healthy": "measured",
        "emergency": "failed-to-boot",
        "no root": "failed-to-boot",
    }
    assert "Emergency Mode" in configs["emergency"]["last_words"]
    assert "Failed to mount mnt.mount" in configs["emergency"]["last_words"]
    # It never reached the journal, whose previous boot is therefore some other one.
    assert configs["no root"]["last_words"] is None

    inhibitors = disk.read(f"{guest.PLAN_DIRECTORY}/inhibitors").decode().splitlines()
    (held,) = [line.split() for line in inhibitors if line.startswith("bootsift ")]
    assert "sleep:idle:handle-lid-switch" in held
    assert held[-1] == "block"

    at_login, broadcast = terminal.read_text(errors="replace").split("Broadcast message", 1)
    # Every user sees the login message, and the plan's name is private.
    assert "bootsift: run 1 is going" in at_login and "prompts" not in at_login
    # wall folds its text at the terminal's width, even inside a word.
    unfolded = "".join(broadcast.split())
    assert "rebootsthismachinein1s" in unfolded
    assert "sudobootsiftpause" in unfolded
