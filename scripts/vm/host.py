"""Running the host's tools."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]


class VmError(Exception):
    """A machine could not be built, or did not do what was expected."""


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def tool(name: str) -> str:
    """Finds a program, also in the sbin directories that an ordinary user's PATH lacks."""
    found = shutil.which(name, path=os.environ.get("PATH", os.defpath) + ":/usr/sbin:/sbin")
    if found is None:
        raise VmError(f"{name} is not installed; run scripts/install-deps small-vm full-vm")
    return found


def run(
    program: str, *args: str | Path, stdin: str = "", cwd: Path | None = None
) -> subprocess.CompletedProcess[str]:
    """Runs a program to its end. A failure is an error that shows what it printed."""
    result = subprocess.run(
        [tool(program), *args],
        input=stdin,
        cwd=cwd,
        env={**os.environ, "LC_ALL": "C"},
        capture_output=True,
        text=True,
        errors="replace",
    )
    if result.returncode != 0:
        command = " ".join(map(str, [program, *args]))
        output = (result.stdout + result.stderr)[-4000:]
        raise VmError(f"{command} exited with {result.returncode}:\n{output}")
    return result


def bootsift_binary() -> Path:
    binary = Path(os.environ.get("BOOTSIFT") or CHECKOUT / "build/bootsift").resolve()
    if not binary.is_file():
        raise VmError(f"{binary} does not exist; build it, or name another in BOOTSIFT")
    return binary
