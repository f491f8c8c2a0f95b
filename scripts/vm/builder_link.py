"""A network on which there is nothing but an sshd of the host, as its builder."""

import lzma
import shlex
from dataclasses import dataclass
from pathlib import Path

from . import debian
from .host import run, tool
from .qemu import option_value
from .sshd import Sshd
from .tree import Directory, File, Tree

GUEST_ADDRESS = "10.0.2.15"
BUILDER_ADDRESS = "10.0.2.100"

BRING_UP = f"/usr/local/bin/busybox ifconfig {{card}} {GUEST_ADDRESS} up"
DRIVER = "virtio_net"

# The builder keeps a workplace for each machine, so with one id a guest finds the objects of the last.
MACHINE_ID = "b007517f" * 4


@dataclass(frozen=True)
class BuilderLink:
    server: Sshd
    directory: Path

    @property
    def host(self) -> str:
        """For [build] host."""
        return f"{self.server.user}@{BUILDER_ADDRESS}"

    def files_for_full(self) -> Tree:
        """The card comes up whenever its module is loaded, so bootsift may well start before it."""
        tree = self._client()
        rule = f'ACTION=="add", SUBSYSTEM=="net", DRIVERS=="virtio_net", RUN+="{BRING_UP}"\n'
        tree.write("/etc/udev/rules.d/90-builder.rules", rule.format(card="$name"))
        return tree

    def files_for_small(self) -> Tree:
        tree = self._client()
        tree.update(home_module(DRIVER))
        tree.script("/etc/rc2.d/S10network", f"modprobe {DRIVER}\n" + BRING_UP.format(card="eth0"))
        return tree

    def _client(self) -> Tree:
        """OpenSSH's client, and all that root needs to log in with it. No git, and no compiler."""
        tree = Tree()
        tree.program("/usr/bin/ssh", Path(tool("ssh")))
        tree.program("/usr/local/bin/busybox", Path(tool("busybox")))
        tree.write("/etc/machine-id", f"{MACHINE_ID}\n")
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


def home_module(wanted: str) -> Tree:
    """A module of the small machine's home kernel, with those that it needs, for busybox's modprobe."""
    home = debian.stock_kernels()[0]
    files = {file.name.split(".")[0]: file for file in home.image.parents[1].rglob("*.ko.xz")}
    needs: dict[str, list[str]] = {}

    def visit(name: str) -> list[str]:
        direct = run("modinfo", "-F", "depends", files[name]).stdout.replace(",", " ").split()
        needs[name] = direct + [further for each in direct for further in visit(each)]
        return needs[name]

    visit(wanted)
    tree = Tree()
    directory = f"/lib/modules/{home.release}"
    for name in needs:
        tree.add(f"{directory}/{name}.ko", File(lzma.decompress(files[name].read_bytes()), 0o644))
    lines = (f"{name}.ko:{''.join(f' {each}.ko' for each in needed)}\n" for name, needed in needs.items())
    tree.write(f"{directory}/modules.dep", "".join(lines))
    return tree
