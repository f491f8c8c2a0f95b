"""The bootsift_* variables, as they stand for one machine."""

import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path

from .errors import BadInput

UNITS = {"h": 3600, "m": 60, "s": 1}


def plain(value: object) -> str:
    """Ansible's own kinds of string survive str(), and pathlib rejects them."""
    return "".join(str(value))


class Settings:
    def __init__(self, look_up: Callable[[str], object]) -> None:
        """`look_up` gives the value of a variable, or None."""
        self._look_up = look_up

    @property
    def plan(self) -> Path:
        plan = self._file("bootsift_plan")
        if plan is None:
            raise BadInput("no plan was given. Add -e bootsift_plan=plan.toml to the command.")
        return plan

    @property
    def files(self) -> list[str]:
        files = self._look_up("bootsift_files") or []
        return [plain(file) for file in files] if isinstance(files, list) else plain(files).split(",")

    @property
    def package(self) -> Path | None:
        package = self._file("bootsift_package")
        if package and not package.name.endswith((".tar.gz", ".deb")):
            raise BadInput(f"{package} is neither a .tar.gz nor a .deb. scripts/package makes both.")
        return package

    @property
    def campaign(self) -> str:
        return self._file_name("bootsift_campaign") or self.plan.stem

    @property
    def results(self) -> Path:
        return self._path("bootsift_results") or self.plan.parent / "results"

    @property
    def report(self) -> str:
        name = self._file_name("bootsift_report") or "report.html"
        if not name.startswith("report."):
            raise BadInput(f"bootsift_report is '{name}'. Give report.html, report.txt, report.md or such.")
        return name

    @property
    def controller_binary(self) -> str:
        name = str(self._path("bootsift_controller_binary") or "bootsift")
        binary = shutil.which(name)
        if binary is None:
            raise BadInput(
                f"the report is made here, and there is no program {name}. Install bootsift on this machine "
                "too, or give its path in bootsift_controller_binary."
            )
        return str(Path(binary).absolute())

    @property
    def root(self) -> str:
        root = self._text("bootsift_root")
        if root and not (root.startswith("/") and root.strip("/")):
            raise BadInput(f"bootsift_root is '{root}'. Give the absolute path of a fake machine, or none.")
        return root

    @property
    def poll(self) -> float:
        return self._seconds("bootsift_poll") or 10 * UNITS["m"]

    @property
    def patience(self) -> float | None:
        return self._seconds("bootsift_patience")

    @property
    def stall(self) -> float:
        return self._seconds("bootsift_stall") or 12 * UNITS["h"]

    def check(self) -> None:
        """Finds now what would otherwise fail after a start."""
        _ = self.poll, self.patience, self.stall, self.report

    def _text(self, name: str) -> str:
        value = self._look_up(name)
        return "" if value is None else plain(value)

    def _path(self, name: str) -> Path | None:
        text = self._text(name)
        return Path(os.path.abspath(os.path.expanduser(text))) if text else None

    def _file(self, name: str) -> Path | None:
        path = self._path(name)
        if path and not path.is_file():
            raise BadInput(f"{name} is {path}, and there is no such file on the controller.")
        return path

    def _file_name(self, name: str) -> str:
        text = self._text(name)
        if "/" in text or text in (".", ".."):
            raise BadInput(f"{name} is '{text}', which cannot be a file's name. Leave out any directory.")
        return text

    def _seconds(self, name: str) -> float | None:
        text = self._text(name)
        if not text:
            return None
        part = r"(\d+(?:\.\d+)?)([hms])"
        seconds = sum(float(number) * UNITS[unit] for number, unit in re.findall(part, text))
        if not re.fullmatch(f"(?:{part})+", text) or seconds == 0:
            raise BadInput(f"{name} is '{text}'. Give a length of time above zero, such as 30s or 1h30m.")
        return seconds
