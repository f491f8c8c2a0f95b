"""Real distributions' boot files. They are not part of this repository, and the tests skip without them."""

import re
import shutil
import subprocess
from pathlib import Path

import loaders
import pytest
from loaders import boot_setup
from machine import Machine, benchmark

SAMPLES = Path(__file__).parents[3] / "shared/samples/boot"
pytestmark = pytest.mark.skipif(not SAMPLES.exists(), reason="needs ../shared/samples")

EL8 = "4.18.0-80.11.2.el8_0.ppc64le"
EL7 = "3.10.0-957.el7.x86_64"
FEDORA_21 = "3.15.0-0.rc7.git2.1.fc21.x86_64"
FEDORA_42 = "6.15.9-201.fc42.x86_64"
UBUNTU = "6.14.0-rc7-00005-g3aef23037298"


def laid_out(directory, release, *samples, grub="boot/grub2"):
    """A machine that runs `release`, with the samples' files and a stand-in for each file that they name."""
    machine = Machine(directory, kernels=[release])
    machine.method = "grub"
    shutil.rmtree(machine.root / "boot")
    text = ""
    for sample in samples:
        for file in filter(Path.is_file, (SAMPLES / sample).rglob("*")):
            name = file.relative_to(SAMPLES / sample)
            machine.write(f"{'boot' if name.parts[0] == 'loader' else grub}/{name}", file.read_bytes())
            text += file.read_text()
    for name in re.findall(r"/((?:vmlinuz|initr|dtb)[^\s/]*)\s", text):
        machine.write(f"boot/{name}", "stand-in")
    root = re.search(r"root=(UUID=|/dev/)\S+", text)
    machine.write("proc/cmdline", f"BOOT_IMAGE=/vmlinuz-{release} {root[0] if root else ''} ro\n")
    return machine


def trial_entry(machine):
    """Arms, reads what was armed, and checks that an abort leaves no trace."""

    def files():
        # One sample's grubenv has a newline after its padding, which bootsift mends so that GRUB can write.
        return {
            name: text.rstrip(b"#\n") if "grubenv" in name else text
            for name, text in boot_setup(machine).items()
        }

    before = files()
    machine.start()
    [file] = machine.root.rglob("bootsift.cfg")
    subprocess.run(["grub-script-check", file], check=True)
    entry = file.read_text()
    machine.run("abort")
    assert files() == before
    return entry


@pytest.mark.parametrize(
    "sample, release, linux, initrd",
    [
        ("debian10", "4.19.0-9-amd64", "linux /boot/vmlinuz-@", "initrd /boot/initrd.img-@"),
        ("ubuntu1604-lvm-root", "4.10.0-42-generic", "linux /vmlinuz-@.efi.signed", "devicetree /dtb-@"),
        (
            "ubuntu1304-no-next-entry",
            "3.8.0-19-generic",
            "linux /boot/vmlinuz-@",
            "initrd /boot/initrd.img-@",
        ),
        ("ubuntu-2025-osprober", UBUNTU, "linux /boot/vmlinuz-@ root=UUID=c31d", "initrd /boot/initrd.img-@"),
        ("centos7-linux16", EL7, "linux16 /vmlinuz-@", "initrd16 /initramfs-@.img"),
        ("centos8-bls-kernelopts", "5.18.0", "linux /boot/vmlinuz-@", "initrd /boot/initramfs-@.img;"),
        ("rhel8-ppc64le", EL8, "linux /vmlinuz-@", "initrd /initramfs-@.img"),
        (
            "opensuse-leap42-double-header",
            "4.1.12-1-default",
            "linux /boot/vmlinuz-@",
            "initrd /boot/initrd-@",
        ),
        ("tumbleweed-2025", "6.17.5-1-default", "linux /boot/vmlinuz-@", "initrd /boot/initrd-@"),
        ("suse-btrfs-snapper", "4.4.13-46-default", "linux /boot/vmlinuz-@", "initrd /boot/initrd-@"),
        (
            "fedora21-btrfs-subvol",
            FEDORA_21,
            "linux16 /root4/boot/vmlinuz-@",
            "initrd16 /root4/boot/initramfs-@",
        ),
    ],
)
def test_the_entry_is_in_the_distributions_style(tmp_path, sample, release, linux, initrd):
    machine = laid_out(tmp_path, release, sample)
    if "insmod btrfs" in (SAMPLES / sample / "grub.cfg").read_text():
        said = machine.run("check", machine.plan(), status=1).stderr
        assert all(word in said for word in ("btrfs", "kexec", "grub-default"))
        (machine.root / "boot/efi/EFI").mkdir(parents=True)
    entry = trial_entry(machine)
    assert f"if {linux.replace('@', release)}" in entry and initrd.replace("@", release) in entry
    assert "--unrestricted" in entry and "recordfail" not in entry


def test_archs_unversioned_image_gets_its_release_from_the_package(tmp_path):
    machine = laid_out(tmp_path, "6.13.2-arch1-1", "arch-flat", grub="boot/grub")
    machine.write("usr/lib/modules/6.13.2-arch1-1/pkgbase", "linux\n")
    assert re.search(r"6.13.2-arch1-1 +/boot/vmlinuz-linux +running, home", machine.run("kernels").stdout)
    entry = trial_entry(machine)
    assert "linux /boot/vmlinuz-linux " in entry and "initrd /boot/initramfs-linux.img;" in entry


def test_a_config_on_the_esp_without_the_hook_is_refused_and_works_once_mended(tmp_path):
    release = "3.10.0-1160.99.1.el7.x86_64"
    machine = laid_out(tmp_path, release, "rhel7-osbuild-no-custom", grub="boot/efi/EFI/redhat")
    said = machine.run("check", machine.plan(), status=1).stderr
    assert "/boot/efi/EFI/redhat/grub.cfg does not read custom.cfg" in said
    with open(machine.root / "boot/efi/EFI/redhat/grub.cfg", "a") as config:
        config.write("\n" + re.search("add the line `(.*)`", said)[1] + "\n")
    assert f"linuxefi /vmlinuz-{release} " in trial_entry(machine)


def test_an_endless_recordfail_is_named_and_the_flag_is_cleared(tmp_path):
    machine = laid_out(tmp_path, "3.8.0-19-generic", "ubuntu1304-no-next-entry", grub="boot/grub")
    machine.write("boot/grub/grubenv", "# GRUB Environment Block\nrecordfail=1\n".ljust(1024, "#"))
    assert "GRUB_RECORDFAIL_TIMEOUT" in machine.start().stderr
    assert machine.grub_variables() == {"bootsift_next": "1"}


def test_kernels_shows_what_grubby_would(tmp_path):
    shown = laid_out(tmp_path, "5.18.0", "centos8-bls-kernelopts").run("kernels").stdout
    table, first, rescue = shown.split("\n\n")
    assert table.splitlines()[1:] == ["5.18.0   /boot/vmlinuz-5.18.0  running, home"]
    assert 'args="ro crashkernel=auto rhgb quiet console=ttyS1,57600n8"' in first
    assert 'id="9af7b02ac08149d985841c07c8ff366e-5.18.0"' in first and "index=1" in rescue


def test_a_config_with_no_entries_of_its_own_uses_the_bls_files(tmp_path):
    machine = laid_out(tmp_path, FEDORA_42, "rhel-cloud-blscfg", "fedora42-bls-boom")
    assert " bls, since " in machine.run("check", machine.plan()).stdout
    assert 'args="ro rd.lvm.lv=fedora/root rhgb quiet"' in machine.run("kernels").stdout
    assert f"linux /vmlinuz-{FEDORA_42} " in trial_entry(machine)
    shutil.rmtree(machine.root / "boot/loader")
    assert "no entry in /boot/grub2/grub.cfg" in machine.run("check", machine.plan(), status=1).stderr


def test_systemd_boot_with_a_glob_for_its_default(tmp_path):
    release, top = "5.6.6-300.fc32.x86_64", "/de8380606ce44a2dabad127eb049acbe/5_6_6_300_fc32_x86_64"
    machine = laid_out(tmp_path, release, "fedora32-sdboot")
    for name in ("linux", "initrd"):
        machine.write(f"boot{top}/{name}", "stand-in")
    machine.start('[matrix]\nflags = ["pti=off", "pti=on"]\n' + benchmark())
    entry = loaders.SystemdBoot.trial_entry(machine)
    assert (entry["linux"], entry["initrd"]) == (f"{top}/linux", f"{top}/initrd")


@pytest.mark.parametrize("variant, status", [("correct", 0), ("wrong1", 0), ("wrong2", 1)])
def test_a_grubenv_is_used_if_grub_could_use_it(tmp_path, variant, status):
    machine = laid_out(tmp_path, EL7, "centos7-linux16")
    machine.write("boot/grub2/grubenv", (SAMPLES / f"grubenv-variants/grubenv.{variant}").read_bytes())
    said = machine.run("start", machine.plan(), "--yes", status=status).stderr
    listed = subprocess.run(
        ["grub-editenv", machine.root / "boot/grub2/grubenv", "list"], capture_output=True
    )
    assert "is damaged" in said if status else b"bootsift_next=1" in listed.stdout
