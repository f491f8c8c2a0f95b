"""Each loader and method through real reboots. Every run must end at home, with nothing changed."""

import promises
import pytest
from loader_proof import OLD, plan, power_on, prove, read
from vm import full, guest, layouts, uefi
from vm.tree import Tree

pytestmark = pytest.mark.slow


def test_grub_under_uefi(image):
    run = prove(image, layouts.uefi_grub, "grub", efi=True)

    assert run.grub_entries.count("bootsift trial") == 4
    assert not any(file.startswith(uefi.ESP) for files in run.files for file in files)


def test_a_btrfs_boot_keeps_the_one_shot_on_the_esp(image):
    run = prove(image, layouts.uefi_grub_on_btrfs, "grub", efi=True)

    assert "/boot/grub/grubenv" in read(run.disk, "before")
    assert run.grub_entries.count("bootsift trial") == 4
    assert all(f"{uefi.ESP}/EFI/bootsift" in run.files[trial] for trial in run.trials)


@pytest.mark.parametrize(
    "layout, suffix",
    [(layouts.systemd_boot, "conf"), (layouts.unified_images, "efi")],
    ids=["entries", "uki"],
)
def test_systemd_boot(image, layout, suffix):
    run = prove(image, layout, "systemd-boot", efi=True)

    home = f"{layouts.MACHINE_ID}-{promises.releases()[0]}.{suffix}"
    assert run.selected == ["-bootsift.conf" if boot.marker else home for boot in run.boots]
    # After each panic the trial's entry was still there, and loader.conf names no default.
    entry = f"{uefi.ESP}/loader/entries/-bootsift.conf"
    assert sum(selected == home and entry in files for selected, files in zip(run.selected, run.files)) >= 2


def test_kexec(image):
    run = prove(image, layouts.bios_grub, "kexec", method="kexec", extra=layouts.kexec_tool())

    home = f"GNU/Linux, with Linux {promises.releases()[0]}"
    assert run.grub_entries == [home] * (len(run.boots) - len(run.trials))
    assert ["BOOT_IMAGE=" in boot.cmdline for boot in run.boots] == [not boot.marker for boot in run.boots]
    assert any("kexec" in warning for warning in guest.saved_report(run.disk)["warnings"])


def test_kexec_under_systemd(image):
    files = guest.plan_runner(plan([OLD], 'method = "kexec"'))
    files.update(layouts.kexec_tool())
    disk = full.create(image, files)
    before = promises.boot_set_up(disk)

    lines = power_on(disk)

    _, trial, _ = boots = guest.boots(lines)
    promises.assert_came_home(boots, disk, before)
    assert (trial.release, trial.pti) == (promises.releases()[1], False)
    assert sum("Booting `" in line for line in lines) == 2
    assert ["BOOT_IMAGE=" in boot.cmdline for boot in boots] == [True, False, True]
    assert promises.finished_configs(disk)["old"]["status"] == "measured"


def test_grub_default(image):
    run = prove(image, layouts.bios_grub, "grub-default", method="grub-default", panics=False)

    assert len(run.grub_entries) == len(run.boots) == 4
    # With the default moved, a reboot after a panic would be a loop.
    assert not any(word.startswith("panic=") for boot in run.boots for word in boot.words)


def test_bls_files_under_debians_grub(image):
    run = prove(image, layouts.bls, "bls")

    assert "can't find command `blscfg'" in run.console
    assert run.grub_entries.count("bootsift trial") == 4
    assert all(layouts.TUNED_PARAMS in boot.words for boot in run.boots)


def test_adopt_and_undo_with_debians_update_grub(image):
    files = guest.plan_runner(plan([OLD]))
    disk = full.create(image, files)
    before = promises.boot_set_up(disk)

    def boots_that_end_with(command):
        chore = Tree()
        chore.script(guest.AFTER_RUN, f'{command}; echo "guest: chore exited with $?"')
        disk.copy_in(chore)
        lines = power_on(disk)
        assert any(line.endswith("guest: chore exited with 0") for line in lines), "\n".join(lines[-40:])
        return guest.boots(lines)

    home, trial, back = boots_that_end_with("bootsift adopt old --yes")
    assert (home.pti, trial.pti, back) == (True, False, home)
    assert b"pti=off" in disk.read("/etc/default/grub")

    (adopted,) = boots_that_end_with("bootsift adopt --undo --yes")
    assert (adopted.release, adopted.pti) == (promises.releases()[1], False)
    # The first word is GRUB's BOOT_IMAGE. Neither the marker nor the safety flags may stay.
    assert sorted(adopted.words[1:]) == sorted([*home.words[1:], "pti=off"])

    (undone,) = boots_that_end_with("true")
    assert {"/etc/default/grub", "/boot/grub/grub.cfg"} <= before.keys()
    promises.assert_came_home([home, undone], disk, before)
