"""Ansible's connection to a machine, made fit for one that may vanish at any moment."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleError

from .errors import BadInput, NoAnswer

# Without these, ssh waits for ever on a machine that was switched off. The user's own options come first.
KEEP_ALIVE = "-o ServerAliveInterval=30 -o ServerAliveCountMax=4"


class Link:
    def __init__(self, action: Any, time_limit: float) -> None:
        """`action` is the ActionBase whose connection this is. `time_limit` bounds each call, in seconds."""
        self._action = action
        self._time_limit = time_limit
        connection = action._connection
        if connection.transport == "ssh":
            if connection.get_option("host").startswith("-"):
                raise BadInput("ssh would take this name for an option. Give its address in ansible_host.")
            options = connection.get_option("ssh_common_args") or ""
            connection.set_option("ssh_common_args", f"{options} {KEEP_ALIVE}")

    def run(self, command: str, standard_input: bytes) -> tuple[int, str, str]:
        with self._in_time():
            result = self._action._low_level_execute_command(command, in_data=standard_input)
        return result["rc"], result["stdout"], result["stderr"]

    def upload(self, file: Path, name: str) -> str:
        """Gives the copy's path, in a private directory that Ansible removes after the task."""
        shell = self._action._connection._shell
        with self._in_time():
            path: str = shell.join_path(shell.tmpdir or self._action._make_tmp_path(), name)
            self._action._transfer_file(str(file), path)
        return path

    @contextmanager
    def _in_time(self) -> Iterator[None]:
        def give_up(*_: object) -> None:
            raise NoAnswer("a command there did not end")

        earlier_handler = signal.signal(signal.SIGALRM, give_up)
        signal.setitimer(signal.ITIMER_REAL, self._time_limit)
        try:
            yield
        except AnsibleError as error:
            raise NoAnswer(str(error).strip()) from error
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, earlier_handler)
