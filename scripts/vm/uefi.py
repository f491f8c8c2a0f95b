"""UEFI for the small machine: the firmware, a GPT disk with an ESP, and programs to put there."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from . import debian, devices, small
from .debian import Kernel
from .disk import PARTITION_START, SECTOR, Disk
from .host import run, tool
from .qemu import option_value
from .tree import Directory, File, Tree

OVMF = Path("/usr/share/OVMF")
ESP = "/boot/efi"
# What the firmware starts when none of its variables names a loader.
DEFAULT_PROGRAM = f"{ESP}/EFI/BOOT/BOOTX64.EFI"
BTRFS_UUID = "b007517f-0000-4000-8000-000000000003"
PARTITION_BYTES = 256 * 2**20


def firmware(variables: Path, *, secure_boot: bool = False) -> list[str]:
    """QEMU's arguments for OVMF, which keeps its variables in a new file of this name."""
    kind = "4M.ms" if secure_boot else "4M"
    variables.write_bytes((OVMF / f"OVMF_VARS_{kind}.fd").read_bytes())
    guarded = ["-machine", "smm=on", "-global", "driver=cfi.pflash01,property=secure,value=on"]
    return [
        *(guarded if secure_boot else []),
        *("-drive", f"if=pflash,format=raw,readonly=on,file={OVMF}/OVMF_CODE_{kind}.fd"),
        *("-drive", f"if=pflash,format=raw,file={option_value(variables)}"),
    ]


def arm64_firmware(variables: Path) -> list[str]:
    """The same for arm64."""
    files = debian.unpacked("qemu-efi-aarch64") / "usr/share/AAVMF"
    variables.write_bytes((files / "AAVMF_VARS.fd").read_bytes())
    return [
        *("-drive", f"if=pflash,format=raw,readonly=on,file={option_value(files)}/AAVMF_CODE.fd"),
        *("-drive", f"if=pflash,format=raw,file={option_value(variables)}"),
    ]


def create(image: Path, tree: Tree, *, btrfs_boot: bool = False) -> Disk:
    """Spreads the tree over a root, an ESP and perhaps a /boot. The Disk reads only the root."""
    drivers = ["efivarfs", "vfat", "nls_cp437", "nls_ascii"]
    mounts = ["mount -t efivarfs efivarfs /sys/firmware/efi/efivars"]
    partitions = [("uefi", make_fat, tree.move(ESP, "/"))]
    if btrfs_boot:
        drivers += ["crc32c_generic", "btrfs"]
        mounts.append("mount -t btrfs /dev/nvme0n1p3 /boot")
        partitions.append(("linux", make_btrfs, tree.move("/boot", "/")))
    mounts.append(f"mount -t vfat /dev/nvme0n1p2 {ESP}")
    tree.update(devices.drivers(*drivers, every_kernel=True))
    tree.script("/etc/rc2.d/S20mounts", "\n".join(mounts))
    return with_partitions(small.root_disk(image, tree), partitions)


def with_partitions(disk: Disk, partitions: Sequence[tuple[str, Callable[[Path, Path], None], Tree]]) -> Disk:
    """Adds them after the root, under a GPT. Each has its type, its mkfs and its files."""
    image = disk.image
    end = image.stat().st_size
    table = f"label: gpt\n{PARTITION_START // SECTOR},{(end - PARTITION_START) // SECTOR},linux\n"
    for kind, make, files in partitions:
        with tempfile.TemporaryDirectory(dir=image.parent) as scratch:
            content, partition = Path(scratch, "content"), Path(scratch, "partition")
            files.create(content)
            run("truncate", "-s", str(PARTITION_BYTES), partition)
            make(partition, content)
            place = ("bs=1M", f"seek={end}", "oflag=seek_bytes", "conv=sparse,notrunc")
            run("dd", f"if={partition}", f"of={image}", *place)
        table += f"{end // SECTOR},{PARTITION_BYTES // SECTOR},{kind}\n"
        end += PARTITION_BYTES
    run("truncate", "-s", str(end + 2**20), image)  # GPT keeps a copy at the disk's end
    run("sfdisk", "--no-tell-kernel", "--wipe-partitions", "never", image, stdin=table)
    return disk


def make_fat(partition: Path, content: Path) -> None:
    run("mkfs.vfat", partition)
    run("mcopy", "-s", "-i", partition, *content.iterdir(), "::")


def make_btrfs(partition: Path, content: Path) -> None:
    run("fakeroot", tool("mkfs.btrfs"), "-q", "-U", BTRFS_UUID, "--rootdir", content, partition)


def grub_modules() -> Path:
    return debian.unpacked("grub-efi-amd64-bin") / "usr/lib/grub/x86_64-efi"


def grub_on_esp(uuid: str, directory: str, modules: Path | None = None, name: str = "BOOTX64.EFI") -> Tree:
    """GRUB as Debian puts it there, with a short grub.cfg that leads to the real one."""
    tree, modules = Tree(), modules or grub_modules()
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch, "grub.efi")
        run(
            "grub-mkimage",
            *("-O", modules.name, "-d", modules, "-o", program, "-p", "/EFI/debian"),
            *("part_gpt", "fat", "ext2", "btrfs", "normal", "search_fs_uuid", "configfile"),
        )
        tree.add(f"{ESP}/EFI/BOOT/{name}", File(program.read_bytes(), 0o644))
    tree.write(
        f"{ESP}/EFI/debian/grub.cfg",
        f"search.fs_uuid {uuid} root\nset prefix=($root)'{directory}'\nconfigfile $prefix/grub.cfg\n",
    )
    return tree


def systemd_program(name: str) -> Path:
    return debian.unpacked("systemd-boot-efi") / "usr/lib/systemd/boot/efi" / name


def systemd_boot_on_esp() -> Tree:
    """systemd-boot with no entries, and with no `default`: whichever sorts first is home."""
    tree = Tree()
    for path in (DEFAULT_PROGRAM, f"{ESP}/EFI/systemd/systemd-bootx64.efi"):
        tree.copy(path, systemd_program("systemd-bootx64.efi"))
    tree.write(f"{ESP}/loader/loader.conf", "timeout 0\n")
    tree.add(f"{ESP}/loader/entries", Directory())
    return tree


def unified_image(kernel: Kernel, initrd: File, cmdline: str) -> File:
    """A kernel, its initrd and its command line in one EFI program."""
    sections = {
        ".osrel": (0x20000, b'PRETTY_NAME="bootsift small VM"\nID=busybox\nVERSION_ID=1\n'),
        ".cmdline": (0x30000, cmdline.encode()),
        ".initrd": (0x40000, initrd.read()),
        ".linux": (0x1000000, kernel.image.read_bytes()),
    }
    with tempfile.TemporaryDirectory() as scratch:
        options, program = [], Path(scratch, "unified.efi")
        for name, (address, content) in sections.items():
            Path(scratch, name).write_bytes(content)
            options += [f"--add-section={name}={scratch}/{name}"]
            options += [f"--change-section-vma={name}={address:#x}"]
        run("objcopy", *options, systemd_program("linuxx64.efi.stub"), program)
        return File(program.read_bytes(), 0o644)
