"""A set of files for a guest, described before any disk exists."""

import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from .host import VmError, run

GUEST_FILES = Path(__file__).parent / "guest_files"


@dataclass(frozen=True)
class File:
    content: bytes | Path
    mode: int
    replaces: bool = True  # whether it wins over a file that the guest already has

    def read(self) -> bytes:
        return self.content.read_bytes() if isinstance(self.content, Path) else self.content


@dataclass(frozen=True)
class Link:
    target: str


@dataclass(frozen=True)
class Directory:
    mode: int = 0o755


Entry = File | Link | Directory


@dataclass
class Tree:
    """Entries by their absolute path in the guest. Parents are implied and come first."""

    entries: dict[PurePosixPath, Entry] = field(default_factory=dict)

    def add(self, path: str, entry: Entry) -> None:
        where = PurePosixPath(path)
        if not where.is_absolute() or ".." in where.parts:
            raise VmError(f"a path in the guest must be absolute and without '..': {path}")
        for parent in reversed(where.parents[:-1]):
            self.entries.setdefault(parent, Directory())
        self.entries[where] = entry

    def write(self, path: str, text: str, mode: int = 0o644) -> None:
        self.add(path, File(text.encode(), mode))

    def script(self, path: str, body: str) -> None:
        self.write(path, f"#!/bin/sh\n{body}\n", 0o755)

    def copy(self, path: str, source: Path) -> None:
        """Adds a file of the host, or a directory with all that it holds."""
        if source.is_dir():
            self.add(path, Directory())
            for child in sorted(source.iterdir()):
                self.copy(f"{path}/{child.name}", child)
        else:
            self.add(path, File(source, source.stat().st_mode & 0o777))

    def program(self, path: str, source: Path) -> None:
        """Adds a program of the host, and those of its libraries that the guest lacks."""
        self.copy(path, source)
        for library in shared_libraries(source):
            self.add(library, File(Path(library), 0o755, replaces=False))

    def update(self, other: "Tree") -> None:
        self.entries.update(other.entries)

    def move(self, directory: str, to: str) -> "Tree":
        """Takes out all that is below a directory, and returns it as a tree below `to`."""
        moved = Tree()
        for path in [path for path in self.entries if PurePosixPath(directory) in path.parents]:
            moved.add(str(to / path.relative_to(directory)), self.entries.pop(path))
        return moved

    def create(self, root: Path) -> None:
        """Writes the tree into a new directory of the host."""
        root.mkdir()
        root.chmod(0o755)
        for path, entry in self.entries.items():
            where = root / path.relative_to("/")
            if not where.parent.resolve().is_relative_to(root.resolve()):
                raise VmError(f"{path} lies behind a link that leads out of the tree")
            if isinstance(entry, Link):
                where.symlink_to(entry.target)
                continue
            if isinstance(entry, File):
                where.write_bytes(entry.read())
            else:
                where.mkdir()
            where.chmod(entry.mode)


def shared_libraries(program: Path) -> list[str]:
    try:
        listing = run("ldd", program).stdout
    except VmError as error:
        if "not a dynamic executable" in str(error):
            return []
        raise
    if "not found" in listing:
        raise VmError(f"{program} needs a library that is not installed:\n{listing}")
    return re.findall(r"(/\S+) \(0x", listing)
