"""Guests that a controller on the host reaches over ssh. They can reach nothing, and have no Python."""

import tarfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread

from . import full, guest, packages, small
from .builder_link import BRING_UP, DRIVER, GUEST_ADDRESS, home_module
from .disk import Disk
from .full_base import base_image
from .host import CHECKOUT, VmError, bootsift_binary, run, tool
from .qemu import Machine
from .sshd import free_port, make_key
from .tree import Tree, shared_libraries

LISTENING = "guest: sshd is listening"

# The line is the one that guest.boots reads.
EACH_BOOT = f"""
export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
pti=no
grep -qw pti /proc/cpuinfo && pti=yes
echo "guest: boot release=$(uname -r) pti=$pti cmdline=$(cat /proc/cmdline)"
mkdir -p /run/sshd
/usr/sbin/sshd -f /etc/ssh/fleet && echo "{LISTENING}"
"""
FIRST_BOOT = """
if [ ! -e /usr/bin/sudo ]; then
    dpkg --install /root/packages/*.deb >/dev/null
    useradd --create-home --password '*' owner
fi"""

SSHD_CONFIG = """
HostKey /etc/ssh/host-key
AuthorizedKeysFile /etc/ssh/controller.pub
AuthenticationMethods publickey
KexAlgorithms curve25519-sha256
Subsystem sftp internal-sftp
"""
SSHD_USER = "sshd:x:150:65534::/run/sshd:/bin/false\n"


class Member:
    """A guest with no bootsift yet. Its disk, its keys and its console.log are in `directory`."""

    user: str
    disk: Disk

    def __init__(self, directory: Path) -> None:
        directory.mkdir()
        self.directory = directory
        self.port = free_port()
        self._key = make_key(directory / "key")
        self._host_key = make_key(directory / "host-key")
        self._known_hosts = directory / "known_hosts"
        self._known_hosts.write_text(f"[127.0.0.1]:{self.port} {Path(f'{self._host_key}.pub').read_text()}")

    def inventory_entry(self) -> dict[str, str | int]:
        return {
            "ansible_host": "127.0.0.1",
            "ansible_port": self.port,
            "ansible_user": self.user,
            "ansible_ssh_private_key_file": str(self._key),
            "ansible_ssh_common_args": (
                f"-F /dev/null -o IdentitiesOnly=yes -o UserKnownHostsFile={self._known_hosts}"
            ),
        }

    @contextmanager
    def switched_on(self) -> Iterator[Machine]:
        """The console is read meanwhile, into its `lines`."""
        forward = f"hostfwd=tcp:127.0.0.1:{self.port}-{GUEST_ADDRESS}:22"
        network = [
            *("-netdev", f"user,id=net,restrict=on,ipv6=off,{forward}"),
            *("-device", "virtio-net-pci,netdev=net,romfile="),
        ]
        with Machine(self.disk, extra_args=network) as machine:
            reader = Thread(target=read_console, args=[machine])
            reader.start()
            try:
                yield machine
            finally:
                machine.cut_power()
                reader.join()

    def _server(self) -> Tree:
        tree = Tree()
        tree.program("/usr/sbin/sshd", Path(tool("sshd")))
        tree.write("/etc/ssh/fleet", SSHD_CONFIG)
        tree.copy("/etc/ssh/host-key", self._host_key)
        tree.write("/etc/ssh/controller.pub", Path(f"{self._key}.pub").read_text())
        return tree


class FullMember(Member):
    """Debian with systemd and apt, where the controller logs in as a user with sudo."""

    user = "owner"

    def __init__(self, directory: Path) -> None:
        super().__init__(directory)
        tree = self._server()
        # Its bootsift's libraries, which apt would have to fetch.
        tree.program("/root/for-its-libraries", bootsift_binary())
        tree.program("/usr/local/bin/busybox", Path(tool("busybox")))
        rule = f'ACTION=="add", SUBSYSTEM=="net", DRIVERS=="{DRIVER}", RUN+="{BRING_UP}"\n'
        tree.write("/etc/udev/rules.d/90-fleet.rules", rule.format(card="$name"))
        tree.write("/etc/passwd", base_image().read("/etc/passwd").decode() + SSHD_USER)
        tree.copy("/root/packages", packages.lacking_in_full_machine(["sudo"]))
        tree.write("/etc/sudoers.d/owner", "owner ALL=(ALL) NOPASSWD: ALL\n", 0o440)
        tree.script(guest.BOOT_SCRIPT, FIRST_BOOT + EACH_BOOT)
        self.disk = full.create(directory / "disk", tree)


class SmallMember(Member):
    """BusyBox and flock, where the controller logs in as root."""

    user = "root"

    def __init__(self, directory: Path) -> None:
        super().__init__(directory)
        tree = self._server()
        tree.program("/usr/bin/flock", Path(tool("flock")))
        tree.update(home_module(DRIVER))
        tree.write("/etc/passwd", "root:x:0:0::/root:/bin/sh\n" + SSHD_USER)
        tree.script("/etc/rc2.d/S10network", f"modprobe {DRIVER}\nifconfig eth0 {GUEST_ADDRESS} up")
        tree.script(guest.BOOT_SCRIPT, EACH_BOOT)
        self.disk = small.create(directory / "disk", tree, cmdline=f"{small.CMDLINE} random.trust_cpu=on")


def read_console(machine: Machine) -> None:
    with suppress(VmError):
        machine.wait_for_power_off(timeout=7200, patience=7200)


def quick_tarball(directory: Path) -> Path:
    """The binary under test, laid out as packaging/make-portable does it, which would build another."""
    tarball = directory / "bootsift.tar.gz"
    with tarfile.open(tarball, "w:gz", compresslevel=1, dereference=True) as tar:
        tar.add(CHECKOUT / "packaging/launcher", "bootsift/bin/bootsift")
        tar.add(bootsift_binary(), "bootsift/lib/libbootsift")
        for library in map(Path, shared_libraries(bootsift_binary())):
            tar.add(library, f"bootsift/lib/{'bootsift' if library.name.startswith('ld-') else library.name}")
    return tarball


def quick_deb(directory: Path) -> Path:
    """A package of the binary under test, and nothing else."""
    control = "Package: bootsift\nVersion: 1\nArchitecture: amd64\nMaintainer: test\nDescription: test\n"
    tree = Tree()
    tree.write("/DEBIAN/control", control)
    tree.copy("/usr/bin/bootsift", bootsift_binary())
    tree.create(directory / "deb")
    run("dpkg-deb", "--root-owner-group", "-Znone", "--build", directory / "deb", directory / "bootsift.deb")
    return directory / "bootsift.deb"
