"""Debian's packages for another architecture, fetched without changing the host's apt or dpkg."""

import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from . import debian
from .archive import private_apt
from .cache import cached
from .host import VmError, note, run

KERNEL_METAPACKAGES = {"i386": "linux-image-686-pae", "arm64": "linux-image-cloud-arm64"}


def system_root(architecture: str, packages: Sequence[str]) -> Path:
    """A directory with the files of these packages and of all that they depend on."""

    def download(into: Path) -> None:
        note(f"Downloading for {architecture}: {' '.join(packages)}")
        with tempfile.TemporaryDirectory() as state:
            config = private_apt(architecture, Path(state))
            run("apt-get", "-c", config, "install", "--download-only", "--yes", *packages)
            for archive in sorted(Path(state, "archives").glob("*.deb")):
                run("dpkg-deb", "-x", archive, into)
        keep_links_inside(into)

    return cached(f"root-{architecture}", packages, download)


def keep_links_inside(root: Path) -> None:
    """An absolute link would lead the linker to the host's library."""
    for link in [path for path in root.rglob("*") if path.is_symlink()]:
        if (target := link.readlink()).is_absolute():
            link.unlink()
            link.symlink_to(os.path.relpath(root / target.relative_to("/"), link.parent))


def libraries_of(program: Path, root: Path, triplet: str) -> set[Path]:
    """All that the program loads, from `root`. The host's ldd cannot follow a foreign program."""
    found: set[Path] = set()
    waiting = [program]
    while waiting:
        for name in re.findall(r"\(NEEDED\).*\[(.+)\]", run("readelf", "--dynamic", waiting.pop()).stdout):
            places = [path for top in ("lib", "usr/lib") if (path := root / top / triplet / name).exists()]
            if not places:
                raise VmError(f"{program} needs {name}, which is not in {root}")
            if places[0] not in found:
                found.add(places[0])
                waiting.append(places[0])
    return found


def kernel_files(architecture: str) -> Path:
    """A directory with the files of Debian's kernel package."""
    metapackage = KERNEL_METAPACKAGES[architecture]

    def download(into: Path) -> None:
        note(f"Downloading {metapackage}")
        with tempfile.TemporaryDirectory() as state:
            config = private_apt(architecture, Path(state))
            answer = run("apt-cache", "-c", config, "depends", metapackage).stdout
            (package,) = re.findall(r"Depends: (linux-image-\S+)", answer)
            run("apt-get", "-c", config, "download", package, cwd=Path(state))
            run("dpkg-deb", "-x", next(Path(state).glob("*.deb")), into)

    return cached(metapackage, [architecture], download)


def stock_kernel(architecture: str) -> debian.Kernel:
    (image,) = kernel_files(architecture).glob("boot/vmlinuz-*")
    return debian.Kernel(image.name.removeprefix("vmlinuz-"), image)
