"""What is particular to one loader, and how `auto` chooses."""

import re
import shlex
import subprocess

import loaders
import pytest
from loaders import MACHINE_ID, boot_setup, loader_variable, set_loader_variable, unified_image
from machine import HOLD, HOME_LINE, PTI_MATRIX, benchmark


def refusal(machine, body=None, **plan):
    return machine.run("check", machine.plan(body, **plan), status=1).stderr


def loader_row(machine):
    [row] = [
        row for row in machine.run("check", machine.plan()).stdout.splitlines() if row.startswith("Loader")
    ]
    return row.removeprefix("Loader").strip()


def rewrite(machine, file, old, new):
    text = (machine.root / file).read_text()
    assert old in text
    machine.write(file, text.replace(old, new))


def test_auto_believes_the_boot_before_the_files(tmp_path):
    machine = loaders.SystemdBoot(tmp_path)
    machine.write(
        "boot/grub/grub.cfg", (loaders.Grub(tmp_path / "old").root / "boot/grub/grub.cfg").read_text()
    )
    assert (
        loader_row(machine) == "systemd-boot, since the EFI variable LoaderInfo says 'systemd-boot 252.39-1'"
    )
    machine.write("proc/cmdline", f"BOOT_IMAGE=/boot/vmlinuz-6.12.0 {HOME_LINE}")
    assert loader_row(machine).startswith("grub, since the command line begins with GRUB's BOOT_IMAGE=")
    loader_variable(machine, "LoaderInfo").unlink()
    machine.write("proc/cmdline", f"initrd=\\initrd {HOME_LINE}")
    assert loader_row(machine).startswith("systemd-boot, since /efi/loader/loader.conf is there")
    machine.write("proc/cmdline", HOME_LINE)
    assert "does not show which" in refusal(machine)
    set_loader_variable(machine, "LoaderInfo", "Limine 9.0")
    machine.write("efi/EFI/limine/limine.efi", "a loader")
    assert loader_row(machine).startswith("efi, since the EFI variable LoaderInfo says 'Limine 9.0'")


@pytest.mark.parametrize("uefi, directory", [(True, "boot/efi/EFI/centos"), (False, "boot/grub")])
def test_the_firmware_decides_between_two_full_configs(grub_machine, uefi, directory):
    menu = (grub_machine.root / "boot/grub/grub.cfg").read_text()
    grub_machine.write("boot/efi/EFI/centos/grub.cfg", menu)
    grub_machine.write("boot/efi/EFI/another/grub.cfg", menu.replace("UUID=1234", "UUID=9999"))
    if uefi:
        grub_machine.write("sys/firmware/efi/fw_platform_size", "64")
    before = boot_setup(grub_machine)
    grub_machine.start()
    assert list(grub_machine.root.rglob("bootsift.cfg")) == [grub_machine.root / directory / "bootsift.cfg"]
    grub_machine.run("abort")
    assert boot_setup(grub_machine) == before


@pytest.mark.parametrize("esp", ["", "/dev/md1 /boot/efi vfat rw 0 0"])
def test_without_an_esp_that_grub_can_write_the_other_methods_are_named(tmp_path, esp):
    machine = loaders.GrubOnBtrfs(tmp_path)
    machine.write("proc/mounts", f"/dev/sda2 / btrfs rw 0 0\n{esp}\n")
    assert all(word in refusal(machine) for word in ("btrfs", '"kexec"', '"grub-default"'))
    for method in ("kexec", "grub-default"):
        machine.run("check", machine.plan(boot={"method": method}))


@pytest.mark.parametrize("file, old, new", [
    ("dev/sda2", b"# GRUB Environment Block", b"somebody else's own data"),
    ("boot/grub/grubenv", b"512+1", b"128+1"),
    ("boot/grub/grub.cfg", b"set env_block", b"set other"),
    ("proc/mounts", b"/dev/sda2", b"/dev/md0"),
])
def test_a_raw_sector_is_written_only_where_grub_has_set_it_aside_and_can_clear_it(tmp_path, file, old, new):
    machine = loaders.GrubWithEnvBlock(tmp_path)
    assert "kept in GRUB's env_block" in " ".join(machine.run("check", machine.plan()).stdout.split())
    machine.write("dev/md0", (machine.root / "dev/sda2").read_bytes())
    machine.write(file, (machine.root / file).read_bytes().replace(old, new))
    assert "GRUB cannot clear a one-shot" in refusal(machine)


@pytest.mark.parametrize(
    "kind", [loaders.GrubOnBtrfs, loaders.GrubWithEnvBlock, loaders.Bls, loaders.GrubDefault]
)
def test_grub_accepts_the_script_of_every_method(tmp_path, kind):
    machine = kind(tmp_path)
    machine.start()
    for name in ("custom.cfg", "bootsift.cfg"):
        subprocess.run(["grub-script-check", machine.root / machine.grub / name], check=True)


@pytest.mark.parametrize(
    "old, new, reason",
    [
        ("load_env", "set superusers=root", "asks for a password"),
        ("custom.cfg\n", "custom.cfg\nset default=1\n", "sets `default` after"),
        (
            "set timeout=5\n",
            "set timeout=5\nmenuentry Windows {\nchainloader +1\n}\n",
            "'Windows', is not this",
        ),
    ],
)
def test_a_menu_that_would_not_come_home_is_refused(grub_machine, old, new, reason):
    rewrite(grub_machine, "boot/grub/grub.cfg", old, new)
    assert reason in refusal(grub_machine)


def test_a_password_that_spares_the_default_entry_is_no_obstacle(tmp_path):
    machine = loaders.Bls(tmp_path)
    lock = 'source $prefix/user.cfg\nif [ -n "${GRUB2_PASSWORD}" ]; then\nset superusers=root\nfi'
    rewrite(machine, "boot/grub2/grub.cfg", "load_env", lock)
    machine.write("boot/grub2/user.cfg", "GRUB2_PASSWORD=grub.pbkdf2.sha512.1.AA.BB\n")
    machine.run("check", machine.plan())
    rewrite(machine, f"boot/loader/entries/{MACHINE_ID}-6.12.0.conf", "grub_arg --unrestricted\n", "")
    assert "asks for a password" in refusal(machine)


def test_microcode_comes_first_also_for_a_kernel_with_no_entry(grub_machine):
    rewrite(grub_machine, "boot/grub/grub.cfg", "initrd /boot/", "initrd /boot/intel-ucode.img /boot/")
    for name in ("intel-ucode.img", "vmlinuz-7.0.0", "initrd.img-7.0.0"):
        grub_machine.write(f"boot/{name}", "kernel 7.0.0")
    for release in ("6.1.0", "7.0.0"):
        grub_machine.start(f'[matrix]\nkernels = ["{release}"]\n' + benchmark())
        entry = (grub_machine.root / "boot/grub/bootsift.cfg").read_text()
        assert f"initrd /boot/intel-ucode.img /boot/initrd.img-{release};" in entry
        grub_machine.run("abort")


def test_the_snapshot_that_is_running_gives_the_paths(tmp_path):
    machine = loaders.Grub(tmp_path, home_line="root=UUID=1234 rootflags=subvol=@")
    entries = "".join(
        f"menuentry {top} {{\n"
        f"linux ($root)/{top}/boot/vmlinuz-6.12.0 root=UUID=1234 rootflags=subvol={top}\n}}\n"
        for top in ("old", "@")
    )
    head = "set timeout=1\nset default=1\nset root=hd0\nsearch --set=root --fs-uuid 1234\n"
    machine.write("boot/grub/grub.cfg", f"{head}{entries}source $prefix/custom.cfg\n")
    machine.start()
    assert "linux '/@/boot/vmlinuz-6.12.0' " in (machine.root / "boot/grub/bootsift.cfg").read_text()


def test_bls_entries_and_the_saved_default_are_never_touched(tmp_path):
    machine = loaders.Bls(tmp_path)
    before = boot_setup(machine)
    machine.start()
    now = boot_setup(machine)
    assert {name for name in now if now[name] != before.get(name)} == {
        "boot/grub2/bootsift.cfg", "boot/grub2/custom.cfg", "boot/grub2/grubenv", "etc/kernel/cmdline",
    }
    assert machine.grub_variables()["saved_entry"] == f"{MACHINE_ID}-6.12.0"


def test_kernels_expands_bls_variables_and_stops_at_a_blank_line(tmp_path):
    machine = loaders.Bls(tmp_path)
    rewrite(machine, "boot/grub2/grub.cfg", 'tuned_params=""', 'tuned_params="skew_tick=1 nohz=on"')
    rewrite(machine, f"boot/loader/entries/{MACHINE_ID}-6.1.0.conf", "options", "\noptions")
    table, newest, _, oldest = machine.run("kernels").stdout.split("\n\n")
    assert table.splitlines()[-1].split() == ["6.12.0", "/boot/vmlinuz-6.12.0", "running,", "home"]
    assert newest.splitlines() == [
        "index=0", 'kernel="/boot/vmlinuz-6.12.0"', 'args="ro quiet skew_tick=1 nohz=on"', 'root="UUID=1234"',
        'initrd="/boot/initrd.img-6.12.0"', 'title="Linux (6.12.0)"', f'id="{MACHINE_ID}-6.12.0"',
    ]
    assert "index=2" in oldest and 'args=""' in oldest


@pytest.mark.parametrize("edit", [None, "mine\n"])
@pytest.mark.parametrize("kind", [loaders.Bls, loaders.SystemdBoot])
def test_an_install_hook_finds_the_home_line_for_as_long_as_trial_flags_are_in_force(tmp_path, kind, edit):
    machine = kind(tmp_path)
    lent = machine.root / "etc/kernel/cmdline"
    machine.start()
    machine.step()
    machine.run("abort")
    assert lent.read_text() == f"{HOME_LINE}\n"
    if edit:
        lent.write_text(edit)
    # What systemd would run at the next boot, on the fake machine's files.
    unit = (machine.root / "etc/systemd/system/multi-user.target.wants/bootsift-tidy.service").read_text()
    for command in re.findall(r"ExecStart=-?(.*)", unit):
        subprocess.run(shlex.split(re.sub(" /", " ./", command).replace("$$", "$")), cwd=machine.root)
    assert (lent.read_text() if lent.exists() else None) == edit
    assert not list(machine.root.rglob("bootsift-tidy*"))


@pytest.mark.parametrize("when", ["before", "during"])
def test_the_owners_own_kernel_cmdline_is_kept(tmp_path, when):
    machine = loaders.Bls(tmp_path)
    if when == "during":
        machine.start()
    machine.write("etc/kernel/cmdline", "mine\n")
    if when == "before":
        machine.start()
    machine.run_to_end()
    assert (machine.root / "etc/kernel/cmdline").read_text() == "mine\n"


def test_an_entry_that_copied_a_trials_line_is_mended(tmp_path):
    machine = loaders.Bls(tmp_path)
    machine.start()
    machine.reboot()
    machine.add_entry("6.13.0", machine.booted[1])
    machine.run("resume")
    entry = (machine.root / f"boot/loader/entries/{MACHINE_ID}-6.13.0.conf").read_text()
    assert f"\noptions {HOME_LINE}\ngrub_users" in entry


@pytest.mark.parametrize(
    "version, settings, reason",
    [
        ("245.4", "", "could become systemd-boot's default"),
        ("252", "default *boots*\n", "could become systemd-boot's default"),
        ("252", "default auto-windows\n", "is not this system"),
        ("252", "timeout menu-force\n", "waits for a key"),
    ],
)
def test_a_systemd_boot_that_would_not_come_home_is_refused(tmp_path, version, settings, reason):
    machine = loaders.SystemdBoot(tmp_path)
    set_loader_variable(machine, "LoaderInfo", f"systemd-boot {version}")
    machine.write("efi/loader/loader.conf", settings)
    assert reason in refusal(machine)
    machine.write("efi/loader/loader.conf", f"default {MACHINE_ID}-*\n")
    machine.run("check", machine.plan())


def test_anothers_one_shot_is_warned_of_and_survives_an_abort(tmp_path):
    machine = loaders.SystemdBoot(tmp_path)
    set_loader_variable(machine, "LoaderEntryOneShot", "auto-windows")
    assert "'auto-windows' is pending" in machine.run("check", machine.plan()).stderr
    machine.run("abort")
    assert loader_variable(machine, "LoaderEntryOneShot").exists()


@pytest.mark.parametrize(
    "line, secure, works", [("ro", False, True), (None, True, True), ("ro", True, False)]
)
def test_a_unified_image_works_where_its_line_can_be_set(tmp_path, line, secure, works):
    machine = loaders.SystemdBoot(tmp_path)
    machine.write("efi/EFI/Linux/arch.efi", unified_image("6.15.1-arch1", line))
    if secure:
        loaders.turn_on_secure_boot(machine)
    body = '[matrix]\nkernels = ["6.15.*"]\nflags = ["pti=off", "pti=on"]\n' + benchmark()
    if works:
        machine.start(body)
        entry = machine.trial_entry()
        assert (
            entry["efi"] == "/EFI/Linux/arch.efi" and "pti=off" in entry["options"] and "initrd" not in entry
        )
    else:
        assert "under Secure Boot" in refusal(machine, body)


@pytest.mark.parametrize("kind", [loaders.Grub, loaders.Kexec])
def test_other_loaders_refuse_a_unified_image(tmp_path, kind):
    machine = kind(tmp_path)
    (machine.work / "uki.efi").write_bytes(unified_image("6.15.1"))
    assert "unified kernel image" in refusal(machine, '[matrix]\nkernels = ["./uki.efi"]\n' + benchmark())


def test_kexec_starts_each_trial_and_a_real_reboot_goes_home(tmp_path):
    machine = loaders.Kexec(tmp_path)
    machine.start(boot={"reboot": "echo >> reboot-requests; echo $BOOTSIFT_KEXEC >> ways"})
    assert any("kexec" in warning for warning in machine.run_to_end()["warnings"])
    assert machine.lines("ways") == ["1", "1", "0"]


def test_kexec_gets_several_initrds_as_one(tmp_path):
    machine = loaders.Kexec(tmp_path)
    rewrite(machine, "boot/grub/grub.cfg", "initrd /boot/", "initrd /boot/amd-ucode.img /boot/")
    machine.write("boot/amd-ucode.img", "ucode")
    machine.start()
    with open(machine.arguments()[-1].removeprefix("--initrd="), "rb") as initrd:
        assert initrd.read() == b"ucode\0\0\0initrd 6.12.0"


@pytest.mark.parametrize("setting, marked", [("LOAD_KEXEC=true", True), ('#LOAD_KEXEC="true"', False)])
def test_debians_kexec_at_shutdown_is_held_off(grub_machine, setting, marked):
    grub_machine.write("etc/default/kexec", setting + "\n")
    grub_machine.start()
    assert (grub_machine.root / "no-kexec-reboot").exists() == marked


def test_grub_default_says_that_it_needs_a_person_and_never_reboots_a_failed_trial(tmp_path):
    machine = loaders.GrubDefault(tmp_path)
    (machine.root / "run/systemd/system").mkdir(parents=True)
    assert "needs a person" in machine.start().stderr
    assert "panic" not in machine.armed()[1] and not list(machine.root.rglob("bootsift-guard*"))
    assert "reboot" not in (machine.root / "boot/grub/bootsift.cfg").read_text()


def test_grub_default_is_restored_before_even_a_hook_runs(tmp_path):
    machine = loaders.GrubDefault(tmp_path)
    before = boot_setup(machine)
    machine.start(PTI_MATRIX + benchmark() + f"[hooks]\nafter_boot = '{HOLD}'\n")
    machine.reboot()
    with machine.held("resume"):
        assert boot_setup(machine) == before


def test_grub_default_refuses_to_look_for_a_kernel_that_does_not_boot(tmp_path):
    body = '[bisect]\nover = "kernels"\ngood = "6.1.0"\nbad = "6.12.0"\n'
    assert "kexec" in refusal(loaders.GrubDefault(tmp_path), body, boots=None)


@pytest.mark.parametrize("options", ["root=UUID=9999 ro", f"{HOME_LINE} single"])
def test_a_default_entry_that_is_not_this_systems_ordinary_boot_is_refused(tmp_path, options):
    bls, systemd_boot = loaders.Bls(tmp_path / "a"), loaders.SystemdBoot(tmp_path / "b")
    bls.add_entry("6.12.0", options)
    rewrite(systemd_boot, f"efi/loader/entries/{MACHINE_ID}-6.12.0.conf", HOME_LINE, options)
    for machine in (bls, systemd_boot):
        assert "a run would end there" in refusal(machine)


def test_kexec_checks_the_menu_that_leads_home(tmp_path):
    machine = loaders.Kexec(tmp_path)
    rewrite(machine, "boot/grub/grub.cfg", "timeout=5", "timeout=-1")
    assert "waits for a key" in refusal(machine)


def test_a_fallback_initrd_and_a_live_system_are_passed_over(tmp_path):
    machine = loaders.SystemdBoot(tmp_path)
    entry = (machine.root / f"efi/loader/entries/{MACHINE_ID}-6.1.0.conf").read_text()
    machine.write("efi/loader/entries/z-fallback.conf", entry.replace("/initrd", "/initrd-fallback.img"))
    machine.write("efi/loader/entries/z-recovery.conf", "linux /casper/vmlinuz\noptions boot=casper\n")
    machine.write("efi/casper/vmlinuz", "kernel live")
    machine.write("efi/loader/loader.conf", f"default {MACHINE_ID}-6.12.0\n")
    set_loader_variable(machine, "LoaderEntrySelected", f"{MACHINE_ID}-6.12.0.conf")
    assert "3 configs" in machine.start('[matrix]\nkernels = "all"\n' + benchmark()).stderr
    assert machine.trial_entry()["initrd"] == f"/{MACHINE_ID}/6.1.0/initrd"


def test_a_grub_with_no_config_is_not_taken_for_systemd_boot(tmp_path):
    machine = loaders.SystemdBoot(tmp_path)
    set_loader_variable(machine, "LoaderInfo", "GRUB2 2.12")
    machine.write("efi/EFI/opensuse/grub.efi", "a loader")
    assert re.search(r"Loader +efi, since .*grub2-bls", machine.run("check", machine.plan()).stdout)
