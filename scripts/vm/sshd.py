"""A real OpenSSH server on 127.0.0.1, with throw-away keys, as the builder of [build] host."""

import getpass
import os
import socket
import subprocess
import time
from pathlib import Path

from .host import VmError, run, tool


def make_key(file: Path) -> Path:
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "test", "-f", file)
    return file


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port: int = probe.getsockname()[1]
        return port


class Sshd:
    """Lets this user in with `key`, and keeps the builds in `cache`. Use it in a `with` block."""

    def __init__(self, directory: Path) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        self.user = getpass.getuser()
        self.port = free_port()
        self.key = make_key(directory / "key")
        self.cache = directory / "cache"
        self.log = directory / "log"
        self._host_key = make_key(directory / "host-key")
        self._config = directory / "sshd_config"
        self._config.write_text(
            f"ListenAddress 127.0.0.1:{self.port}\nHostKey {self._host_key}\nPidFile none\n"
            f"AuthorizedKeysFile {self.key}.pub\nAuthenticationMethods publickey\nStrictModes no\n"
            f"UsePAM yes\nKexAlgorithms curve25519-sha256\nSetEnv XDG_CACHE_HOME={self.cache}\n"
        )
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> "Sshd":
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def known_hosts(self, name: str) -> str:
        """The line for a client that reaches it as `name`, which is "[HOST]:PORT" unless the port is 22."""
        return f"{name} {Path(f'{self._host_key}.pub').read_text()}"

    def start(self) -> None:
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)  # where root's sshd confines itself
        server = [tool("sshd"), "-D", "-f", str(self._config), "-E", str(self.log)]
        self._process = subprocess.Popen([tool("setpriv"), "--pdeathsig", "KILL", *server])
        while not self._is_listening():
            if self._process.poll() is not None:
                raise VmError(f"sshd did not start:\n{self.log.read_text()}")
            time.sleep(0.02)

    def stop(self) -> None:
        """New connections are refused. Those that are open go on."""
        if self._process:
            self._process.terminate()
            self._process.wait()
            self._process = None

    def _is_listening(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0
