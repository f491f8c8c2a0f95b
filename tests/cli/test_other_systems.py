"""Inits, firmware and ways of booting other than Debian 12's."""

import shutil
import struct

import loaders
import pytest
from loaders import EFI_VARIABLES, MACHINE_ID, boot_setup, turn_on_secure_boot, unified_image
from machine import HOME_LINE, PTI_MATRIX, Machine, benchmark, snapshot

TWO_KERNELS = '[matrix]\nkernels = ["6.1.0", "running"]\n' + benchmark()
START_ORDER = "TARGETS = cron rc.local\nINTERACTIVE =\nrc.local: cron\n"


def refusal(machine, body=None):
    return machine.run("check", machine.plan(body), status=1).stderr


def statuses(report):
    return [config["status"] for config in report["configs"]]


@pytest.mark.parametrize("renumbered", [False, True])
def test_sysvinit_is_told_of_the_service_in_its_start_order(machine, renumbered):
    machine.write("etc/init.d/.depend.start", START_ORDER)
    (links := machine.root / "etc/rc2.d").mkdir()
    before = snapshot(machine.root / "etc")
    machine.start()
    order = (machine.root / "etc/init.d/.depend.start").read_text().splitlines()
    assert (order[0], order[-1]) == ("TARGETS = cron rc.local bootsift", "bootsift: cron rc.local")
    if renumbered:
        (links / "S99bootsift").rename(links / "S04bootsift")
    machine.run_to_end()
    assert snapshot(machine.root / "etc") == before


@pytest.mark.parametrize("directories", ["", "etc/rc2.d run/openrc"])
def test_openrc_gets_a_script_of_its_own_kind(machine, directories):
    for directory in ["etc/init.d", "etc/runlevels/default", *directories.split()]:
        (machine.root / directory).mkdir(parents=True)
    before = snapshot(machine.root / "etc")
    machine.start()
    assert (machine.root / "etc/runlevels/default/bootsift").read_text().startswith("#!/sbin/openrc-run\n")
    assert not list(machine.root.glob("etc/rc2.d/*"))
    machine.run_to_end()
    assert snapshot(machine.root / "etc") == before


@pytest.mark.parametrize("maker", ["mkinitcpio.conf", "genkernel.conf", "booster.yaml"])
def test_an_initramfs_that_never_gives_up_is_listed_as_needing_a_person(machine, maker):
    machine.write(f"etc/{maker}", "")
    survives, _, needs_person = machine.run("check", machine.plan()).stdout.partition("Needs a person")
    assert "root file system" not in survives and "initramfs waits at a prompt" in needs_person


@pytest.mark.parametrize("kind, word, crypttab, status", [
    ("LUKS2-77aa", "", "", 1),
    ("LUKS2-77aa", "luks.uuid=77aa", "", 1),
    ("PLAIN", "", "", 1),
    ("PLAIN", "", "data /dev/disk/by-label/my-data /etc/key", 1),
    ("LUKS2-77aa", "", "my-root UUID=77aa none noauto", 1),
    ("LUKS2-77aa", "", "other-name UUID=77-aa /etc/key", 0),
    ("LUKS2-77aa", "luks.uuid=77aa luks.key=/key", "", 0),
    ("VERITY-77aa", "", "", 0),
])
def test_the_live_root_shows_whether_it_is_encrypted(tmp_path, kind, word, crypttab, status):
    machine = Machine(tmp_path, home_line=f"{HOME_LINE} {word}".strip())
    machine.write("etc/crypttab", crypttab + "\n")
    machine.write("proc/mounts", "/dev/dm-1 / ext4 rw 0 0\n")
    machine.write("sys/class/block/dm-1/dm/uuid", "LVM-1234\n")
    machine.write("sys/class/block/dm-1/slaves/dm-0", "")
    machine.write("sys/class/block/dm-0/dm/uuid", f"CRYPT-{kind}-my-root\n")
    assert machine.run("check", machine.plan(), status=status).stderr.count("passphrase") == status


def efi_program(signed):
    directories = struct.pack("<I32xII", 16, 0x400 * signed, 8 * signed)
    header = (
        struct.pack("<I4sH14xHH", 0x40, b"PE", 0x8664, 240, 0) + struct.pack("<H106x", 0x20B) + directories
    )
    return (b"MZ".ljust(0x3C, b"\0") + header).ljust(0x408, b"\0")


@pytest.mark.parametrize("kind, image", [
    (loaders.SystemdBoot, f"efi/{MACHINE_ID}/@/linux"),
    (loaders.Grub, "boot/vmlinuz-@"),
    (loaders.Efi, "boot/vmlinuz-@"),
])
def test_secure_boot_refuses_an_installed_kernel_with_no_signature(tmp_path, kind, image):
    machine = kind(tmp_path)
    turn_on_secure_boot(machine)
    machine.write(image.replace("@", "6.12.0"), efi_program(signed=True))
    machine.write(image.replace("@", "6.1.0"), efi_program(signed=False))
    assert refusal(machine, TWO_KERNELS).count("which is not signed") == 1
    machine.write(image.replace("@", "6.1.0"), efi_program(signed=True))
    machine.run("check", machine.plan(TWO_KERNELS))


@pytest.mark.parametrize("kind", [loaders.SystemdBoot, loaders.Efi])
def test_a_kernel_without_efi_variables_goes_home_to_arm_the_next(tmp_path, kind):
    machine = kind(tmp_path)
    before = boot_setup(machine)
    variables, hidden = machine.root / EFI_VARIABLES, tmp_path / "hidden"
    machine.start(TWO_KERNELS, boots=2)
    while machine.reboot_requests():
        machine.reboot()
        if machine.booted[0] == "6.1.0":
            shutil.move(variables, hidden)
        machine.run("resume")
        if hidden.exists():
            assert not variables.exists()
            shutil.move(hidden, variables)
    report = machine.report()
    assert (report["state"], [config["boots"] for config in report["configs"]]) == ("done", [2, 2])
    after = [later for boot, later in zip(machine.history, machine.history[1:]) if boot[0] == "6.1.0"]
    assert after == [machine.home] * 2 and boot_setup(machine) == before
    assert not [warning for warning in report["warnings"] if "tidied" in warning or "went down" in warning]


def test_another_ostree_deployment_is_refused(tmp_path):
    machine = loaders.Bls(tmp_path, home_line=f"{HOME_LINE} ostree=/ostree/boot.1/new/0")
    machine.add_entry("6.1.0", f"{HOME_LINE} ostree=/ostree/boot.1/old/0")
    assert "6.1.0 belongs to another ostree deployment" in refusal(machine, TWO_KERNELS)
    machine.run("check", machine.plan())
    machine.write("run/ostree/staged-deployment", "")
    assert "is staged" in refusal(machine)


def test_blscfg_adds_the_files_that_grubenv_names(tmp_path):
    machine = loaders.Bls(tmp_path)
    machine.write("boot/early.cpio", "microcode")
    machine._write_grubenv(
        machine.grub_variables() | {"early_initrd": "early.cpio", "devicetree": "dtb/a.dtb"}
    )
    machine.start()
    entry = (machine.root / "boot/grub2/bootsift.cfg").read_text().replace("'", "")
    assert "initrd /early.cpio /initrd.img-6.12.0" in entry and "devicetree /dtb/a.dtb" in entry


def test_a_kdump_kernel_is_no_trial_and_its_log_is_the_last_words(machine):
    machine.start()
    for _ in range(2):
        machine.reboot()
        machine.write(
            "var/crash/202601010000/dmesg.202601010000",
            f"Command line: {machine.booted[1]}\nKernel panic: planted\n",
        )
        machine.write("proc/vmcore", "")
        assert (
            "kdump" in machine.run("resume").stderr and not machine.reboot_requests() and not machine.armed()
        )
        (machine.root / "proc/vmcore").unlink()
        machine.step()
    report = machine.run_to_end()
    assert statuses(report) == ["failed-to-boot", "measured"] and "Kernel panic: planted" in str(report)


def test_petitboot_is_not_taken_for_grub(tmp_path):
    machine = loaders.Grub(tmp_path)
    machine.write("sys/firmware/opal/msglog", "")
    assert "petitboot" in refusal(machine)


def test_a_stub_that_only_picks_a_device_tree_is_no_unified_image(tmp_path):
    machine = loaders.Grub(tmp_path)
    machine.write("boot/vmlinuz-6.1.0", unified_image("6.1.0", dtbauto=b"tree", initrd=b"initrd"))
    assert "unified kernel image" in refusal(machine, TWO_KERNELS)
    machine.write("boot/vmlinuz-6.1.0", unified_image("6.1.0", dtbauto=b"tree"))
    machine.run("check", machine.plan(TWO_KERNELS))


def test_a_grub_that_was_replaced_is_left_alone(tmp_path):
    machine = loaders.Efi(tmp_path)
    machine.write(
        "boot/grub/grub.cfg", (loaders.Grub(tmp_path / "old").root / "boot/grub/grub.cfg").read_text()
    )
    assert statuses(machine.finish()) == ["measured"] * 2
    assert machine.report()["method"] == "efi"
    assert "by hand" in machine.run("adopt", "6.12.0 pti=off", "--yes", status=1).stderr


@pytest.mark.parametrize("opening", ["built=in BOOT_IMAGE=/vmlinuz", "placeholder"])
def test_grub_is_known_under_uefi_when_its_word_is_not_first(tmp_path, opening):
    machine = loaders.Efi(tmp_path)
    shutil.copytree(loaders.Grub(tmp_path / "old").root / "boot/grub", machine.root / "boot/grub")
    machine.write("proc/cmdline", f"{opening} {HOME_LINE}\n")
    assert " grub, since " in machine.run("check", machine.plan()).stdout


def test_efi_keeps_one_entry_through_a_run_and_out_of_the_boot_order(tmp_path):
    machine = loaders.Efi(tmp_path)
    order = machine.variable("BootOrder").stat()
    machine.start(TWO_KERNELS, boots=2)
    with machine.variable("Boot0001").open("rb") as first:
        for _ in range(3):
            machine.step()
            assert machine.armed()[1].startswith(r"initrd=\bootsift\initrd1 root=")
            first.seek(0)
            assert first.read() == machine.variable("Boot0001").read_bytes()
    assert not machine.variable("Boot0002").exists()
    assert machine.variable("BootOrder").stat().st_mtime_ns == order.st_mtime_ns


def test_efi_is_refused_where_only_shim_knows_the_keys(tmp_path):
    machine = loaders.Efi(tmp_path)
    turn_on_secure_boot(machine)
    machine.write(f"{EFI_VARIABLES}/MokListRT-605dab50-e046-4300-abb6-3dd810dd8b23", b"\6\0\0\0keys")
    assert "through shim" in refusal(machine)


def test_tryboot_keeps_the_owners_settings_and_tells_the_reboot(tmp_path):
    machine = loaders.RaspberryPi(tmp_path)
    machine.start(boot={"reboot": "echo $BOOTSIFT_TRYBOOT | tee -a flags >>reboot-requests"})
    assert (machine.root / "boot/firmware/tryboot.txt").read_text().splitlines()[1:] == [
        *("arm_64bit=1", "os_prefix=current/", "[cm4]", "otg_mode=1", "[all]", "auto_initramfs=0"),
        *(
            "kernel=/bootsift/kernel",
            "cmdline=/bootsift-cmdline.txt",
            "initramfs /bootsift/initrd1 followkernel",
        ),
    ]
    machine.run_to_end()
    assert machine.lines("flags") == ["1", "1", "0"]


@pytest.mark.parametrize("name, text", [("tryboot.txt", "kernel=a"), ("autoboot.txt", "tryboot_a_b=1")])
def test_the_owners_own_use_of_tryboot_is_left_alone(tmp_path, name, text):
    machine = loaders.RaspberryPi(tmp_path)
    machine.write(f"boot/firmware/{name}", text)
    before = boot_setup(machine)
    assert name in refusal(machine)
    machine.run("abort", status=None)
    assert boot_setup(machine) == before


@pytest.mark.parametrize("form, expected", [("{word} {line}", "measured"), ("{line} {word}", "mismatch")])
def test_the_firmwares_word_counts_only_if_it_has_the_last_say(machine, form, expected):
    machine.start(
        PTI_MATRIX.replace("pti=off", "numa_policy=default").replace("pti=on", "numa_policy=local")
        + benchmark()
    )
    report = machine.run_to_end(
        lambda release, line: (release, form.format(word="numa_policy=interleave", line=line)), status=None
    )
    assert statuses(report) == [expected] * 2
