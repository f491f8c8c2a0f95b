"""One of Debian's kernel packages is measured without being installed, and leaves no trace."""

import re

import promises
import pytest
from vm import debian, full, guest
from vm.cache import cached
from vm.host import run
from vm.qemu import Machine

pytestmark = pytest.mark.slow

PLAN = """
name = "package"
config = [{ name = "package", kernel = "debs/*.deb" }]
benchmark = [{ name = "witness", command = "./witness >witnessed" }]
measure = { boots = 1, samples = 1, warmup = 0, settle = "0s" }
boot = { grace = "0s", panic = 1 }
"""
WITNESS = "ls -d /run/initramfs; modprobe dummy; modinfo -n dummy; cat /proc/modules"


def package_that_the_guest_lacks():
    found = run("apt-cache", "search", "--names-only", r"^linux-image-6\.1\.0-[0-9]+-cloud-amd64$").stdout
    others = set(re.findall(r"^\S+", found, re.MULTILINE)) - set(debian.kernel_packages())
    assert others, "apt offers no earlier 6.1 kernel. Add bookworm-security, and run apt-get update"
    return max(others)


def downloaded(package):
    def download(into):
        run("apt-get", "download", package, cwd=into)

    return cached(f"{package}.deb", [package], download)


def test_a_debian_package_is_measured_with_its_modules_and_clean_leaves_no_trace(image):
    package = package_that_the_guest_lacks()
    release = package.removeprefix("linux-image-")
    files = guest.plan_runner(PLAN)
    files.copy(f"{guest.PLAN_DIRECTORY}/debs", downloaded(package))
    files.script(f"{guest.PLAN_DIRECTORY}/witness", WITNESS)
    files.script(guest.AFTER_RUN, f"bootsift clean && find / -xdev -name '*{release}*' >traces")
    disk = full.create(image, files)
    before = promises.boot_set_up(disk)
    packages = disk.read("/var/lib/dpkg/status")

    with Machine(disk) as machine:
        # The console is silent while the guest unpacks the package and makes an initrd.
        machine.wait_for_power_off(patience=2400)

    boots = guest.boots(machine.console.lines)
    assert [boot.release for boot in boots[1:-1]] == [release]
    promises.assert_came_home(boots, disk, before)
    config = promises.finished_configs(disk)["package"]
    assert (config["status"], config["kernel"]) == ("measured", release)
    witnessed = disk.read(f"{guest.PLAN_DIRECTORY}/witnessed").decode().split()
    module = f"/lib/modules/{release}/kernel/drivers/net/dummy.ko"
    assert {"/run/initramfs", "dummy", module} <= set(witnessed)

    (trace,) = disk.read(f"{guest.PLAN_DIRECTORY}/traces").decode().split()
    assert trace.startswith(f"{guest.PLAN_DIRECTORY}/debs/")
    assert disk.list_directory("/var/lib/bootsift/kernels") == []
    assert disk.read("/var/lib/dpkg/status") == packages
