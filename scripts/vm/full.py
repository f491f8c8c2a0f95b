"""The full machine: Debian 12 with systemd, an initramfs, and GRUB set up by Debian's own tools."""

from pathlib import Path

from .disk import Disk
from .full_base import base_image
from .tree import GUEST_FILES, Link, Tree

UNITS = "/etc/systemd/system"

# Housekeeping that would disturb trials, and start-up work that costs seconds under emulation.
# A login prompt would also hang up the console under the programs that write to it.
MASKED = """
    apt-daily.timer apt-daily-upgrade.timer dpkg-db-backup.timer e2scrub_all.timer fstrim.timer
    e2scrub_reap.service systemd-random-seed.service systemd-sysusers.service
    systemd-update-utmp.service systemd-update-utmp-runlevel.service modprobe@.service
    dev-hugepages.mount dev-mqueue.mount sys-fs-fuse-connections.mount sys-kernel-config.mount
    sys-kernel-debug.mount sys-kernel-tracing.mount getty@.service serial-getty@.service
""".split()


def owner() -> Tree:
    """For a machine with systemd: the unit that plays its owner, and no housekeeping."""
    tree = Tree()
    tree.copy(f"{UNITS}/guest.service", GUEST_FILES / "guest.service")
    tree.add(f"{UNITS}/multi-user.target.wants/guest.service", Link("../guest.service"))
    for unit in MASKED:
        tree.add(f"{UNITS}/{unit}", Link("/dev/null"))
    return tree


def create(image: Path, files: Tree) -> Disk:
    """Makes a bootable disk: a copy of the base image, with `files` on top."""
    tree = owner()
    tree.update(files)
    disk = base_image().clone(image)
    disk.copy_in(tree)
    return disk
