"""A plan with healthy configs and one that panics, and what must hold after it under every loader."""

import re
from dataclasses import dataclass

import promises
from vm import guest, uefi
from vm.disk import Disk
from vm.qemu import Machine
from vm.tree import GUEST_FILES, Tree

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


def prove(image, layout, loader, *, method="auto", efi=False, secure_boot=False, panics=True, extra=None):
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

    firmware = uefi.firmware(image.with_name("variables"), secure_boot=secure_boot) if efi else ()
    lines = power_on(disk, firmware)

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
