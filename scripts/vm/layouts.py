"""The small machine under other firmware and loaders.

Each function makes a disk with both stock kernels and an initrd, with `files` on top. 6.12 is home.
Those that use `uefi.create` boot only with `uefi.firmware`.
"""

from dataclasses import replace
from pathlib import Path, PurePosixPath

from . import debian, foreign, grub, small, uefi
from .debian import Kernel
from .disk import FILE_SYSTEM_UUID, Disk
from .host import tool
from .tree import File, Tree

MACHINE_ID = "b007517f000040008000000000000004"
TUNED_PARAMS = "skew_tick=1"

# The shape of Fedora's 10_linux. Debian's GRUB complains of blscfg and carries on.
BLSCFG = f"""\
set tuned_params="{TUNED_PARAMS}"
set tuned_initrd=""
insmod part_msdos
insmod ext2
search --no-floppy --fs-uuid --set=root {FILE_SYSTEM_UUID}
insmod blscfg
blscfg
"""


def bios_grub(image: Path, files: Tree) -> Disk:
    return small.create(image, files, kernels=kernels_with_initrd(image))


def uefi_grub(image: Path, files: Tree) -> Disk:
    tree = system(files)
    tree.update(grub.boot_directory(kernels_with_initrd(image), small.CMDLINE, uefi.grub_modules()))
    tree.update(uefi.grub_on_esp(FILE_SYSTEM_UUID, "/boot/grub"))
    return uefi.create(image, tree)


def secure_boot(image: Path, files: Tree) -> Disk:
    """Debian's signed shim and GRUB, for firmware that trusts Microsoft's keys."""
    tree = system(files)
    tree.update(grub.boot_directory(kernels_with_initrd(image), small.CMDLINE, uefi.grub_modules()))
    tree.update(uefi.grub_on_esp(FILE_SYSTEM_UUID, "/boot/grub"))
    tree.copy(uefi.DEFAULT_PROGRAM, debian.unpacked("shim-signed") / "usr/lib/shim/shimx64.efi.signed")
    signed = debian.unpacked("grub-efi-amd64-signed") / "usr/lib/grub/x86_64-efi-signed/grubx64.efi.signed"
    tree.copy(f"{uefi.ESP}/EFI/BOOT/grubx64.efi", signed)
    return uefi.create(image, tree)


def refind(image: Path, files: Tree) -> Disk:
    """rEFInd boots a copy of the home kernel from the ESP. An earlier GRUB has left its files."""
    kernels = kernels_with_initrd(image)
    tree = system(files)
    tree.update(grub.boot_directory(kernels, small.CMDLINE, uefi.grub_modules()))
    tree.program("/usr/bin/efibootmgr", Path(tool("efibootmgr")))
    tree.copy(uefi.DEFAULT_PROGRAM, debian.unpacked("refind") / "usr/share/refind/refind/refind_x64.efi")
    tree.copy(f"{uefi.ESP}/home/vmlinuz", kernels[0].image)
    tree.add(f"{uefi.ESP}/home/initrd", small.initrd())
    tree.write(
        f"{uefi.ESP}/EFI/BOOT/refind.conf",
        "timeout -1\ntextonly\nscanfor manual\nuse_nvram true\n"
        f'menuentry Home {{\nloader /home/vmlinuz\ninitrd /home/initrd\noptions "{small.CMDLINE}"\n}}\n',
    )
    return uefi.create(image, tree)


def uefi_grub_on_btrfs(image: Path, files: Tree) -> Disk:
    kernels = kernels_with_initrd(image)
    tree = system(files)
    tree.update(grub.boot_directory(kernels, small.CMDLINE, uefi.grub_modules()))
    menu = grub.for_boot_partition(grub.menu(kernels, small.CMDLINE), uefi.BTRFS_UUID)
    tree.write("/boot/grub/grub.cfg", menu.replace("insmod ext2", "insmod btrfs"))
    tree.update(uefi.grub_on_esp(uefi.BTRFS_UUID, "/grub"))
    return uefi.create(image, tree, btrfs_boot=True)


def systemd_boot(image: Path, files: Tree) -> Disk:
    """The kernels are only on the ESP. No entry has a sort-key, which would put it ahead of others."""
    tree = system(files)
    tree.update(uefi.systemd_boot_on_esp())
    for kernel in debian.stock_kernels():
        directory = f"/{MACHINE_ID}/{kernel.release}"
        tree.copy(f"{uefi.ESP}{directory}/linux", kernel.image)
        tree.add(f"{uefi.ESP}{directory}/initrd", small.initrd())
        tree.write(
            f"{uefi.ESP}/loader/entries/{MACHINE_ID}-{kernel.release}.conf",
            entry(kernel, f"{directory}/linux", f"{directory}/initrd", small.CMDLINE),
        )
    return uefi.create(image, tree)


def unified_images(image: Path, files: Tree) -> Disk:
    """systemd-boot with no entry files. The kernels are only in EFI/Linux."""
    tree = system(files)
    tree.update(uefi.systemd_boot_on_esp())
    for kernel in debian.stock_kernels():
        program = uefi.unified_image(kernel, small.initrd(), small.CMDLINE)
        tree.add(f"{uefi.ESP}/EFI/Linux/{MACHINE_ID}-{kernel.release}.efi", program)
    return uefi.create(image, tree)


def bls(image: Path, files: Tree) -> Disk:
    """RHEL 8's files under Debian's GRUB, which needs a menuentry in order to boot home."""
    kernels = kernels_with_initrd(image)
    options = "$kernelopts $tuned_params"
    tree = system(files)
    tree.update(grub.boot_directory(kernels, options))
    tree.update(tree.move("/boot/grub", "/boot/grub2"))
    del tree.entries[PurePosixPath("/boot/grub")]
    home = grub.menu_entry(kernels[0], options)
    tree.write("/boot/grub2/grub.cfg", grub.HEADER + BLSCFG + home + grub.FOOTER)
    saved = f"{MACHINE_ID}-{kernels[0].release}"
    tree.write("/boot/grub2/grubenv", grub.environment(saved_entry=saved, kernelopts=small.CMDLINE))
    for kernel in kernels:
        initrds = f"/boot/initrd.img-{kernel.release} $tuned_initrd"
        tree.write(
            f"/boot/loader/entries/{MACHINE_ID}-{kernel.release}.conf",
            entry(kernel, f"/boot/vmlinuz-{kernel.release}", initrds, options),
        )
    disk = small.root_disk(image, tree)
    grub.install_for_bios(disk, prefix="(hd0,msdos1)/boot/grub2")
    return disk


def kexec_tool() -> Tree:
    """The program, with libraries of its own. Its package would take over every reboot."""
    root, own = foreign.system_root("amd64", ["kexec-tools"]), "/opt/kexec"
    tree = Tree()
    for file in {root / "sbin/kexec"} | foreign.libraries_of(root / "sbin/kexec", root, "x86_64-linux-gnu"):
        tree.add(f"{own}/{file.name}", File(file, 0o755))
    tree.script("/sbin/kexec", f'exec {own}/ld-linux-x86-64.so.2 --library-path {own} {own}/kexec "$@"')
    return tree


def system(files: Tree) -> Tree:
    tree = small.system()
    tree.write("/etc/machine-id", f"{MACHINE_ID}\n")
    tree.update(files)
    return tree


def kernels_with_initrd(image: Path) -> list[Kernel]:
    initrd = image.with_name("initrd")
    initrd.write_bytes(small.initrd().read())
    return [replace(kernel, initrd=initrd) for kernel in debian.stock_kernels()]


def entry(kernel: Kernel, linux: str, initrd: str, options: str) -> str:
    """A file of loader/entries."""
    return (
        f"title GNU/Linux\nversion {kernel.release}\n"
        f"linux {linux}\ninitrd {initrd}\noptions {options}\n"
    )
