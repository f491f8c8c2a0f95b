"""Optional hardware for a guest, and what the small machine needs in order to use it."""

import lzma
import tempfile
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


def drivers(*names: str) -> Tree:
    """Loads these modules of the home kernel, in order, early in each of its boots."""
    package = debian.unpacked(debian.kernel_packages()[0])
    tree = Tree()
    for name in names:
        (module,) = package.rglob(f"{name}.ko.xz")
        tree.add(f"/lib/modules/{name}.ko", File(lzma.decompress(module.read_bytes()), 0o644))
    loads = [f"insmod /lib/modules/{name}.ko" for name in names]
    tree.script("/etc/rc2.d/S10drivers", "\n".join(loads))
    return tree
