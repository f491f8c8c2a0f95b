"""The small machine as a 32-bit one: Debian's PAE kernel, and i386 programs throughout."""

import gzip
import re
import tempfile
from dataclasses import replace
from pathlib import Path

from . import cross, foreign, small
from .disk import Disk
from .host import VmError, run
from .tree import Directory, File, Link, Tree

LIBRARIES = cross.TARGETS["i386"].libraries
LOADER = "/lib/ld-linux.so.2"
# ext4 asks for its checksum by name at run time, so that is not among its dependencies.
DRIVERS = ("crc32c_generic", "ext4", "nvme")


def tools_root() -> Path:
    return foreign.system_root("i386", ["busybox-static", "grub-common"])


def add_libraries(tree: Tree, program: Path, root: Path) -> None:
    """Adds all that the program loads, from `root`. The host's ldd cannot follow a foreign program."""
    listing = run("i686-linux-gnu-readelf", "--dynamic", program).stdout
    for name in re.findall(r"\(NEEDED\).*\[(.+)\]", listing):
        found = [path for top in ("lib", "usr/lib") if (path := root / top / LIBRARIES / name).exists()]
        if not found:
            raise VmError(f"{program} needs {name}, which is not in {root}")
        if Path("/lib", LIBRARIES, name) not in tree.entries:
            tree.add(f"/lib/{LIBRARIES}/{name}", File(found[0], 0o755))
            add_libraries(tree, found[0], root)


def programs() -> Tree:
    """An i386 program in place of each of the small machine's own."""
    tools, libraries = tools_root(), cross.system_root("i386")
    tree = Tree()
    tree.copy(LOADER, libraries / LOADER.lstrip("/"))
    for path, source, root in (
        ("/usr/local/bin/bootsift", cross.build("i386"), libraries),
        ("/bin/busybox", tools / "bin/busybox", tools),
        ("/usr/bin/grub-script-check", tools / "usr/bin/grub-script-check", tools),
        ("/usr/bin/grub-editenv", tools / "usr/bin/grub-editenv", tools),
    ):
        tree.copy(path, source)
        add_libraries(tree, source, root)
    return tree


def modules_in_order() -> list[Path]:
    """The drivers of the root disk, each after those that it depends on."""
    files = {path.stem.replace("-", "_"): path for path in foreign.kernel_files("i386").rglob("*.ko")}

    def with_dependencies(name: str) -> list[Path]:
        module = files[name.replace("-", "_")]
        names = re.findall(rb"\0depends=([^\0]*)", module.read_bytes())[0].decode().replace(",", " ").split()
        return [path for needed in names for path in with_dependencies(needed)] + [module]

    return list(dict.fromkeys(path for name in DRIVERS for path in with_dependencies(name)))


def write_initrd(file: Path) -> None:
    """Unlike the cloud kernels, this one cannot reach its root without modules."""
    modules = modules_in_order()
    loads = "".join(f"busybox insmod /{module.name}\n" for module in modules)
    tree = Tree()
    tree.script("/init", loads + small.INITRD_INIT)
    tree.add("/bin/sh", Link("busybox"))
    tree.add("/dev", Directory())
    tree.add("/root", Directory())
    tree.copy("/bin/busybox", tools_root() / "bin/busybox")
    for module in modules:
        tree.copy(f"/{module.name}", module)
    names = "".join(f"{path.relative_to('/')}\n" for path in tree.entries)
    root = file.with_name("initrd-root")
    tree.create(root)
    run("busybox", "cpio", "-o", "-H", "newc", "-F", file, stdin=names, cwd=root)
    file.write_bytes(gzip.compress(file.read_bytes(), compresslevel=1, mtime=0))


def create(image: Path, files: Tree) -> Disk:
    """Makes a bootable disk. The host's bootsift, if it is among `files`, gives way to the i386 build."""
    tree = Tree()
    tree.update(files)
    tree.update(programs())
    with tempfile.TemporaryDirectory() as scratch:
        initrd = Path(scratch, "initrd")
        write_initrd(initrd)
        return small.create(image, tree, kernels=[replace(foreign.stock_kernel("i386"), initrd=initrd)])
