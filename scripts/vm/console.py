"""Watching a guest's serial console."""

import os
import re
import select
import time
from collections import deque
from collections.abc import Callable

from .host import VmError

TERMINAL_CODES = re.compile(r"\x1b\[[0-9;?=]*[A-Za-z]|\x1bc|[\x00-\x08\x0b-\x1f]")

# Seconds without a new line. Long, because an emulated guest on a loaded host can be very slow.
PATIENCE = 600.0


class Console:
    """Reads lines on demand. Each wait carries on where the last one stopped."""

    def __init__(self, descriptor: int, on_line: Callable[[str], None]) -> None:
        self.lines: list[str] = []
        self._descriptor = descriptor
        self._on_line = on_line
        self._unread: deque[bytes] = deque()
        self._partial = b""

    def next_line(self, timeout: float = PATIENCE) -> str | None:
        """The next line without terminal codes, or None once the machine is off."""
        deadline = time.monotonic() + timeout
        while not self._unread:
            left = deadline - time.monotonic()
            if left <= 0 or not select.select([self._descriptor], [], [], left)[0]:
                raise self.failure("timed out waiting for the guest")
            data = os.read(self._descriptor, 65536)
            if not data and not self._partial:
                return None
            *whole, self._partial = (self._partial + (data or b"\n")).split(b"\n")
            self._unread.extend(whole)
        line = readable(self._unread.popleft())
        self.lines.append(line)
        self._on_line(line)
        return line

    def wait_for(self, pattern: str, timeout: float = PATIENCE) -> re.Match[str]:
        """Reads up to the first line in which the regular expression is found."""
        deadline = time.monotonic() + timeout
        while (line := self.next_line(deadline - time.monotonic())) is not None:
            if match := re.search(pattern, line):
                return match
        raise self.failure(f"the guest went off before it printed {pattern!r}")

    def failure(self, what: str) -> VmError:
        tail = [line for line in [*self.lines, readable(self._partial)] if line.strip()][-40:]
        return VmError(f"{what}. The console ends with:\n" + "\n".join(tail))


def readable(raw: bytes) -> str:
    return TERMINAL_CODES.sub("", raw.decode(errors="replace"))
