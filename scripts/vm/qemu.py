"""One QEMU process, from power on to power off."""

import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from .console import PATIENCE, Console
from .disk import Disk
from .host import tool


@dataclass(frozen=True)
class Board:
    program: str
    machine: str
    processor: str
    memory_start: int


# Nehalem counts as affected by Meltdown, so PTI is on unless a flag turns it off.
# Without rdrand the guest spins for seconds to gather entropy.
X86 = Board("qemu-system-x86_64", "q35,sata=off", "Nehalem,+rdrand", 0)
ARM64 = Board("qemu-system-aarch64", "virt", "cortex-a57", 2**30)


class Machine:
    """Starts at once, and follows the guest's own reboots. Use it in a `with` block.

    The console is appended to console.log beside the disk, so that a second machine on the same
    disk continues the log of the first.
    """

    def __init__(
        self,
        disk: Disk,
        *,
        board: Board = X86,
        extra_args: Sequence[str] = (),
        megabytes: int = 512,
        kvm: bool = False,
        read_only: bool = False,
        on_line: Callable[[str], None] = lambda line: None,
    ) -> None:
        processor = ["kvm", "-cpu", "host"] if kvm else ["tcg", "-cpu", board.processor]
        # Writes that the guest has issued outlive a killed QEMU without the host's fsync.
        drive = f"file={option_value(disk.image)},format=raw,if=none,id=disk,cache=unsafe"
        drive += ",readonly=on" if read_only else ""
        self._zeros = disk.image.with_suffix(".zeros")
        command = [
            *(tool("setpriv"), "--pdeathsig", "KILL"),  # no guest outlives a killed test
            *(tool(board.program), "-nodefaults", "-display", "none", "-serial", "stdio"),
            *("-machine", board.machine, "-m", str(megabytes), "-accel", *processor),
            *("-drive", drive, "-device", "nvme,drive=disk,serial=1,bootindex=1"),
            *([] if kvm else clear_memory_on_reset(self._zeros, board.memory_start, megabytes)),
            *extra_args,
        ]
        self._on_line = on_line
        self._log = open(disk.image.with_name("console.log"), "a", buffering=1, encoding="utf-8")
        self._process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        assert self._process.stdout is not None
        self._output = self._process.stdout
        self.console = Console(self._output.fileno(), self._record)

    def __enter__(self) -> "Machine":
        return self

    def __exit__(self, *exception: object) -> None:
        self.cut_power()
        self._output.close()
        self._log.close()
        self._zeros.unlink(missing_ok=True)

    def cut_power(self) -> None:
        self._process.kill()
        self._process.wait()

    def wait_for_power_off(self, timeout: float = 3600, patience: float = PATIENCE) -> None:
        """`timeout` bounds the whole wait, which ends a reboot loop; `patience`, a silence."""
        deadline = time.monotonic() + timeout
        while self.console.next_line(min(patience, deadline - time.monotonic())) is not None:
            pass
        if status := self._process.wait():
            raise self.console.failure(f"QEMU exited with {status}")

    def _record(self, line: str) -> None:
        print(line, file=self._log)
        self._on_line(line)


def clear_memory_on_reset(zeros: Path, start: int, megabytes: int) -> list[str]:
    """Arguments that make every reset wipe the memory, from its second MiB to at most 1 GiB.

    QEMU keeps the code that it translated in the last boot, and checks every write to those pages
    against it, which can triple the time of a boot. One big write discards it all.
    """
    with open(zeros, "wb") as file:
        file.truncate((min(megabytes, 1024) - 1) * 2**20)
    return ["-device", f"loader,file={option_value(zeros)},addr={start + 2**20},force-raw=on"]


def option_value(path: Path) -> str:
    """A path as part of a QEMU option, where a comma would end it."""
    return str(path).replace(",", ",,")
