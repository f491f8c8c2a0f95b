"""Single hazards on the small machine, each with a plan of its own."""

import promises
import pytest
from vm import devices, guest, small, xfs
from vm.qemu import Machine

pytestmark = pytest.mark.slow

TRIAL_ENTRY = "Booting `bootsift trial'"


def plan(*, flags='["pti=off"]', benchmarks='{ name = "b", command = "touch ran" }', boot="", hooks=""):
    return f"""
name = "hazard"
benchmark = [{benchmarks}]
matrix = {{ flags = {flags} }}
measure = {{ boots = 1, samples = 1, warmup = 0, settle = "0s" }}

[boot]
grace = "0s"
{boot}

[hooks]
{hooks}
"""


def run_to_the_end(disk, **options):
    with Machine(disk, **options) as machine:
        machine.wait_for_power_off(timeout=900)
    return machine.console.lines


def test_the_watchdog_spares_a_long_benchmark_and_ends_a_freeze(image):
    benchmarks = """
        { name = "long", command = "sleep 25; cat /sys/class/watchdog/watchdog0/timeout >timeout" },
        { name = "freezes", command = "./freeze-once" },
    """
    files = guest.plan_runner(plan(benchmarks=benchmarks, boot='watchdog_timeout = "10s"'))
    freeze = "[ -e froze ] || { touch froze; sync; kill -STOP $(pidof bootsift); }"
    files.script(f"{guest.PLAN_DIRECTORY}/freeze-once", freeze)
    files.update(devices.drivers("watchdog", "i6300esb"))
    disk = small.create(image, files)
    before = promises.boot_set_up(disk)

    boots = guest.boots(run_to_the_end(disk, extra_args=["-device", "i6300esb"]))

    promises.assert_came_home(boots, disk, before)
    assert [bool(boot.marker) for boot in boots] == [False, True, False, True, False]
    assert disk.read(f"{guest.PLAN_DIRECTORY}/timeout") == b"10\n"
    (config,) = promises.finished_configs(disk).values()
    assert config["failures"] == []
    elapsed = {s["benchmark"]: s["boots"] for s in config["samples"] if s["metric"] == "elapsed"}
    assert [boot["boot"] for boot in elapsed["long"]] == [1]
    (lost,) = [w for w in guest.saved_report(disk)["warnings"] if "went down" in w]
    assert "while freezes ran" in lost


def test_bootsift_off_on_the_line_stops_the_run(image):
    edit = "sed -i 's/bootsift.trial=/bootsift.off &/' /boot/grub/bootsift.cfg"
    disk = small.create(image, guest.plan_runner(plan(hooks=f'before_reboot = "{edit}"')))
    before = guest.snapshot(disk, "/boot")

    lines = run_to_the_end(disk)
    home, edited = guest.boots(lines)
    assert edited.marker and "bootsift.off" in edited.words
    assert any("is paused, and the machine is not armed" in line for line in lines)
    assert guest.differences(before, guest.snapshot(disk, "/boot")) == []

    assert guest.boots(run_to_the_end(disk)) == [home]
    assert not disk.exists(f"{guest.PLAN_DIRECTORY}/ran")


def test_a_grubenv_that_grub_cannot_write_means_home(image):
    # GRUB reads a file with a hole in it, but will not write to one.
    hook = 'before_reboot = "truncate -s 16384 /boot/grub/grubenv"'
    disk = small.create(image, guest.plan_runner(plan(hooks=hook)))

    lines = run_to_the_end(disk)

    first, second = guest.boots(lines)
    assert first == second
    assert any("sparse file not allowed" in line for line in lines)
    report = guest.saved_report(disk)
    assert report["state"] == "failed"
    assert "ignored the one-shot" in report["reason"]
    assert b"bootsift" not in disk.read("/boot/grub/grubenv")
    assert disk.list_directory("/boot/grub") == ["grub.cfg", "grubenv", "i386-pc"]


def test_a_read_only_disk_means_home(image):
    disk = small.create(image, guest.plan_runner(plan()))
    run_to_the_end(disk, extra_args=["-no-reboot"])

    with Machine(disk, read_only=True) as machine:
        machine.console.wait_for("failure writing sector")
        assert "GNU/Linux" in machine.console.wait_for("Booting `.*")[0]
    # It was armed all along.
    with Machine(disk) as machine:
        assert TRIAL_ENTRY in machine.console.wait_for("Booting `.*")[0]


def test_an_xfs_boot_is_armed_without_being_unmounted(image):
    reset = 'reboot = "echo b >/proc/sysrq-trigger"'
    text = plan(flags='["pti=off", "pti=on"]', boot=reset, hooks='on_finish = "./survey >after"')
    files = guest.plan_runner(text)
    survey = "grep ' /boot ' /proc/mounts; ls -AR /boot; cat /boot/grub/grub.cfg /boot/grub/grubenv"
    files.script(f"{guest.PLAN_DIRECTORY}/survey", survey)
    once = f"cd {guest.PLAN_DIRECTORY}; [ -e before ] || ./survey >before"
    files.script("/etc/rc2.d/S30survey", once)
    disk = xfs.create(image, files)

    lines = run_to_the_end(disk)

    home, off, on, last = guest.boots(lines)
    assert (off.pti, on.pti, last) == (False, True, home)
    assert sum(TRIAL_ENTRY in line for line in lines) == 2
    assert not any("Restarting system" in line for line in lines)
    assert [c["status"] for c in promises.finished_configs(disk).values()] == ["measured"] * 2
    before = disk.read(f"{guest.PLAN_DIRECTORY}/before").decode()
    assert "/boot xfs rw" in before
    assert disk.read(f"{guest.PLAN_DIRECTORY}/after").decode() == before
