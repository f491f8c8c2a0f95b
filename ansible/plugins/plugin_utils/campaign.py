"""What the controller keeps of a campaign, which is one plan, run once on each machine."""

import hashlib
import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote

from .errors import BadInput


@dataclass(frozen=True)
class Contents:
    """`id` follows from the campaign's name and files, so a new controller finds the same runs."""

    id: str
    plan: str
    runs_as_another_user: bool


@dataclass
class Record:
    """What was last known of a machine. Whether it has a run is always asked of the machine itself."""

    name: str
    boot_id: str = ""
    has_passed_check: bool = False
    is_refused: bool = False
    run: int | None = None
    is_away: bool = False
    seconds_left: int = 0
    is_collected: bool = False
    has_results: bool = False
    trouble: str = ""


class Campaign:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.archive = directory / "plan.tar"
        self._contents = directory / "state/campaign"
        self._begun = directory / "state/begun"

    def create(self) -> None:
        self.directory.parent.mkdir(parents=True, exist_ok=True)
        if not self._contents.parent.is_dir() and self.directory.exists() and any(self.directory.iterdir()):
            raise BadInput(
                f"{self.directory} holds something other than a campaign. Choose another bootsift_campaign "
                "or bootsift_results."
            )
        self.directory.mkdir(exist_ok=True)
        self.directory.chmod(0o700)
        for name in ("state", "machines", "checks"):
            (self.directory / name).mkdir(0o700, exist_ok=True)

    def is_packed(self) -> bool:
        return self._contents.exists()

    def contents(self) -> Contents:
        return Contents(**json.loads(self._contents.read_text()))

    def set_contents(self, contents: Contents) -> None:
        write_private(self._contents, json.dumps(asdict(contents)))

    def forget(self) -> None:
        """For a campaign that has not begun, and whose plan has changed."""
        for file in (self._contents, *self._record_files()):
            file.unlink(missing_ok=True)

    def has_begun(self) -> bool:
        return self._begun.exists()

    def begin(self) -> None:
        """Comes before the first start. From then on the plan is fixed."""
        if not self.has_begun():
            write_private(self._begun, "")

    def record(self, name: str) -> Record:
        file = self._record_file(name)
        return Record(**json.loads(file.read_text())) if file.exists() else Record(name)

    def records(self) -> list[Record]:
        return [Record(**json.loads(file.read_text())) for file in self._record_files()]

    def save(self, record: Record) -> None:
        write_private(self._record_file(record.name), json.dumps(asdict(record)))

    def report_file(self, name: str) -> Path:
        return self.directory / "machines" / f"{file_stem(name)}.json"

    def check_file(self, name: str) -> Path:
        return self.directory / "checks" / f"{file_stem(name)}.txt"

    def _record_file(self, name: str) -> Path:
        return self.directory / "state" / f"{file_stem(name)}.json"

    def _record_files(self) -> list[Path]:
        return sorted(self.directory.glob("state/*.json"))


def file_stem(name: str) -> str:
    """Different for every name, and never a path, an option, a hidden file or `compare`'s NAME=FILE."""
    longest = 200
    stem = quote(name, safe="", errors="surrogateescape")
    if stem.startswith(("-", ".")):
        stem = f"%{ord(stem[0]):X}{stem[1:]}"
    if len(stem) > longest:
        stem = f"{stem[:longest]}+{hashlib.sha256(stem.encode()).hexdigest()[:16]}"
    return stem


@contextmanager
def private_file(path: Path) -> Iterator[BinaryIO]:
    """A file that only its owner can read, and that appears whole or not at all."""
    descriptor, unfinished = tempfile.mkstemp(dir=path.parent, prefix=".")
    try:
        with open(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        os.replace(unfinished, path)
    finally:
        Path(unfinished).unlink(missing_ok=True)


def write_private(path: Path, text: str) -> None:
    with private_file(path) as file:
        file.write(text.encode(errors="replace"))
