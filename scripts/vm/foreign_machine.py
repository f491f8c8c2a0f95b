"""The small machine as a 32-bit x86 one or an arm64 one: Debian's kernel and programs for it throughout."""

import re
from dataclasses import replace
from pathlib import Path

from . import cross, devices, foreign, grub, small, uefi
from .debian import Kernel
from .disk import FILE_SYSTEM_UUID, Disk
from .tree import File, Tree

# ext4 asks for its checksum by name at run time, so that is not among its dependencies.
DRIVERS = ("crc32c_generic", "ext4", "nvme")


def tools_root(architecture: str) -> Path:
    return foreign.system_root(architecture, ["busybox-static", "grub-common"])


def programs(architecture: str) -> Tree:
    """One of this architecture in place of each of the small machine's own."""
    target = cross.TARGETS[architecture]
    tools, libraries = tools_root(architecture), cross.system_root(architecture)
    tree = Tree()
    tree.copy(target.loader, libraries / target.loader.lstrip("/"))
    for path, source, root in (
        ("/usr/local/bin/bootsift", cross.build(architecture), libraries),
        ("/bin/busybox", tools / "bin/busybox", tools),
        ("/usr/bin/grub-script-check", tools / "usr/bin/grub-script-check", tools),
        ("/usr/bin/grub-editenv", tools / "usr/bin/grub-editenv", tools),
    ):
        tree.copy(path, source)
        for library in foreign.libraries_of(source, root, target.libraries):
            tree.add(f"/lib/{target.libraries}/{library.name}", File(library, 0o755))
    return tree


def kernel_with_initrd(architecture: str, initrd: Path) -> Kernel:
    """Unlike the x86-64 cloud kernels, these may need modules to reach their root."""
    (directory,) = foreign.kernel_files(architecture).glob("lib/modules/*")
    modules = devices.load_order(directory, DRIVERS)
    initrd.write_bytes(small.initrd(tools_root(architecture) / "bin/busybox", modules).read())
    return replace(foreign.stock_kernel(architecture), initrd=initrd)


def i686(image: Path, files: Tree) -> Disk:
    """Under a BIOS. The host's bootsift, if it is among `files`, gives way to the cross build."""
    tree = Tree()
    tree.update(files)
    tree.update(programs("i386"))
    return small.create(image, tree, kernels=[kernel_with_initrd("i386", image.with_name("initrd"))])


def arm64(image: Path, files: Tree) -> Disk:
    """The same under UEFI, for `Machine(disk, board=ARM64, extra_args=uefi.arm64_firmware(...))`."""
    kernel = kernel_with_initrd("arm64", image.with_name("initrd"))
    modules = foreign.system_root("arm64", ["grub-efi-arm64-bin"]) / "usr/lib/grub/arm64-efi"
    line = small.CMDLINE.replace("ttyS0", "ttyAMA0")
    tree = small.system()
    tree.update(grub.boot_directory([kernel], line, modules))
    # The firmware's console is the serial port already.
    tree.write("/boot/grub/grub.cfg", re.sub(r".*serial.*\n", "", grub.menu([kernel], line)))
    tree.update(files)
    tree.update(programs("arm64"))
    esp = uefi.grub_on_esp(FILE_SYSTEM_UUID, "/boot/grub", modules, "BOOTAA64.EFI").move(uefi.ESP, "/")
    return uefi.with_partitions(small.root_disk(image, tree), [("uefi", uefi.make_fat, esp)])
