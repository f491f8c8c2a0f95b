"""Installs Debian for the full machine. Any change to this file makes a new base image."""

import tempfile
from pathlib import Path

from . import debian
from .archive import sources
from .cache import cached
from .disk import FILE_SYSTEM_UUID, Disk
from .guest import EMULATION_FLAGS
from .host import note, run
from .qemu import Machine
from .tree import GUEST_FILES, Tree

# grub2-common has grub-install and update-grub. Unlike grub-pc, it looks at no disk while it is
# being installed, which happens on the host.
PACKAGES = "systemd-sysv dbus udev e2fsprogs initramfs-tools zstd grub2-common grub-pc-bin".split()
MEGABYTES = 3072
SET_UP = "/usr/local/sbin/set-up-grub"
CONSOLE = "console=ttyS0,115200"

SETTINGS = {
    "/etc/fstab": f"UUID={FILE_SYSTEM_UUID} / ext4 errors=remount-ro 0 1\n",
    "/etc/hostname": "full\n",
    "/etc/default/grub.d/vm.cfg": (
        "GRUB_TIMEOUT=0\n"
        "GRUB_TERMINAL=serial\n"
        'GRUB_SERIAL_COMMAND="serial --unit=0 --speed=115200"\n'
        f'GRUB_CMDLINE_LINUX="{CONSOLE} {EMULATION_FLAGS}"\n'
    ),
}


def base_image() -> Disk:
    """The cached disk. Clone it; never boot it."""
    packages = [*PACKAGES, *debian.kernel_packages()]
    code = [Path(__file__).read_text(), (GUEST_FILES / "set-up-grub").read_text()]
    recipe = [*code, *SETTINGS.values(), *packages]
    return Disk(cached("full", recipe, lambda directory: install(directory, packages)) / "disk")


def install(directory: Path, packages: list[str]) -> None:
    note("Installing Debian for the full VM; this takes some minutes, once")
    archive = directory / "root.tar"
    options = ["--variant=minbase", f"--include={','.join(packages)}"]
    run("mmdebstrap", *options, "bookworm", archive, *sources())
    disk = Disk.format(directory / "disk", MEGABYTES, archive)
    archive.unlink()

    settings = Tree()
    for path, text in SETTINGS.items():
        settings.write(path, text)
    settings.copy(SET_UP, GUEST_FILES / "set-up-grub")
    disk.copy_in(settings)
    cmdline = (
        f"root=UUID={FILE_SYSTEM_UUID} ro quiet panic=-1 {CONSOLE} {EMULATION_FLAGS} "
        f"systemd.run={SET_UP} systemd.run_success_action=poweroff "
        "systemd.run_failure_action=poweroff"
    )
    release = debian.kernel_packages()[0].removeprefix("linux-image-")
    boot_without_loader(disk, release, cmdline, "guest: GRUB is set up")


def boot_without_loader(disk: Disk, release: str, cmdline: str, last_words: str) -> None:
    """Boots the disk once with QEMU as its loader, so that the guest can install its own."""
    with tempfile.TemporaryDirectory() as scratch:
        arguments = ["-no-reboot", "-append", cmdline]
        for option, name in (("-kernel", "vmlinuz"), ("-initrd", "initrd.img")):
            Path(scratch, name).write_bytes(disk.read(f"/boot/{name}-{release}"))
            arguments += [option, f"{scratch}/{name}"]
        with Machine(disk, extra_args=arguments, megabytes=1024) as machine:
            machine.console.wait_for(last_words, timeout=1800)
            machine.wait_for_power_off()
