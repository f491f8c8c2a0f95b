"""One machine, as the controller talks to it. machine.sh is the other end."""

import json
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .bundle import file_digest
from .campaign import Contents
from .errors import NoAnswer, Refusal
from .link import Link

SCRIPT = Path(__file__).with_suffix(".sh")
ANSWER_BEGINS = "bootsift-fleet answers:\n"
REFUSED = 77


@dataclass(frozen=True)
class Look:
    """A machine at one moment. `run` is the campaign's; `status` is bootsift's own, and may be of another."""

    boot_id: str
    run: int | None
    is_in_trial: bool
    has_plan: bool
    is_aborted: bool
    status: dict[str, Any]

    @property
    def open_runs(self) -> list[int]:
        # A run that has failed is still open on its way home, and only a closed one has no time left.
        if self.status.get("seconds_left") is None:
            return []
        return [self.status["run"], *self.status["waiting"]]

    @property
    def position(self) -> str:
        """How far the machine's current run has come."""
        if not self.open_runs:
            return "starting"
        return "run {run}, boot {boots} of {boots_expected}".format_map(self.status)


class Machine:
    """Every method raises NoAnswer or Refusal if it cannot do its job."""

    def __init__(self, link: Link, root: str, contents: Contents | None = None) -> None:
        self._link = link
        self._root = root
        self._contents = contents or Contents(id="", plan="", runs_as_another_user=False)

    def look(self) -> Look:
        return parse_look(self._ask("look"))

    def install(self, package: Path) -> bool:
        """Says whether anything had to be done."""
        digest = file_digest(package)
        if self._ask("installed_package").strip() == digest:
            return False
        name = "bootsift.deb" if package.suffix == ".deb" else "bootsift.tar.gz"
        self._ask("install_package", self._link.upload(package, name), digest)
        return True

    def copy_plan(self, archive: Path) -> None:
        mode = "711" if self._contents.runs_as_another_user else "700"
        self._ask("unpack_plan", self._link.upload(archive, "plan.tar"), mode)

    def check(self) -> str:
        return self._ask("check", self._contents.plan)

    def start(self) -> Look:
        return parse_look(self._ask("start", self._contents.plan))

    def report(self, run: int) -> str:
        return self._ask("bootsift", "report", str(run), "--format", "json")

    def status(self) -> str:
        return self._ask("bootsift", "status")

    def abort(self) -> None:
        self._ask("abort")

    def _ask(self, *arguments: str) -> str:
        command = shlex.join(["sh", "-s", self._root, self._contents.id, *arguments])
        status, output, errors = self._link.run(command, SCRIPT.read_bytes())
        _, has_begun, answer = output.partition(ANSWER_BEGINS)
        if has_begun and status == REFUSED:
            raise Refusal(errors.strip())
        if not has_begun or status != 0:
            raise NoAnswer(errors.strip() or f"its shell exited with {status}")
        return answer


def parse_json(text: str) -> dict[str, Any]:
    try:
        document = json.loads(text)
    except ValueError:
        document = None
    if not isinstance(document, dict):
        raise NoAnswer(f"its answer is not bootsift's JSON: {text[:200]}")
    return document


def parse_look(answer: str) -> Look:
    facts = dict(line.partition(" ")[::2] for line in answer.splitlines())
    return Look(
        boot_id=facts.get("boot_id", ""),
        run=int(facts["run"]) if facts.get("run", "").isdecimal() else None,
        is_in_trial="trial" in facts,
        has_plan="copied" in facts,
        is_aborted="aborted" in facts,
        status=parse_json(facts.get("status", "{}")),
    )
