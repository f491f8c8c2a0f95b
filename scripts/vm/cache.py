"""Downloads and base images, shared by all of a user's checkouts."""

import fcntl
import hashlib
import os
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path


def cached(name: str, recipe: Sequence[str], build: Callable[[Path], None]) -> Path:
    """Returns a directory that `build` has filled, once for each recipe. Never write to it.

    A concurrent caller waits for the first, and an interrupted build is started afresh.
    """
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "bootsift-vm"
    key = hashlib.sha256("\0".join(recipe).encode()).hexdigest()[:12]
    entry = home / f"{name}-{key}"
    home.mkdir(parents=True, exist_ok=True)
    with open(f"{entry}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not entry.exists():
            partial = Path(f"{entry}.partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            build(partial)
            partial.rename(entry)
    return entry
