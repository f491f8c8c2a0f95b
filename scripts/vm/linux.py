"""Debian's Linux 6.1 source, cut down to what a very small kernel needs, and a place to build it."""

import fcntl
import os
import shutil
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from . import debian
from .cache import cached
from .host import VmError, note, run

PACKAGE = "linux-source-6.1"

# Below these, only the build's own files and what KEPT names are unpacked.
PRUNED = tuple(f"{name}/" for name in "Documentation arch drivers fs net samples sound tools".split())
KEPT = (
    "arch/x86/",
    *(f"drivers/{name}/" for name in "base char clocksource nvme/host pci rtc tty virtio".split()),
    *(f"drivers/net/{name}.c" for name in "Space loopback net_failover virtio_net".split()),
    *(f"fs/{name}/" for name in "devpts exportfs ext4 iomap jbd2 kernfs notify proc ramfs sysfs".split()),
    *(f"net/{name}/" for name in "802 bpf core ethernet ethtool ipv4 ipv6 netlink sched unix".split()),
    *(f"tools/{name}/" for name in "arch/x86 build include lib objtool scripts".split()),
)

# What `make tinyconfig` lacks to boot the small machine, reboot it, and run bootsift.
BOOTABLE = """
64BIT PRINTK TTY SERIAL_8250 SERIAL_8250_CONSOLE PCI PCI_MSI X86_MPPARSE BLOCK BLK_DEV_NVME
EXT4_FS PROC_FS PROC_SYSCTL SYSFS DEVTMPFS SHMEM TMPFS BINFMT_ELF BINFMT_SCRIPT MULTIUSER FUTEX
FILE_LOCKING POSIX_TIMERS EPOLL SIGNALFD TIMERFD EVENTFD CPU_MITIGATIONS
""".split()
# What it then lacks to run systemd, start from an initrd, and reach a builder.
NETWORKED = """
MODULES BLK_DEV_INITRD RD_GZIP CGROUPS INOTIFY_USER FHANDLE NET UNIX INET NETDEVICES NET_CORE
VIRTIO_MENU VIRTIO_PCI
""".split()
MODULAR = ("VIRTIO_NET", "CRC8")
PTI = "PAGE_TABLE_ISOLATION"


def is_needed(path: str) -> bool:
    directory, _, name = path.rpartition("/")
    return (
        not path.startswith(PRUNED)
        or path.startswith(KEPT)
        or directory in ("fs", "net")
        or name.startswith(("Kconfig", "Kbuild", "Makefile"))
    )


def source() -> Path:
    tarball = debian.unpacked(PACKAGE) / f"usr/src/{PACKAGE}.tar.xz"

    def unpack(into: Path) -> None:
        note(f"Unpacking {tarball.name}")
        with tarfile.open(tarball) as archive:
            for member in archive:
                member.name = member.name.partition("/")[2]
                if member.isfile() and is_needed(member.name):
                    archive.extract(member, into)

    return cached("linux-source", [str(tarball.stat().st_size), *PRUNED, *KEPT], unpack)


def shared_ccache() -> dict[str, str]:
    """A [build] env under which the built-in build compiles each file once, for all tests and all runs."""
    return {"CCACHE_DIR": f"{source()}.ccache", "CCACHE_SLOPPINESS": "locale", "HOSTCC": "ccache gcc"}


def with_options(kconfig: str, options: Mapping[str, str]) -> str:
    """The text of a .config with these values, where "n" is off."""
    names = {f"CONFIG_{name}" for name in options}
    kept = [
        line
        for line in kconfig.splitlines()
        if line.removeprefix("# ").removesuffix(" is not set").partition("=")[0] not in names
    ]
    added = [
        f"# CONFIG_{name} is not set" if value == "n" else f"CONFIG_{name}={value}"
        for name, value in options.items()
    ]
    return "".join(f"{line}\n" for line in kept + added)


@dataclass(frozen=True)
class Workshop:
    """A copy of the source, and object directories that outlive a test, so that builds are short."""

    directory: Path

    @property
    def source(self) -> Path:
        return self.directory / "source"

    def put(self, files: Mapping[str, bytes]) -> None:
        """Makes the source Debian's but for these files. Only what changes is touched."""
        record = self.directory / "changed"
        changed = sorted({*(record.read_text().split() if record.exists() else []), *files})
        record.write_text("\n".join(changed))
        original = source()
        for path in changed:
            content = files[path] if path in files else (original / path).read_bytes()
            if (self.source / path).read_bytes() != content:
                (self.source / path).write_bytes(content)

    def smallest_kconfig(self, options: Mapping[str, str]) -> str:
        """tinyconfig with these values, and nothing that they would bring in by default."""
        tiny = (self.source / "kernel/configs/tiny-base.config").read_text()
        tiny += (self.source / "kernel/configs/tiny.config").read_text()
        tiny += (self.source / "arch/x86/configs/tiny.config").read_text()
        wanted = self.directory / "wanted.config"
        quick = {"KERNEL_XZ": "n", "KERNEL_GZIP": "y", "SLOB": "n", "SLUB": "y"}
        wanted.write_text(with_options(tiny, {**quick, **options}))
        run("make", *self._arguments("kconfig"), f"KCONFIG_ALLCONFIG={wanted}", "allnoconfig")
        return (self.directory / "kconfig/.config").read_text()

    def bootable_kconfig(self) -> str:
        return self.smallest_kconfig(dict.fromkeys(BOOTABLE, "y"))

    def networked_kconfig(self) -> str:
        built_in = dict.fromkeys([*BOOTABLE, *NETWORKED], "y")
        return self.smallest_kconfig({**built_in, **dict.fromkeys(MODULAR, "m"), "CPU_MITIGATIONS": "n"})

    def configure(self, kconfig: str) -> str:
        """What olddefconfig makes of a .config."""
        file = self.directory / "kconfig/.config"
        file.parent.mkdir(exist_ok=True)
        file.write_text(kconfig)
        run("make", *self._arguments("kconfig"), "olddefconfig")
        return file.read_text()

    def build(self, kconfig: str, localversion: str, out: Path) -> subprocess.CompletedProcess[str]:
        """Runs make. If that succeeds, `out` holds vmlinuz, release and config."""
        # Nearly every object depends on PTI, so each of its values has a directory.
        name = "objects-pti" if f"CONFIG_{PTI}=y" in kconfig else "objects"
        objects = self.directory / name
        objects.mkdir(exist_ok=True)
        (objects / ".config").write_text(kconfig)
        run("make", *self._arguments(name), "olddefconfig")
        result = subprocess.run(
            ["make", *self._arguments(name), f"LOCALVERSION={localversion}", "bzImage"],
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace",
        )
        if result.returncode == 0:
            shutil.copy(objects / "arch/x86/boot/bzImage", out / "vmlinuz")
            shutil.copy(objects / "include/config/kernel.release", out / "release")
            shutil.copy(objects / ".config", out / "config")
        return result

    def warm_up(self, kconfig: str) -> None:
        """Does the long first build now, so that no guest has to wait for it."""
        with tempfile.TemporaryDirectory() as out:
            result = self.build(kconfig, "", Path(out))
        if result.returncode != 0:
            raise VmError(f"the kernel in {self.source} does not build:\n{result.stdout[-4000:]}")

    def _arguments(self, objects: str) -> list[str]:
        return ["-s", f"-j{os.cpu_count()}", "-C", str(self.source), f"O={self.directory / objects}"]


@contextmanager
def workshop() -> Iterator[Workshop]:
    """The one workshop, with Debian's source in it. A concurrent caller waits for it."""
    original = source()
    with open(f"{original}.workshop.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        shop = Workshop(Path(f"{original}.workshop"))
        if not shop.source.exists():
            partial = shutil.copytree(original, shop.directory / "partial", dirs_exist_ok=True)
            partial.rename(shop.source)
        shop.put({})
        yield shop
