"""Compiles kernels on the host for a guest, whose side of this is guest_files/ask-host."""

import io
import os
import socket
import tarfile
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .disk import Disk
from .linux import Workshop
from .qemu import option_value
from .tree import GUEST_FILES, Tree

MEGABYTE = 2**20
MAILBOX_SIZE = 16 * MEGABYTE

BUILD_TABLE = """
[build]
command = "ask-host build"
configure = "ask-host configure"
initrd = false
"""


@dataclass(frozen=True)
class Build:
    """One build as the host saw it, without asking bootsift. A failed one has no release."""

    commit: str
    kconfig: str
    release: str | None
    seconds: float


class BuildServer:
    def __init__(self, workshop: Workshop, disk: Disk) -> None:
        """Gives the disk its mailbox, and the guest its script."""
        self.builds: list[Build] = []
        self._workshop = workshop
        self._image = disk.image
        self._mailbox = disk.image.stat().st_size
        os.truncate(disk.image, self._mailbox + MAILBOX_SIZE)
        files = Tree()
        files.copy("/usr/local/bin/ask-host", GUEST_FILES / "ask-host")
        files.write("/etc/mailbox-megabyte", f"{self._mailbox // MEGABYTE}\n")
        disk.copy_in(files)

    @contextmanager
    def serving(self) -> Iterator[list[str]]:
        """Gives the QEMU arguments for one machine, which must be off before the block ends."""
        with (
            tempfile.TemporaryDirectory() as scratch,
            socket.socket(socket.AF_UNIX) as listener,
            ThreadPoolExecutor(1) as thread,
        ):
            address = Path(scratch, "port")
            listener.bind(str(address))
            listener.listen()
            listener.settimeout(60)
            served = thread.submit(self._serve, listener)
            try:
                yield ["-serial", f"unix:{option_value(address)}"]
            finally:
                served.result()

    def _serve(self, listener: socket.socket) -> None:
        with listener.accept()[0] as port, port.makefile("rb") as lines:
            for line in lines:
                request = self._receive()
                with tempfile.TemporaryDirectory() as answer:
                    act = {b"build": self._build, b"configure": self._configure}[line.split()[-1]]
                    status = act(request, Path(answer))
                    megabytes = self._send(Path(answer))
                port.sendall(f"{status} {megabytes}\n".encode())

    def _configure(self, request: dict[str, bytes], answer: Path) -> int:
        (answer / "config").write_text(self._workshop.configure(request["config"].decode()))
        (answer / "log").touch()
        return 0

    def _build(self, request: dict[str, bytes], answer: Path) -> int:
        started = time.monotonic()
        checkout = {name: content for name, content in request.items() if name.startswith("checkout/")}
        self._workshop.put({name.removeprefix("checkout/"): text for name, text in checkout.items()})
        kconfig = request["config"].decode()
        result = self._workshop.build(kconfig, request["localversion"].decode(), answer)
        (answer / "log").write_text(result.stdout)
        release = None
        if result.returncode == 0:
            release, kconfig = (answer / "release").read_text().strip(), (answer / "config").read_text()
        self.builds.append(Build(request["commit"].decode(), kconfig, release, time.monotonic() - started))
        return result.returncode

    def _receive(self) -> dict[str, bytes]:
        with open(self._image, "rb") as image:
            image.seek(self._mailbox)
            with tarfile.open(fileobj=image, mode="r|") as archive:
                return {
                    member.name.removeprefix("./"): file.read()
                    for member in archive
                    if (file := archive.extractfile(member))
                }

    def _send(self, answer: Path) -> int:
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w", format=tarfile.USTAR_FORMAT) as archive:
            archive.add(answer, ".")
        with open(self._image, "r+b") as image:
            image.seek(self._mailbox)
            return image.write(packed.getvalue()) // MEGABYTE + 1
