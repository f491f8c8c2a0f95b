"""Debian's packages for a guest to install, which has no network."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from .archive import private_apt
from .cache import cached
from .full_base import base_image
from .host import note, run


def lacking_in_full_machine(wanted: Sequence[str]) -> Path:
    """A directory with the .deb files that the full machine lacks, to satisfy these Depends entries."""
    status = base_image().read("/var/lib/dpkg/status").decode()

    def download(into: Path) -> None:
        note(f"Downloading for the full VM: {', '.join(wanted)}")
        with tempfile.TemporaryDirectory() as state:
            config = private_apt("amd64", Path(state))
            Path(state, "status").write_text(status)
            run("apt-get", "-c", config, "satisfy", "--download-only", "--yes", *wanted)
            for archive in Path(state, "archives").glob("*.deb"):
                (into / archive.name.replace("%", "_")).write_bytes(archive.read_bytes())

    return cached("packages", [*wanted, status], download)
