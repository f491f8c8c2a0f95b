"""GRUB for the small machine, put in place without grub-install."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from .debian import Kernel
from .disk import FILE_SYSTEM_UUID, SECTOR, Disk
from .host import run
from .tree import Tree

MODULES = Path("/usr/lib/grub/i386-pc")
BOOT_CODE_SIZE = 440  # the partition table follows it in the first sector

# The shape of what grub-mkconfig writes, down to its section marks.
HEADER = """\
### BEGIN /etc/grub.d/00_header ###
if [ -s $prefix/grubenv ]; then
  set have_grubenv=true
  load_env
fi
if [ "${next_entry}" ] ; then
   set default="${next_entry}"
   set next_entry=
   save_env next_entry
   set boot_once=true
else
   set default="0"
fi
serial --unit=0 --speed=115200
terminal_input serial
terminal_output serial
set timeout_style=menu
set timeout=0
### END /etc/grub.d/00_header ###

### BEGIN /etc/grub.d/10_linux ###
"""

FOOTER = """\
### END /etc/grub.d/10_linux ###

### BEGIN /etc/grub.d/41_custom ###
if [ -f  ${config_directory}/custom.cfg ]; then
  source ${config_directory}/custom.cfg
elif [ -z "${config_directory}" -a -f  $prefix/custom.cfg ]; then
  source $prefix/custom.cfg
fi
### END /etc/grub.d/41_custom ###
"""


def menu_entry(kernel: Kernel, cmdline: str) -> str:
    initrd = f"\tinitrd\t/boot/initrd.img-{kernel.release}\n" if kernel.initrd else ""
    return (
        f"menuentry 'GNU/Linux, with Linux {kernel.release}' --class gnu-linux "
        f"--id 'gnulinux-{kernel.release}-advanced-{FILE_SYSTEM_UUID}' {{\n"
        "\tinsmod part_msdos\n"
        "\tinsmod ext2\n"
        f"\tsearch --no-floppy --fs-uuid --set=root {FILE_SYSTEM_UUID}\n"
        f"\tlinux\t/boot/vmlinuz-{kernel.release} {cmdline}\n"
        f"{initrd}}}\n"
    )


def menu(kernels: Sequence[Kernel], cmdline: str) -> str:
    return HEADER + "".join(menu_entry(kernel, cmdline) for kernel in kernels) + FOOTER


def boot_directory(kernels: Sequence[Kernel], cmdline: str, modules: Path = MODULES) -> Tree:
    """/boot, with one entry for each kernel. The first is the default."""
    tree = Tree()
    for kernel in kernels:
        tree.copy(f"/boot/vmlinuz-{kernel.release}", kernel.image)
        if kernel.initrd:
            tree.copy(f"/boot/initrd.img-{kernel.release}", kernel.initrd)
    tree.copy(f"/boot/grub/{modules.name}", modules)
    tree.write("/boot/grub/grub.cfg", menu(kernels, cmdline))
    # The owner has a variable there, so that losing it would show.
    tree.write("/boot/grub/grubenv", environment(owners_note="keep"))
    return tree


def environment(**variables: str) -> str:
    lines = "".join(f"{name}={value}\n" for name, value in variables.items())
    return f"# GRUB Environment Block\n{lines}".ljust(1024, "#")


def for_boot_partition(text: str, uuid: str) -> str:
    """The same grub.cfg, for a /boot that is a file system of its own."""
    moved = text.replace(f"--set=root {FILE_SYSTEM_UUID}", f"--set=root {uuid}")
    return moved.replace("\t/boot/", "\t/")


def install_for_bios(
    disk: Disk, prefix: str = "(hd0,msdos1)/boot/grub", file_system: str = "ext2"
) -> None:
    """Writes the boot sector, and GRUB's core into the gap before the partition."""
    with tempfile.TemporaryDirectory() as scratch, open(disk.image, "r+b") as image:
        core = Path(scratch, "core.img")
        run(
            "grub-mkimage",
            *("-O", "i386-pc", "-o", core, "-p", prefix),
            *("biosdisk", "part_msdos", file_system),
        )
        image.write((MODULES / "boot.img").read_bytes()[:BOOT_CODE_SIZE])
        image.seek(SECTOR)
        image.write(core.read_bytes())
