"""A raw disk image with one ext4 partition, read and written without mounting it."""

import os
import re
import stat
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from .host import VmError, run, tool
from .tree import Directory, File, Link, Tree

SECTOR = 512
PARTITION_START = 2048 * SECTOR
FILE_SYSTEM_UUID = "b007517f-0000-4000-8000-000000000001"


@dataclass(frozen=True)
class Disk:
    """Use it only while the guest is off. After a power cut, call `recover` first."""

    image: Path

    @staticmethod
    def format(image: Path, megabytes: int, content: Path) -> "Disk":
        """Makes a disk from a directory, whose files become root's, or from a tar archive."""
        with open(image, "wb") as file:
            file.truncate(PARTITION_START + megabytes * 2**20)
        run("sfdisk", "--no-tell-kernel", image, stdin=f"{PARTITION_START // SECTOR},,83,*\n")
        options = f"offset={PARTITION_START},lazy_itable_init=0,root_owner=0:0"
        mke2fs = [tool("mke2fs"), "-q", "-t", "ext4", "-b", "4096", "-U", FILE_SYSTEM_UUID]
        mke2fs += ["-E", options, str(image), f"{megabytes}M", "-d"]
        if content.is_dir():
            run("fakeroot", *mke2fs, content)
        else:
            # One fakeroot for both steps, so that owners and device nodes survive.
            script = 'tar -xp --numeric-owner -f "$1" -C "$2" && shift 2 && "$@"'
            with tempfile.TemporaryDirectory(dir=image.parent) as root:
                run("fakeroot", "sh", "-c", script, "sh", content, root, *mke2fs, root)
        return Disk(image)

    def clone(self, image: Path) -> "Disk":
        run("cp", "--sparse=always", "--reflink=auto", self.image, image)
        return Disk(image)

    def recover(self) -> None:
        """Replays the journal, as the guest's next mount would."""
        # e2fsck opens the file again after the replay, and forgets the offset. So it gets a copy.
        with tempfile.TemporaryDirectory(dir=self.image.parent) as scratch:
            copy, blocks = Path(scratch, "partition"), f"bs={PARTITION_START}"
            run("dd", f"if={self.image}", f"of={copy}", blocks, "skip=1", "conv=sparse")
            run("e2fsck", "-p", "-E", "journal_only", copy)
            run("dd", f"if={copy}", f"of={self.image}", blocks, "seek=1", "conv=sparse")

    def check(self) -> None:
        """Fails if the file system is damaged."""
        run("e2fsck", "-fn", self._partition)

    def exists(self, path: str) -> bool:
        return bool(self._existing([PurePosixPath(path)]))

    def read(self, path: str) -> bytes:
        with tempfile.TemporaryDirectory() as scratch:
            self._debugfs([f"dump {quoted(path)} {quoted(f'{scratch}/file')}"])
            return Path(scratch, "file").read_bytes()

    def list_directory(self, path: str) -> list[str]:
        listing = self._debugfs([f"ls -p {quoted(path)}"])
        names = re.findall(r"^/[1-9]\d*/\d+/\d+/\d+/([^/]+)/", listing, re.MULTILINE)
        return sorted(set(names) - {".", ".."})

    def copy_out(self, directory: str, into: Path) -> Path:
        """Copies a directory of the guest into one of the host, and returns the copy."""
        into.mkdir(parents=True, exist_ok=True)
        # An ordinary user cannot give the copies their owner.
        self._debugfs([f"rdump {quoted(directory)} {quoted(into)}"], harmless="changing ownership")
        return into / PurePosixPath(directory).name

    def copy_in(self, tree: Tree) -> None:
        # debugfs damages the file system when it is asked to create what already exists.
        existing = self._existing(tree.entries)
        with tempfile.TemporaryDirectory() as scratch:
            commands = []
            for number, (path, entry) in enumerate(tree.entries.items()):
                name = quoted(f"./{path.name}")
                kept = isinstance(entry, Directory) or (
                    isinstance(entry, File) and not entry.replaces
                )
                if path in existing and kept:
                    continue
                # With the dot, a parent that is a link is followed.
                commands.append("cd " + quoted(os.path.join(path.parent, ".")))
                if path in existing:
                    commands.append(f"rm {name}")
                if isinstance(entry, Link):
                    commands.append(f"symlink {name} {quoted(entry.target)}")
                elif isinstance(entry, Directory):
                    commands.append(f"mkdir {name}")
                    commands.append(f"sif {name} mode 0{stat.S_IFDIR | entry.mode:o}")
                else:
                    staged = Path(scratch, str(number))
                    staged.write_bytes(entry.read())
                    commands.append(f"write {quoted(staged)} {name}")
                    commands.append(f"sif {name} mode 0{stat.S_IFREG | entry.mode:o}")
            self._debugfs(commands, write=True)

    @property
    def _partition(self) -> str:
        return f"{self.image}?offset={PARTITION_START}"

    def _existing(self, paths: Iterable[PurePosixPath]) -> set[PurePosixPath]:
        queries = {f"imap {quoted(path)}": path for path in paths}
        output = self._debugfs(queries, harmless="File not found")
        answered = re.findall(r"^debugfs: (.*)\nInode ", output, re.MULTILINE)
        return {queries[query] for query in answered}

    def _debugfs(
        self, commands: Iterable[str], write: bool = False, harmless: str | None = None
    ) -> str:
        script = "".join(f"{command}\n" for command in commands)
        options = ["-w", "-f", "-"] if write else ["-f", "-"]
        result = run("debugfs", *options, self._partition, stdin=script)
        # It exits with 0 whatever happens. Every line after the banner is a complaint.
        complaints = [
            line
            for line in result.stderr.splitlines()[1:]
            if harmless is None or harmless not in line
        ]
        if complaints:
            raise VmError(f"debugfs on {self.image}: " + "\n".join(complaints))
        return result.stdout


def quoted(path: str | PurePosixPath | Path) -> str:
    """One word of a debugfs command."""
    if "\n" in str(path):
        raise VmError(f"debugfs cannot name a path with a line break: {str(path)!r}")
    return '"' + str(path).replace('"', '""') + '"'
