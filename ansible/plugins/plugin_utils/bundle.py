"""A plan with its files: which they are, whether they have changed, and their archive."""

import hashlib
import os
import re
import shlex
import tarfile
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from .errors import BadInput

# What comes before the slash in "$BOOTSIFT_PLAN_DIR/data" and "$(dirname "$0")/data".
DIRECTORY_PREFIX = re.compile(r'(\$\{?\w+\}?|\))"?/')


class Bundle:
    """The plan, what it names in its own directory, and what its scripts and presets name in turn.

    The rest of that directory stays behind, since it may hold the inventory, keys or a whole home.
    """

    def __init__(self, plan: Path, extra: Sequence[str], results: Path) -> None:
        self._plan = plan
        self._top = plan.parent
        self._results = results.resolve()
        self._named: set[Path] = set()
        self.runs_as_another_user = False
        self._add(plan)
        for name in extra:
            paths = self._matches(name)
            if not paths:
                raise BadInput(f"bootsift_files names '{name}', and there is no such file below {self._top}.")
            for path in paths:
                self._add(path)

    def names(self) -> list[str]:
        return [str(path.relative_to(self._top)) for path in sorted(self._named)]

    def digest(self) -> str:
        """Of names and contents alone, so that a fresh checkout of the same plan has the same."""
        lines = []
        for name, source in self._members():
            content = os.readlink(source) if source.is_symlink() else ""
            if source.is_file() and not content:
                content = f"{file_digest(source)} {bool(source.stat().st_mode & 0o100)}"
            lines.append((name, content))
        return hashlib.sha256(ascii(lines).encode()).hexdigest()

    def write(self, archive: BinaryIO) -> None:
        with tarfile.open(fileobj=archive, mode="w", format=tarfile.GNU_FORMAT) as tar:
            for name, source in self._members():
                tar.add(source, name, recursive=False, filter=self._as_roots)

    def _as_roots(self, member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid = member.gid = 0
        member.uname = member.gname = "root"
        member.mode &= 0o600 if member.name == self._plan.name else 0o755
        return member

    def _members(self) -> Iterator[tuple[str, Path]]:
        """A link that is named is followed. One inside a directory stays a link."""
        for path in sorted(self._named):
            if self._named.isdisjoint(path.parents):
                yield from self._tree(path.relative_to(self._top), path.resolve())

    def _tree(self, name: Path, source: Path) -> Iterator[tuple[str, Path]]:
        if source == self._results:
            return
        yield str(name), source
        if source.is_dir() and not source.is_symlink():
            for child in sorted(source.iterdir()):
                yield from self._tree(name / child.name, child)

    def _add(self, path: Path) -> None:
        if path in self._named or path.resolve() == self._results:
            return
        self._named.add(path)
        for text in self._texts_in(path):
            for word in words_of(text):
                for found in self._matches(word) + self._matches(word, path.parent):
                    self._add(found)

    def _texts_in(self, path: Path) -> list[str]:
        if not path.is_file():
            return []
        with path.open("rb") as file:
            is_script = file.read(2) == b"#!"
        if not (is_script or path == self._plan or path.suffix == ".toml"):
            return []
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        if is_script and path != self._plan:
            return [line for line in text.splitlines() if not line.lstrip().startswith("#")]
        try:
            values = list(strings_in(tomllib.loads(text)))
        except tomllib.TOMLDecodeError as error:
            if path != self._plan:
                return []
            raise BadInput(f"{path} is not valid TOML: {error}. Mend it, and run this again.") from error
        self.runs_as_another_user |= any(key == "user" and value for key, value in values)
        return [value for key, value in values if key != "name"]

    def _matches(self, word: str, directory: Path | None = None) -> list[Path]:
        """Nothing outside the plan's directory, and nothing for a bare `.` or `*`."""
        path = Path(os.path.normpath((directory or self._top) / word))
        if word.startswith("/") or not re.search(r"\w", word) or self._top not in path.parents:
            return []
        if os.path.exists(path):
            return [path]
        if "*" not in word and "?" not in word:
            return []
        try:
            return [found for found in self._top.glob(str(path.relative_to(self._top))) if found.exists()]
        except (OSError, ValueError):  # Most words are no pattern at all.
            return []


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def strings_in(value: object, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, list):
        for each in value:
            yield from strings_in(each, key)
    elif isinstance(value, dict):
        for inner_key, each in value.items():
            yield from strings_in(each, inner_key)


def words_of(text: str) -> set[str]:
    """Whatever could be a file's name: the text itself, or a word of it as a shell command."""
    command = DIRECTORY_PREFIX.sub(lambda prefix: '"' * prefix[0].count('"') + "./", text)
    words = {text, *re.split(r"""[\s;&|<>()=,`'"]+""", command)}
    try:
        return words | set(shlex.split(command))
    except ValueError:
        return words
