"""Today's systems through real reboots, each with a healthy config and one that panics."""

import re
import tarfile

import promises
import pytest
from loader_proof import NEW, PANICS, plan, prove, read
from vm import debian, foreign_machine, guest, layouts, systems, uefi
from vm.host import CHECKOUT, run
from vm.qemu import ARM64, Machine
from vm.tree import File, Link, Tree

pytestmark = [pytest.mark.slow, pytest.mark.systems]

VERSIONS = "dpkg-query -W 2>&1 grub2-common systemd dracut openrc startpar | sed 's/^/guest: has /'"

INHIBITOR = """
[Unit]
Before=guest.service
After=systemd-logind.service
Wants=systemd-logind.service
[Service]
ExecStart=systemd-inhibit --what=shutdown --mode=block sleep infinity
ExecStartPost=sh -c 'until systemd-inhibit --list | grep -q sleep; do sleep 1; done'
"""

# /usr and the rest are borrowed, so that only the root is on the encrypted volume.
CHECK_ON_AN_ENCRYPTED_ROOT = """
printf secret | cryptsetup luksFormat -q --pbkdf pbkdf2 --pbkdf-force-iterations 1000 /dev/vm/secret -
printf secret | cryptsetup open --key-file - /dev/vm/secret root
mkfs.ext4 -q /dev/mapper/root
unshare --mount sh -ec '
    mount /dev/mapper/root /mnt
    cp -P /bin /lib /lib64 /sbin /mnt
    for top in boot dev etc proc root run sys usr; do mkdir /mnt/$top && mount --rbind /$top /mnt/$top; done
    chroot /mnt bootsift check /root/plan/plan.toml' >encrypted 2>&1
echo "exit $?" >>encrypted
cryptsetup close root
"""


@pytest.fixture(scope="module")
def portable(tmp_path_factory):
    """The tarball, unpacked in /opt, as the guest's only bootsift."""
    tarball = run(str(CHECKOUT / "scripts/package"), "--portable", tmp_path_factory.mktemp("tarball")).stdout
    with tarfile.open(tarball.strip()) as archive:
        files = Tree()
        for member in filter(tarfile.TarInfo.isfile, archive):
            files.add(f"/opt/{member.name}", File(archive.extractfile(member).read(), member.mode))
    files.add("/usr/local/bin/bootsift", Link("/opt/bootsift/bin/bootsift"))
    return files


def come_home(image, system, loader, configs=(NEW,), extra=None):
    """Runs the plan, checks what must hold on every system, and gives the disk, the console and the boots."""
    files = guest.plan_runner(plan([*configs, PANICS], "panic = 1\nunchecked_flags = true"))
    files.copy("/usr/bin/survey", guest.GUEST_FILES / "survey")
    files.script(guest.BEFORE_START, f"{VERSIONS}; survey >before; bootsift check plan.toml | tee check")
    files.script(guest.AFTER_RUN, "survey >after")
    files.update(extra or Tree())
    disk = systems.create(system, image, files)

    def set_up():
        tops = ("/boot", "/etc/systemd", "/etc/init.d", "/etc/kernel", "/etc/rc2.d", "/etc/runlevels")
        return [guest.snapshot(disk, top) for top in tops if disk.exists(top)]

    before = set_up()
    with Machine(disk, extra_args=systems.firmware(system, image.parent), megabytes=1024) as machine:
        machine.wait_for_power_off(timeout=3600)

    console, boots = "\n".join(machine.console.lines), guest.boots(machine.console.lines)
    print(*re.findall(r"guest: has \S+\s+\d.*", console), *{boot.release for boot in boots}, sep="\n")
    assert {boot for boot in boots if not boot.marker} == {boots[0]} == {boots[-1]}
    statuses = [config["status"] for config in promises.finished_configs(disk).values()]
    assert statuses == ["measured"] * len(configs) + ["failed-to-boot"]
    assert console.count("Kernel panic - not syncing") == 2
    assert re.search(rf"Loader +{loader}, since \S", read(disk, "check"))
    assert set_up() == before
    # systemd-boot renews its seed in every boot.
    surveys = [
        re.sub(r".*(random-seed|LoaderSystemToken).*\n", "", read(disk, name)) for name in ("before", "after")
    ]
    assert surveys[0] == surveys[1]
    return disk, console, boots


def test_debian_13_with_its_grub(image):
    _, console, _ = come_home(image, systems.TRIXIE, "grub")
    assert console.count("Booting `bootsift trial'") == 3


def test_debian_13_with_systemd_boot_an_inhibitor_and_an_rt_kernel(image):
    files = Tree()
    # One trial is enough, since each wait for the inhibitor takes four minutes.
    files.write(
        "/etc/systemd/system/hold.service",
        INHIBITOR.replace("]\n", "]\nConditionKernelCommandLine=pti=on\n", 1),
    )
    files.add("/etc/systemd/system/multi-user.target.wants/hold.service", Link("../hold.service"))
    rt = '{ name = "rt", kernel = "*-rt-amd64" }'
    _, console, boots = come_home(image, systems.SYSTEMD_BOOT, "systemd-boot", (rt, NEW), files)

    assert "the reboot was refused" in console
    [real_time] = [index for index, boot in enumerate(boots) if "-rt-" in boot.release]
    assert (
        boots[real_time + 1] == boots[0]
    ), "it cannot write EFI variables, so the next trial is armed at home"


def test_sid_with_dracut_blscfg_an_env_block_and_the_portable_tarball(image, portable):
    files = Tree()
    files.update(portable)
    files.script(guest.AFTER_RUN, "survey >after; cp /boot/grub/grub.cfg .; grub-editenv - list >variables")
    disk, _, _ = come_home(image, systems.SID_BLS, "bls", extra=files)

    assert "menuentry 'Debian" not in read(disk, "grub.cfg")
    assert "kept in GRUB's env_block" in " ".join(read(disk, "check").split())
    assert "env_block=" in read(disk, "variables") and "bootsift" not in read(disk, "variables")


def test_boot_on_lvm_and_an_encrypted_root(image):
    files = Tree()
    files.script(guest.AFTER_RUN, "survey >after" + CHECK_ON_AN_ENCRYPTED_ROOT)
    disk, _, _ = come_home(image, systems.LVM, "grub", extra=files)

    assert "is on LVM, where GRUB cannot write" in " ".join(read(disk, "check").split())
    assert re.search(r"the disk root asks for a passphrase.*exit 1", read(disk, "encrypted"), re.S)


def test_sysvinit_with_startpar(image):
    disk, console, _ = come_home(image, systems.SYSVINIT, "grub")
    assert "makefile-style concurrent boot" in console and "/etc/init.d/.depend.start" in read(disk, "check")


def test_openrc(image):
    _, console, _ = come_home(image, systems.OPENRC, "grub")
    assert "OpenRC" in console


def test_the_portable_tarball_under_busybox(image, portable):
    def without_the_hosts_libraries(image, files):
        for path in [path for path in files.entries if "x86_64-linux-gnu" in path.parts]:
            del files.entries[path]
        return layouts.bios_grub(image, files)

    finished = prove(image, without_the_hosts_libraries, "grub", extra=portable)

    assert not any("sqlite" in name for name in finished.disk.list_directory("/lib/x86_64-linux-gnu"))


def test_secure_boot(image):
    signed = debian.stock_kernels()[1].image.read_bytes()
    # The certificate table's entry, among the data directories of a 64-bit PE header.
    entry = int.from_bytes(signed[0x3C:0x40], "little") + 24 + 112 + 4 * 8
    files = Tree()
    files.add("/root/unsigned", File(signed[:entry] + bytes(8) + signed[entry + 8:], 0o644))
    files.write("/root/plan/unsigned.toml", plan(['{ name = "unsigned", kernel = "/root/unsigned" }', NEW]))
    files.script(guest.AFTER_RUN, "survey >after; bootsift start --yes unsigned.toml >unsigned 2>&1")

    finished = prove(image, layouts.secure_boot, "grub", efi=True, secure_boot=True, extra=files)

    assert "Secure Boot is on, and would reject /root/unsigned" in read(finished.disk, "unsigned")
    assert finished.grub_entries.count("bootsift trial") == 4


def test_arm64_under_uefi(image):
    rows = ['{ name = "off", flags = "kpti=0" }', '{ name = "on", flags = "kpti=1" }', PANICS]
    disk = foreign_machine.arm64(image, guest.plan_runner(plan(rows, "panic = 1\nunchecked_flags = true")))
    before = promises.boot_set_up(disk)

    with Machine(disk, board=ARM64, extra_args=uefi.arm64_firmware(image.with_name("variables"))) as machine:
        machine.wait_for_power_off()

    home, *_, last = boots = guest.boots(machine.console.lines)
    print(home.release)
    assert home == last and home.marker is None and home.release.endswith("-arm64")
    assert guest.differences(before, promises.boot_set_up(disk)) == []
    seen = sorted((boot.pti, "kpti=1" in boot.words) for boot in boots if boot.marker)
    assert seen == [(False, False), (True, True)]
    configs = promises.finished_configs(disk)
    assert configs.pop("panics")["status"] == "failed-to-boot"
    assert {name: (c["architecture"], c["status"], c["pti"]) for name, c in configs.items()} == {
        "off": ("aarch64", "measured", False),
        "on": ("aarch64", "measured", True),
    }
    assert "\n".join(machine.console.lines).count("Kernel panic - not syncing") == 2


def test_efi_with_refind_as_home(image):
    finished = prove(image, layouts.refind, "efi", efi=True)

    assert finished.console.count('starting Boot') == len(finished.boots) + 2
    assert len(re.findall(r'starting Boot\w+ "bootsift trial"', finished.console)) == 4
