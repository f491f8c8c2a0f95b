"""The small machine: real GRUB and Debian's kernels under a busybox system."""

import gzip
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from . import grub
from .debian import Kernel, stock_kernels
from .disk import Disk
from .guest import BOOT_SCRIPT, EMULATION_FLAGS
from .host import run, tool
from .tree import GUEST_FILES, Directory, File, Link, Tree

CMDLINE = f"root=/dev/nvme0n1p1 rootwait rw console=ttyS0,115200 quiet {EMULATION_FLAGS}"

INITRD_INIT = """
busybox mount -t devtmpfs devtmpfs /dev
until [ -b /dev/nvme0n1p1 ]; do busybox sleep 0.1; done
busybox mount -t ext4 /dev/nvme0n1p1 /root
exec busybox switch_root /root /sbin/init
"""


def system() -> Tree:
    """Everything outside /boot. Its init runs /etc/rc2.d/S*, as sysvinit would."""
    tree = Tree()
    for directory in "dev proc sys run root var/lib var/log etc/init.d etc/rc2.d".split():
        tree.add(f"/{directory}", Directory())
    tree.add("/tmp", Directory(0o1777))
    tree.add("/var/run", Link("/run"))

    for applet in run("busybox", "--list-full").stdout.split():
        tree.add(f"/{applet}", Link("/bin/busybox"))
    tree.program("/bin/busybox", Path(tool("busybox")))
    for name in ("grub-script-check", "grub-editenv"):
        tree.program(f"/usr/bin/{name}", Path(tool(name)))

    tree.write("/etc/passwd", "root:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/tmp:/bin/sh\n")
    tree.write("/etc/group", "root:x:0:\nnogroup:x:65534:\n")
    tree.write("/etc/hosts", "127.0.0.1 localhost small\n")
    tree.write("/etc/os-release", 'PRETTY_NAME="bootsift small VM"\nID=busybox\n')
    tree.copy("/etc/inittab", GUEST_FILES / "inittab")
    tree.copy("/etc/init.d/rcS", GUEST_FILES / "rcS")
    tree.add("/etc/rc2.d/S50guest", Link(BOOT_SCRIPT))
    return tree


def initrd(busybox: Path | None = None, modules: Mapping[str, bytes] | None = None) -> File:
    """An initramfs that loads the modules, mounts the root and hands over. busybox is at its end."""
    tree = Tree()
    tree.script("/init", "".join(f"busybox insmod /{name}.ko\n" for name in modules or {}) + INITRD_INIT)
    for name, code in (modules or {}).items():
        tree.add(f"/{name}.ko", File(code, 0o644))
    tree.add("/bin/sh", Link("busybox"))
    tree.add("/dev", Directory())
    tree.add("/root", Directory())
    tree.copy("/bin/busybox", busybox or Path(tool("busybox")))
    names = "".join(f"{path.relative_to('/')}\n" for path in tree.entries)
    with tempfile.TemporaryDirectory() as scratch:
        root, archive = Path(scratch, "root"), Path(scratch, "archive")
        tree.create(root)
        run("busybox", "cpio", "-o", "-H", "newc", "-F", archive, stdin=names, cwd=root)
        return File(gzip.compress(archive.read_bytes(), mtime=0), 0o644)


def create(
    image: Path,
    files: Tree,
    *,
    kernels: Sequence[Kernel] | None = None,
    cmdline: str = CMDLINE,
    megabytes: int = 1024,
) -> Disk:
    """Makes a bootable disk. `files` go on top of the system, and the first kernel is home."""
    tree = system()
    tree.update(grub.boot_directory(kernels or stock_kernels(), cmdline))
    tree.update(files)
    disk = root_disk(image, tree, megabytes)
    grub.install_for_bios(disk)
    return disk


def root_disk(image: Path, tree: Tree, megabytes: int = 1024) -> Disk:
    """A disk that holds the tree, and no boot loader yet."""
    with tempfile.TemporaryDirectory() as scratch:
        tree.create(Path(scratch, "root"))
        return Disk.format(image, megabytes, Path(scratch, "root"))
