"""Faults that users of other reboot tools have reported, where no other test file covers them."""

import re
import shutil
from pathlib import Path

import pytest
from faults import assert_ends_well
from machine import HOME_LINE, KERNELS, PTI_MATRIX, Machine, benchmark, snapshot

DUAL_BOOT = Path(__file__).parents[3] / "shared/samples/boot/ubuntu-2025-osprober/grub.cfg"


def only(release):
    return f'[matrix]\nkernels = ["{release}"]\n' + benchmark()


@pytest.mark.parametrize(
    "mount, reason",
    [
        ("/dev/sda1 / btrfs rw", "btrfs"),
        ("/dev/mapper/vg-boot /boot ext4 rw", "LVM"),
        ("/dev/md0 /boot ext4 rw", "mdraid"),
        ("/dev/sda1 /boot ext4 ro,relatime", "read-only"),
    ],
)
def test_a_grubenv_that_cannot_be_cleared_is_refused(grub_machine, mount, reason):
    grub_machine.write("proc/mounts", f"{mount} 0 0\n")
    assert reason in grub_machine.run("check", grub_machine.plan(), status=1).stderr
    grub_machine.write("proc/mounts", f"{mount} 0 0\n/dev/sda2 /boot ext4 rw 0 0\n")
    grub_machine.run("check", grub_machine.plan())


def test_a_trial_is_never_saved_as_the_default(grub_machine):
    menu = grub_machine.root / "boot/grub/grub.cfg"
    saving = menu.read_text().replace("  insmod", "  savedefault\n  insmod")
    menu.write_text(saving.replace("default=0", 'default="${saved_entry}"'))
    before = grub_machine.grub_variables()
    grub_machine.start()
    assert "save" not in (grub_machine.root / "boot/grub/bootsift.cfg").read_text()
    assert_ends_well(grub_machine)
    assert grub_machine.grub_variables() == before


@pytest.mark.skipif(not DUAL_BOOT.exists(), reason="needs ../shared/samples")
def test_a_dual_boot_machine_boots_this_installations_kernel(tmp_path):
    ours, theirs = "c31d4f16-11ff-4744-b1ab-cfeec52e9fc4", "a21d9781"
    kernels = ["6.11.0-21-generic", "6.14.0-rc7-00005-g3aef23037298"]
    machine = Machine(tmp_path, method="grub", kernels=kernels, home_line=f"root=UUID={ours} ro")
    shutil.copy(DUAL_BOOT, machine.root / "boot/grub")
    machine.run("check", machine.plan(only("6.8.0-52-generic")), status=2)
    machine.start(only(kernels[0]))
    entry = (machine.root / "boot/grub/bootsift.cfg").read_text()
    assert re.search(f"search .*{ours}", entry) and theirs not in entry
    assert machine.armed()[0] == kernels[0]


def test_a_kernel_that_is_third_in_a_submenu_gets_an_entry_of_its_own(grub_machine):
    menu = grub_machine.root / "boot/grub/grub.cfg"
    nested = menu.read_text().replace("menuentry", "submenu 'Advanced options' {\nmenuentry", 1)
    menu.write_text(nested.replace("source", "}\nsource"))
    assert grub_machine.finish(only(KERNELS[0]))["configs"][0]["status"] == "measured"
    assert [release for release, _ in grub_machine.history] == [KERNELS[0], KERNELS[-1]]


def test_arming_that_silently_does_nothing_is_caught_before_the_reboot(machine):
    plan = machine.plan(boot={"arm": "true"})
    assert "nothing is armed" in machine.run("start", plan, "--yes", status=1).stderr
    assert not machine.reboot_requests()


def test_a_newer_kernel_that_panics_never_becomes_the_default(grub_machine):
    machine = grub_machine
    (machine.work / "bzImage").write_text("kernel 99.0.0")
    before = snapshot(machine.root / "boot")
    machine.start(only("./bzImage"))
    assert len(list(machine.root.glob("boot/vmlinuz*"))) == len(KERNELS)
    assert machine.run_to_failure("dies")["configs"][0]["status"] == "failed-to-boot"
    assert machine.history == [machine.home] * 2 and snapshot(machine.root / "boot") == before


def test_removing_one_console_keeps_the_other(tmp_path):
    machine = Machine(tmp_path, home_line=f"{HOME_LINE} console=tty1 console=ttyS1,115200n")
    machine.start(PTI_MATRIX + 'remove = ["console=ttyS1,115200n"]\n' + benchmark())
    assert re.findall(r"console=\S+", machine.armed()[1]) == ["console=tty1"]


def test_a_dollar_in_memmap_arrives_intact(any_machine):
    report = any_machine.finish('[matrix]\nflags = ["memmap=4G$8G"]\n' + benchmark())
    assert report["configs"][0]["status"] == "measured"
    assert "memmap=4G$8G" in any_machine.history[0][1].split()


def test_an_initrd_that_is_missing_or_too_big_for_boot_is_refused(grub_machine):
    plan = grub_machine.plan('[[config]]\nkernel = "6.1.0"\ninitrd = "huge"\n' + benchmark())
    assert "huge is missing" in grub_machine.run("check", plan, status=1).stderr
    huge = grub_machine.work / "huge"
    with huge.open("wb") as sparse:
        sparse.truncate(2 * shutil.disk_usage(grub_machine.root).free)
    try:
        assert "MiB free" in grub_machine.run("check", plan, status=1).stderr
    finally:
        huge.unlink()
