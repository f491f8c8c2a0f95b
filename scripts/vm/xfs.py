"""Gives the small machine a separate /boot on XFS, whose log GRUB does not replay."""

import tempfile
from pathlib import Path

from . import devices, grub, small
from .debian import stock_kernels
from .disk import SECTOR, Disk
from .host import run
from .tree import Tree

UUID = "b007517f-0000-4000-8000-000000000002"
BYTES = 320 * 2**20  # mkfs.xfs makes nothing much smaller


def create(image: Path, files: Tree) -> Disk:
    """Like small.create, with only the home kernel. The Disk reads the root, and not /boot."""
    tree = devices.drivers("libcrc32c", "xfs")
    tree.script("/etc/rc2.d/S20boot", "mount -t xfs /dev/nvme0n1p2 /boot")
    tree.update(files)
    kernels = stock_kernels()[:1]
    disk = small.create(image, tree, kernels=kernels)

    start = image.stat().st_size
    with tempfile.TemporaryDirectory() as scratch:
        content, proto, partition = (Path(scratch, name) for name in ("root", "proto", "xfs"))
        grub.boot_directory(kernels, small.CMDLINE).create(content)
        menu = content / "boot/grub/grub.cfg"
        menu.write_text(grub.for_boot_partition(menu.read_text(), UUID))
        proto.write_text("unused\n0 0\n" + prototype(content / "boot"))
        size = f"file,name={partition},size={BYTES}"
        run("mkfs.xfs", "-q", "-m", f"uuid={UUID}", "-p", proto, "-d", size)
        place = ("bs=1M", f"seek={start}", "oflag=seek_bytes", "conv=sparse,notrunc")
        run("dd", f"if={partition}", f"of={image}", *place)
    run("sfdisk", "--no-tell-kernel", "--append", image, stdin=f"{start // SECTOR},,83\n")
    grub.install_for_bios(disk, prefix="(hd0,msdos2)/grub", file_system="xfs")
    return disk


def prototype(path: Path) -> str:
    """A file or a directory in the language of mkfs.xfs -p, less its own name."""
    if not path.is_dir():
        return f"---644 0 0 {path}\n"
    children = "".join(f"{child.name} {prototype(child)}" for child in sorted(path.iterdir()))
    return f"d--755 0 0\n{children}$\n"
