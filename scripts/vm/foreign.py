"""Debian's packages for another architecture, fetched without changing the host's apt or dpkg."""

import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from . import debian
from .cache import cached
from .host import note, run

# The host's hooks would act on the host's own cache.
APT_CONFIG = """
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
#clear APT::Architectures;
APT::Architecture "{architecture}";
APT::Architectures {{ "{architecture}"; }};
APT::Install-Recommends "false";
Acquire::Languages "none";
Dir::Etc::SourceList "{state}/sources.list";
Dir::Etc::SourceParts "{state}/empty";
Dir::State "{state}";
Dir::State::Lists "{state}/lists";
Dir::State::status "{state}/status";
Dir::Cache "{state}";
Dir::Cache::pkgcache "pkgcache.bin";
Debug::NoLocking "true";
"""

KERNEL_METAPACKAGES = {"i386": "linux-image-686-pae", "arm64": "linux-image-cloud-arm64"}


def private_apt(architecture: str, state: Path) -> Path:
    """Returns the configuration of an apt that has fresh lists and nothing installed."""
    for directory in ("lists/partial", "archives/partial", "empty"):
        (state / directory).mkdir(parents=True)
    (state / "status").touch()
    (state / "sources.list").write_text("".join(f"{line}\n" for line in debian.sources()))
    config = state / "apt.conf"
    config.write_text(APT_CONFIG.format(architecture=architecture, state=state))
    run("apt-get", "-c", config, "update", "--error-on=any")
    return config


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
