"""Machines that cannot reboot alone, the watchdog, and last words."""

import pytest
from faults import STATE, assert_ends_well
from machine import HOLD, HOME_LINE, PTI_MATRIX, Machine, benchmark, snapshot, wait_for

SWAP = "swap /dev/sda3 /dev/urandom swap"
UNITS = "etc/systemd/system"
WATCHDOG_START = {"watchdog_start": "outb 0x443 0x0e"}


def with_systemd(machine):
    for directory in ("run/systemd/system", UNITS):
        (machine.root / directory).mkdir(parents=True)


@pytest.mark.parametrize(
    "crypttab, words, outcome",
    [
        ("vault UUID=77aa none luks,discard", "", "refused"),
        ("vault\t/dev/sda2", "", "refused"),
        ("vault UUID=77aa group luks,keyscript=decrypt_keyctl", "", "refused"),
        ("vault UUID=77aa - tpm2-device=auto,tpm2-pin=yes", "", "refused"),
        ("", "rd.luks.uuid=77aa", "refused"),
        (SWAP, "cryptdevice=UUID=77aa:vault", "refused"),
        ("vault UUID=77aa /key", "rd.luks.uuid=88bb rd.luks.uuid=77aa", "refused"),
        ("vault UUID=77aa none tpm2-device=auto", "rd.luks.uuid=luks-77aa", "warned"),
        ("", "rd.luks.name=77aa=vault rd.luks.options=tpm2-device=auto", "warned"),
        ("vault UUID=77aa /key luks", "rd.luks.uuid=77aa", "fine"),
        (f"# vault UUID=77aa none\n{SWAP}\nspare UUID=99 none noauto", "", "fine"),
    ],
)
def test_a_passphrase_is_refused_and_a_tpm_is_warned_of(tmp_path, crypttab, words, outcome):
    machine = Machine(tmp_path, home_line=f"{HOME_LINE} {words}")
    machine.write("etc/crypttab", crypttab + "\n")
    said = machine.run("check", machine.plan(), status=int(outcome == "refused")).stderr
    assert ("attended = true" in said, "TPM" in said) == (outcome == "refused", outcome == "warned")


@pytest.mark.parametrize(
    "old, new", [("set timeout=5", "set timeout=-1"), ("load_env", "cryptomount -u 77aa")]
)
def test_a_grub_that_waits_for_a_key_is_refused(grub_machine, old, new):
    menu = grub_machine.root / "boot/grub/grub.cfg"
    menu.write_text(menu.read_text().replace(old, new))
    assert "attended = true" in grub_machine.run("check", grub_machine.plan(), status=1).stderr


def test_attended_allows_a_passphrase_and_lifts_every_time_limit(machine):
    with_systemd(machine)
    machine.start(boot={"timeout": "7m"})
    assert "OnBootSec=420" in (machine.root / UNITS / "bootsift-guard.timer").read_text()
    assert "rd.timeout=420" in machine.armed()[1]
    machine.run("abort")

    machine.write("etc/crypttab", "vault UUID=77aa none luks\n")
    machine.start(boot={"attended": True})
    assert "timeout" not in machine.armed()[1] and not list(machine.root.rglob("bootsift-guard*"))
    assert_ends_well(machine)


def test_a_run_holds_off_suspend_the_lid_and_upgrade_timers(machine):
    with_systemd(machine)
    machine.write(f"{UNITS}/timers.target.wants/apt-daily-upgrade.timer", "")
    machine.start()
    assert "bootsift-awake.service" in (machine.root / UNITS / "bootsift.service").read_text()
    assert "sleep:idle:handle-lid-switch" in (machine.root / UNITS / "bootsift-awake.service").read_text()
    masks = [word for word in machine.armed()[1].split() if word.startswith("systemd.mask")]
    assert masks == ["systemd.mask=apt-daily-upgrade.timer"]


def test_out_of_tree_modules_that_a_kernel_lacks_are_warned_of(machine):
    loaded = {"zfs": " (PO)", "nvidia_drm": " (POE)", "ext4": "", "staged": " (C)"}
    machine.write("proc/modules", "".join(f"{name} 1 0 - Live 0x0{mark}\n" for name, mark in loaded.items()))
    machine.write("lib/modules/6.1.0/modules.dep", "updates/dkms/nvidia-current-drm.ko.xz:\n")
    machine.write("lib/modules/6.6.0/modules.dep", "extra/zfs.ko:\nextra/nvidia-drm.ko:\n")
    plan = machine.plan('[matrix]\nkernels = "all"\n' + benchmark())
    [warning] = machine.run("check", plan).stderr.splitlines()
    assert "6.1.0 lacks the out-of-tree modules zfs, which" in warning


def test_check_lists_what_the_machine_survives(grub_machine):
    def needs_a_person(**boot):
        shown = grub_machine.run("check", grub_machine.plan(boot=boot)).stdout
        survived, _, rest = shown.partition("Survives")[2].partition("Needs a person")
        failures = {"a panic", "emergency mode", "total freeze", "hangs early"}
        assert all((failure in survived) != (failure in rest) for failure in failures)
        return {failure for failure in failures if failure in rest}

    assert needs_a_person() == {"emergency mode", "total freeze", "hangs early"}
    with_systemd(grub_machine)
    grub_machine.write("dev/watchdog", "")
    assert needs_a_person() == {"hangs early"}
    assert needs_a_person(**WATCHDOG_START) == set()
    assert needs_a_person(attended=True, safety_flags="") == {"a panic", "emergency mode", "hangs early"}
    grub_machine.write("sys/class/watchdog/watchdog0/nowayout", "1\n")
    assert needs_a_person() == {"total freeze", "hangs early"}


def test_the_watchdog_is_fed_through_a_trial_and_then_stopped(machine):
    device = machine.root / "dev/watchdog"
    machine.write("dev/watchdog", "")
    machine.start(PTI_MATRIX + benchmark(prepare=HOLD), boot={"watchdog_timeout": "1s"})
    assert device.read_text() == ""
    machine.reboot()
    with machine.held("resume"):
        wait_for(lambda: device.read_text().startswith("..."))
        assert "V" not in device.read_text()
        machine.run("pause")
    assert device.read_text().endswith(".V")


def test_a_watchdog_is_started_from_the_entry_only_if_something_will_tend_it(grub_machine):
    machine = grub_machine
    assert "nothing would feed" in machine.run("check", machine.plan(boot=WATCHDOG_START), status=1).stderr
    boot = WATCHDOG_START | {"watchdog_stop": "echo stopped >> watchdog"}
    at_the_top = {"body": f"attended = true\n{PTI_MATRIX}{benchmark()}"}
    for plan in ({"boot": boot | {"attended": True}}, at_the_top):
        assert "attended" in machine.run("check", machine.plan(**{"boot": boot} | plan), status=2).stderr
    machine.start(boot=boot)
    assert "outb 0x443 0x0e\n  if linux" in (machine.root / "boot/grub/bootsift.cfg").read_text()
    assert_ends_well(machine)
    assert machine.lines("watchdog") == ["stopped"] * 2


@pytest.mark.parametrize("place", ["sys/fs/pstore", "var/lib/systemd/pstore/1700000000/001"])
def test_the_report_shows_a_failed_boots_last_words(machine, place):
    def fate(release, line):
        if "pti=on" not in line:
            return "boots"
        log = f"boot {len(machine.history)}\n\x1b[2JBUG: in frob\nKernel panic - not syncing\nCall Trace:\n"
        machine.write(f"{place}/dmesg-ramoops-0", log)
        return "dies"

    older = f"{place}/dmesg-ramoops-9"
    machine.write(older, "Kernel panic - last year\n")
    machine.start()
    healthy, failed = machine.run_to_end(fate)["configs"]
    assert (healthy["last_words"], failed["status"]) == (None, "failed-to-boot")
    assert failed["last_words"].endswith("BUG: in frob\nKernel panic - not syncing")
    text = machine.run("report").stdout
    assert "BUG: in frob" in text and "last year" not in text and "\x1b" not in text
    assert (machine.root / older).exists()
    assert any(b"Call Trace" in (kept or b"") for kept in snapshot(machine.root / STATE / "runs").values())
