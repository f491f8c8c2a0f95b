"""What all of the collection's actions have in common."""

import multiprocessing
import os
import time
from typing import Any

from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from .campaign import Campaign, Contents
from .errors import BadInput
from .link import Link
from .machine import Machine
from .settings import Settings, plain

HOUR = 3600
Result = dict[str, Any]


class Step(ActionBase):  # type: ignore[misc]
    """Ansible never templates what an action returns, nor what it displays."""

    supports_check_mode = False

    def perform(self) -> Result:
        raise NotImplementedError

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> Result:
        super().run(tmp, task_vars)
        self.variables = task_vars or {}
        self.arguments: dict[str, Any] = self._task.args
        self.name = plain(self.variables["inventory_hostname"])
        self.settings = Settings(lambda name: self._templar.template(self.variables.get(name)))
        try:
            if self._task.check_mode and not self.supports_check_mode:
                raise BadInput("this has no --check. To check a plan and start nothing, use --tags check.")
            return self.perform()
        except (BadInput, OSError) as error:
            return failure(str(error))

    @property
    def campaign(self) -> Campaign:
        return Campaign(self.settings.results / self.settings.campaign)

    def machine(self, contents: Contents | None = None, time_limit: float | None = None) -> Machine:
        if self._connection.transport == "local" and not self.settings.root:
            raise BadInput(
                "this is the controller, which cannot wait through its own reboots. Take it out of the "
                "inventory, or leave it out with --limit."
            )
        link = Link(self, time_limit or self.settings.patience or HOUR)
        return Machine(link, self.settings.root, contents)

    def say(self, text: str) -> None:
        Display().display(printable(text))

    def say_of_machine(self, text: str) -> None:
        self.say(f"{self.name}: {text}")

    def sleep(self, seconds: float) -> None:
        """Ansible's workers outlive a controller that is killed. This one must not go on unseen."""
        controller = multiprocessing.parent_process()
        end = time.monotonic() + seconds
        while controller is None or os.getppid() == controller.pid:
            left = end - time.monotonic()
            if left <= 0:
                return
            time.sleep(min(left, 1))
        os._exit(1)


def failure(message: str) -> Result:
    return {"failed": True, "msg": printable(message)}


def printable(text: str) -> str:
    """A machine's words must not steer the terminal."""
    return "".join(each if each.isprintable() or each == "\n" else "?" for each in text.replace("\r", ""))
