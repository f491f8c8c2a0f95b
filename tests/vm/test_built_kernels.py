"""What only a real machine shows of a build: its disk, and its distribution's initrd tool."""

import promises
import pytest
from vm import full, guest, history, small
from vm.qemu import Machine

pytestmark = pytest.mark.slow

PLAN = """
name = "built"
config = [{ name = "built", ref = "HEAD" }]
benchmark = [{ name = "witness", command = "./witness >witnessed" }]
measure = { boots = 1, samples = 1, warmup = 0, settle = "0s" }
boot = { grace = "0s", panic = 1 }

[build]
repo = "linux"
kconfig = "kconfig"
"""

# Nothing is compiled under emulation. The build hands over a stock kernel, and takes every trace of
# it off the machine, so that its modules and its initrd can only be the ones that bootsift puts there.
TAKE_OVER = """
set -e
echo "$1" >"$BOOTSIFT_OUT/release"
mv "/boot/vmlinuz-$1" "$BOOTSIFT_OUT/vmlinuz"
mv "/boot/config-$1" "$BOOTSIFT_OUT/config"
mv "/lib/modules/$1" "$BOOTSIFT_OUT/modules"
rm "/boot/initrd.img-$1"
"""


def with_repository(plan, directory):
    files = guest.plan_runner(plan)
    files.copy(f"{guest.PLAN_DIRECTORY}/linux", history.create(directory / "linux", length=0).repository)
    files.write(f"{guest.PLAN_DIRECTORY}/kconfig", "CONFIG_MODULES=y\n")
    return files


def test_a_disk_too_small_to_build_on_is_refused_before_anything_changes(image, tmp_path):
    disk = small.create(image, with_repository(PLAN, tmp_path), megabytes=512)
    before = promises.boot_set_up(disk)

    with Machine(disk) as machine:
        machine.wait_for_power_off(timeout=900)

    console = " ".join(" ".join(machine.console.lines).split())
    assert "MiB free, and the builds need about 15" in console
    assert "guest: start exited with 1" in console
    assert len(guest.boots(machine.console.lines)) == 1
    assert guest.differences(before, promises.boot_set_up(disk)) == []


def test_a_built_kernel_boots_with_its_modules_and_an_initrd_from_mkinitramfs(image, tmp_path):
    release = promises.releases()[1]
    files = with_repository(f"{PLAN}command = '\"$BOOTSIFT_PLAN_DIR/take-over\" {release}'\n", tmp_path)
    files.script(f"{guest.PLAN_DIRECTORY}/take-over", TAKE_OVER)
    files.script(f"{guest.PLAN_DIRECTORY}/witness", "ls -d /run/initramfs; modprobe dummy; cat /proc/modules")
    files.write("/etc/initramfs-tools/conf.d/quick", "COMPRESSLEVEL=1\n")
    disk = full.create(image, files)

    with Machine(disk) as machine:
        # mkinitramfs is silent for five minutes under emulation, and for much longer on a busy host.
        machine.wait_for_power_off(patience=2400)

    home, trial, last = guest.boots(machine.console.lines)
    assert (trial.release, last) == (release, home)
    assert promises.finished_configs(disk)["built"]["status"] == "measured"
    witnessed = disk.read(f"{guest.PLAN_DIRECTORY}/witnessed").decode().split()
    assert {"/run/initramfs", "dummy"} <= set(witnessed)
    assert disk.exists(f"/lib/modules/{release}/built-by-bootsift")
    assert not disk.exists("/boot/bootsift")
    assert not disk.exists(f"/boot/config-{release}")
