"""A network for the full machine on which there is nothing but an sshd of the host, as its builder."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from .host import tool
from .qemu import option_value
from .sshd import Sshd
from .tree import Directory, Tree

GUEST_ADDRESS = "10.0.2.15"
BUILDER_ADDRESS = "10.0.2.100"

# The card comes up whenever its module is loaded, so bootsift may well start before it.
BRING_UP = (
    'ACTION=="add", SUBSYSTEM=="net", DRIVERS=="virtio_net", '
    f'RUN+="/usr/local/bin/busybox ifconfig $name {GUEST_ADDRESS} up"\n'
)


@dataclass(frozen=True)
class BuilderLink:
    server: Sshd
    directory: Path

    @property
    def host(self) -> str:
        """For [build] host."""
        return f"{self.server.user}@{BUILDER_ADDRESS}"

    def guest_files(self) -> Tree:
        """OpenSSH's client, and all that root needs to log in with it. No git, and no compiler."""
        tree = Tree()
        tree.program("/usr/bin/ssh", Path(tool("ssh")))
        tree.program("/usr/local/bin/busybox", Path(tool("busybox")))
        tree.write("/etc/udev/rules.d/90-builder.rules", BRING_UP)
        tree.add("/root/.ssh", Directory(0o700))
        tree.copy("/root/.ssh/id_ed25519", self.server.key)
        tree.write("/root/.ssh/known_hosts", self.server.known_hosts(BUILDER_ADDRESS))
        return tree

    def qemu_arguments(self) -> list[str]:
        # A forward to a port is one connection for QEMU's whole life. A command is run for each.
        relay = self.directory / "relay"
        relay.write_text(
            f"#!/bin/sh\n{shlex.quote(tool('busybox'))} nc 127.0.0.1 {self.server.port} 2>/dev/null || "
            f"echo >>{shlex.quote(str(self._refusals))}\n"
        )
        relay.chmod(0o755)
        forward = f"guestfwd=tcp:{BUILDER_ADDRESS}:22-cmd:{option_value(relay)}"
        return [
            *("-netdev", f"user,id=net,restrict=on,ipv6=off,{forward}"),
            *("-device", "virtio-net-pci,netdev=net,romfile="),
        ]

    def refusals(self) -> int:
        """How often the guest has called and found the sshd stopped."""
        return len(self._refusals.read_text()) if self._refusals.exists() else 0

    @property
    def _refusals(self) -> Path:
        return self.directory / "refusals"
