"""Debian's packages, downloaded and unpacked but never installed on the host."""

import functools
import re
from dataclasses import dataclass
from pathlib import Path

from .archive import apt_options
from .cache import cached
from .host import VmError, note, run

# Newest first. Both have NVMe and ext4 built in, so they can boot without an initrd.
KERNEL_METAPACKAGES = ("linux-image-6.12-cloud-amd64", "linux-image-cloud-amd64")


@dataclass(frozen=True)
class Kernel:
    release: str
    image: Path
    initrd: Path | None = None


@functools.cache
def kernel_packages() -> tuple[str, ...]:
    """The packages that the metapackages stand for today, newest first."""
    answer = run("apt-cache", *apt_options(), "depends", *KERNEL_METAPACKAGES).stdout
    packages = tuple(re.findall(r"Depends: (linux-image-\S+)", answer))
    if len(packages) != len(KERNEL_METAPACKAGES):
        raise VmError(
            f"apt does not offer {' and '.join(KERNEL_METAPACKAGES)}. "
            "The guests need Debian 12's amd64 sources, with bookworm-security"
        )
    return packages


def unpacked(package: str) -> Path:
    """A directory with the files of one package."""

    def download(into: Path) -> None:
        note(f"Downloading {package}")
        try:
            run("apt-get", *apt_options(), "download", package, cwd=into)
        except VmError as error:
            raise VmError(f"{error}\nIf apt's lists are old, run apt-get update") from None
        (archive,) = into.glob("*.deb")
        run("dpkg-deb", "-x", archive, into)
        archive.unlink()

    return cached(package, [package], download)


def stock_kernels() -> list[Kernel]:
    """Debian's 6.12 and 6.1 kernels, in that order."""
    images = [next(unpacked(name).glob("boot/vmlinuz-*")) for name in kernel_packages()]
    return [Kernel(image.name.removeprefix("vmlinuz-"), image) for image in images]
