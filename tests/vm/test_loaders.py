"""Each loader and method through real reboots. Every run must end at home, with nothing changed."""

import re
from dataclasses import dataclass

import promises
import pytest
from vm import full, guest, layouts, uefi
from vm.disk import Disk
from vm.qemu import Machine
from vm.tree import GUEST_FILES, Tree

pytestmark = pytest.mark.slow

OLD = '{ name = "old", kernel = "6.1.*", flags = "pti=off" }'
NEW = '{ name = "new", flags = "pti=on" }'
# Without rdinit, the initrd would start the real init whatever the line says.
PANICS = '{ name = "panics", flags = "rdinit=/nope init=/nope" }'

# Runs in each boot ahead of bootsift, so it shows what the loader had before it.
WITNESS = r"""
selected=$(cat /sys/firmware/efi/efivars/LoaderEntrySelected-* 2>/dev/null | tail -c +5 | tr -d '\0')
echo "witness: initrd=$(dmesg | grep -c 'Run /init as init') selected=$selected files=$(
    find /boot -iname '*bootsift*' | sort | xargs)"
"""


def plan(configs, boot=""):
    return f"""
name = "loaders"
config = [{", ".join(configs)}]
benchmark = [{{ name = "b", command = "true" }}]
measure = {{ boots = 1, samples = 1, warmup = 0, settle = "0s" }}

[boot]
grace = "0s"
{boot}
"""


def power_on(disk, extra_args=()):
    with Machine(disk, extra_args=extra_args) as machine:
        machine.wait_for_power_off(timeout=1800)
    return machine.console.lines


def read(disk, name):
    return disk.read(f"{guest.PLAN_DIRECTORY}/{name}").decode()


@dataclass
class Run:
    disk: Disk
    console: str
    boots: list[guest.Boot]
    selected: list[str]  # for each boot, the entry that systemd-boot chose
    files: list[list[str]]  # for each boot, bootsift's files below /boot

    @property
    def trials(self):
        return [index for index, boot in enumerate(self.boots) if boot.marker]

    @property
    def grub_entries(self):
        return re.findall(r"Booting `(.*?)'", self.console)


def prove(image, layout, loader, *, method="auto", efi=False, panics=True, extra=None):
    """Runs the plan on a small machine, and checks what must hold under every loader."""
    boot = "" if method == "auto" else f'method = "{method}"\n'
    boot += "panic = 1\nunchecked_flags = true" if panics else ""
    files = guest.plan_runner(plan([OLD, NEW, PANICS] if panics else [OLD, NEW], boot))
    files.copy("/usr/bin/survey", GUEST_FILES / "survey")
    files.script(guest.BEFORE_START, "survey >before; bootsift check plan.toml | tee check")
    files.script(guest.AFTER_RUN, "survey >after")
    files.script("/etc/rc2.d/S30witness", WITNESS)
    files.update(extra or Tree())
    disk = layout(image, files)
    before = promises.boot_set_up(disk)

    lines = power_on(disk, uefi.firmware(image.with_name("variables")) if efi else ())

    console, boots = "\n".join(lines), guest.boots(lines)
    promises.assert_came_home(boots, disk, before)
    assert {boot for boot in boots if not boot.marker} == {boots[0]}
    survey = read(disk, "before")
    assert (uefi.DEFAULT_PROGRAM in survey, "efivars/BootOrder-" in survey) == (efi, efi)
    assert read(disk, "after") == survey

    new, old = promises.releases()
    trials = [boot for boot in boots if boot.marker]
    assert sorted((trial.pti, trial.release) for trial in trials) == [(False, old), (True, new)]
    inherited = [word for word in boots[0].words if not word.startswith(("BOOT_IMAGE=", "initrd="))]
    for trial in trials:
        assert [word for word in trial.words if word in inherited] == inherited
        assert ("pti=on" if trial.pti else "pti=off") in trial.words
    statuses = {name: config["status"] for name, config in promises.finished_configs(disk).items()}
    failed = {"panics": "failed-to-boot"} if panics else {}
    assert statuses == {"old": "measured", "new": "measured"} | failed
    assert console.count("Kernel panic - not syncing: Requested init /nope") == (2 if panics else 0)

    seen = re.findall(r"witness: initrd=(\d+) selected=(\S*) files=(.*)", console)
    assert [initrd for initrd, _, _ in seen] == ["1"] * len(boots)
    assert re.search(rf"Loader +{loader}, since \S", read(disk, "check"))
    return Run(disk, console, boots, [entry for _, entry, _ in seen], [f.split() for _, _, f in seen])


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
