"""Optional hardware for a guest, and what the small machine needs in order to use it."""

import lzma
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path

from . import debian
from .host import run
from .qemu import option_value
from .tree import File, Tree

# The cloud kernels have neither a driver for this watchdog nor /dev/port.
STOP_IB700 = """
#include <sys/io.h>
int main() {
  if (ioperm(0x441, 1, 1) != 0) return 1;
  outb(0, 0x441);
}
"""


def crash_store(file: Path) -> list[str]:
    """QEMU's arguments for ACPI ERST, where pstore keeps a panic's log over a reset."""
    memory = f"memory-backend-file,id=erst,mem-path={option_value(file)},size=64K,share=on"
    return ["-object", memory, "-device", "acpi-erst,memdev=erst"]


def ib700_stopper() -> Tree:
    """The program stop-ib700, for a guest with `-device ib700`."""
    tree = Tree()
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch, "stop-ib700")
        run("c++", "-x", "c++", "-O", "-static", "-o", program, "-", stdin=STOP_IB700)
        tree.add("/usr/bin/stop-ib700", File(program.read_bytes(), 0o755))
    return tree


def drivers(*names: str, every_kernel: bool = False) -> Tree:
    """Loads these modules, and those that they need, early in each boot of home or of any stock kernel."""
    tree = Tree()
    for package in debian.kernel_packages()[: None if every_kernel else 1]:
        (directory,) = debian.unpacked(package).glob("lib/modules/*")
        for number, (name, code) in enumerate(load_order(directory, names).items()):
            tree.add(f"/lib/modules/{directory.name}/{number:02}-{name}.ko", File(code, 0o644))
    load = 'for file in /lib/modules/$(uname -r)/*.ko; do [ ! -e "$file" ] || insmod "$file"; done'
    tree.script("/etc/rc2.d/S10drivers", load)
    return tree


def load_order(directory: Path, names: Iterable[str]) -> dict[str, bytes]:
    """The code of each module that is not built in, after that of the modules which it needs."""
    built_in = (directory / "modules.builtin").read_text()
    modules: dict[str, bytes] = {}
    for name in names:
        if f"/{name}.ko\n" not in built_in:
            (file,) = directory.rglob(re.sub("[-_]", "[-_]", name) + ".ko*")
            code = lzma.decompress(file.read_bytes()) if file.suffix == ".xz" else file.read_bytes()
            needs = b",".join(re.findall(rb"\0depends=([^\0]*)", code)).decode()
            modules |= load_order(directory, filter(None, needs.split(","))) | {name: code}
    return modules
