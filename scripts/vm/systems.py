"""Whole Debian systems of several releases and kinds, each set up by its own tools in a first boot."""

from dataclasses import dataclass
from pathlib import Path

from . import full, uefi
from .archive import mirrors, mmdebstrap_options
from .cache import cached
from .disk import FILE_SYSTEM_UUID, SECTOR, Disk
from .full_base import CONSOLE, SETTINGS, boot_without_loader
from .guest import EMULATION_FLAGS
from .host import note, run
from .tree import GUEST_FILES, Tree

MEGABYTES = 3072
# After the root come an ESP and a partition that a recipe may use.
EXTRA_MEGABYTES = 512
SET_UP = "/usr/local/sbin/set-up-system"
LINE = f"root=UUID={FILE_SYSTEM_UUID} ro {CONSOLE} {EMULATION_FLAGS}"

# Installing happens on the host, so no package here may set up a boot loader by itself.
COMMON = "udev e2fsprogs dosfstools zstd procps"
SYSTEMD = "systemd-sysv dbus"
CLOUD = "initramfs-tools linux-image-cloud-amd64"
GRUB = "grub2-common grub-pc-bin"


@dataclass(frozen=True)
class System:
    """`name` is also that of its recipe in guest_files/set-up-system."""

    name: str
    suite: str
    packages: str
    efi: bool = False


TRIXIE = System("grub", "trixie", f"{SYSTEMD} {CLOUD} {GRUB}")
SYSTEMD_BOOT = System(
    "systemd-boot",
    "trixie",
    f"{SYSTEMD} {CLOUD} linux-image-rt-amd64 systemd-boot-efi systemd-boot-tools",
    efi=True,
)
SID_BLS = System("bls", "sid", f"{SYSTEMD} dracut linux-image-cloud-amd64 btrfs-progs {GRUB}")
LVM = System(
    "lvm", "trixie", f"{SYSTEMD} {CLOUD} grub2-common grub-efi-amd64-bin lvm2 cryptsetup-bin", efi=True
)
SYSVINIT = System("sysvinit", "bookworm", f"sysvinit-core sysv-rc startpar {CLOUD} {GRUB}")
OPENRC = System("openrc", "bookworm", f"sysvinit-core openrc {CLOUD} {GRUB}")


def create(system: System, image: Path, files: Tree) -> Disk:
    """A copy of the system's base image, with `files` on top."""
    recipe = [repr(system), (GUEST_FILES / "set-up-system").read_text(), *SETTINGS.values()]
    base = cached(f"{system.suite}-{system.name}", recipe, lambda directory: install(system, directory))
    disk = Disk(base / "disk").clone(image)
    tree = full.owner() if "systemd-sysv" in system.packages else Tree()
    tree.update(files)
    disk.copy_in(tree)
    return disk


def firmware(system: System, directory: Path) -> list[str]:
    return uefi.firmware(directory / "variables") if system.efi else []


def install(system: System, directory: Path) -> None:
    note(f"Installing Debian {system.suite} for {system.name}; this takes some minutes, once")
    archive = directory / "root.tar"
    generic = "mkdir -p $1/etc/dracut.conf.d && echo hostonly=no >$1/etc/dracut.conf.d/vm.conf"
    run(
        "mmdebstrap",
        *("--variant=minbase", f"--include={COMMON} {system.packages}", *mmdebstrap_options()),
        *([f"--essential-hook={generic}"] if "dracut" in system.packages else []),
        system.suite,
        archive,
        *mirrors()[:1],
    )
    disk = Disk.format(directory / "disk", MEGABYTES, archive)
    archive.unlink()
    start, size = disk.image.stat().st_size // SECTOR, EXTRA_MEGABYTES * 2**20 // SECTOR
    run("truncate", "-s", f"+{2 * EXTRA_MEGABYTES}M", disk.image)
    table = f"{start},{size},{'ef' if system.efi else '83'}\n{start + size},{size},83\n"
    run("sfdisk", "--no-tell-kernel", "--append", disk.image, stdin=table)

    settings = Tree()
    for path, text in SETTINGS.items():
        settings.write(path, text)
    settings.write("/etc/vm-line", LINE + "\n")
    settings.copy(SET_UP, GUEST_FILES / "set-up-system")
    disk.copy_in(settings)
    image = next(name for name in disk.list_directory("/boot") if "vmlinuz-" in name and "cloud" in name)
    line = f"{LINE} quiet panic=-1 init={SET_UP} vm_recipe={system.name}"
    boot_without_loader(disk, image.removeprefix("vmlinuz-"), line, "guest: the system is set up")
