"""The machine changes under a run. Each case ends unarmed or safely armed, says why, and loses no result."""

import sqlite3
from contextlib import closing

import pytest
from faults import STATE, assert_ends_well, measured_boots, no_space, read_only
from machine import HOLD, HOME_LINE, PTI_MATRIX, benchmark, snapshot

TWO_KERNELS = '[matrix]\nkernels = ["6.1.0", "6.6.0"]\n' + benchmark()


def edit_state(machine, statement):
    with closing(sqlite3.connect(machine.root / STATE / "state.db")) as database, database:
        database.execute(statement)


def into_second_trial(machine, **plan):
    """One result is stored, and the next trial has booted, but bootsift has not yet run in it."""
    machine.start(**plan)
    machine.step()
    machine.reboot()


@pytest.mark.parametrize("file", ["vmlinuz-6.6.0", "initrd.img-6.6.0"])
def test_a_kernel_removed_in_mid_run_costs_no_boot(grub_machine, file):
    grub_machine.start(TWO_KERNELS)
    (grub_machine.root / "boot" / file).unlink()
    kept, lost = grub_machine.run_to_end()["configs"]
    assert (kept["status"], lost["status"]) == ("measured", "failed-to-boot") and file in lost["problem"]
    assert len(grub_machine.history) == 2 and grub_machine.at_home()


def test_a_kernel_upgraded_between_arming_and_booting_is_not_measured(machine):
    machine.start(TWO_KERNELS)
    machine.write("boot/vmlinuz-6.1.0", "kernel 6.1.0, with this week's fixes")
    upgraded, other = machine.run_to_end()["configs"]
    assert (upgraded["status"], other["status"]) == ("mismatch", "measured")
    assert "replaced" in upgraded["problem"]


@pytest.mark.parametrize("in_trial", [False, True])
def test_a_new_default_is_noticed_and_gets_no_trial_flags(grub_machine, in_trial):
    machine = grub_machine
    machine.start()
    if in_trial:
        machine.reboot()
    menu = machine.root / "boot/grub/grub.cfg"
    entry = f"menuentry new {{\n  linux /boot/vmlinuz-7.0.0 {HOME_LINE} new\n}}\n"
    machine.write("boot/vmlinuz-7.0.0", "kernel 7.0.0")
    updated = menu.read_text().replace("menuentry", entry + "menuentry", 1)
    menu.write_text(updated)
    machine.home = ("7.0.0", f"{HOME_LINE} new")
    if in_trial:
        machine.run("resume")
    assert any("default is now 7.0.0" in warning for warning in assert_ends_well(machine)["warnings"])
    assert all(release == "6.12.0" and "new" not in line.split() for release, line in machine.history[:-1])
    assert menu.read_text() == updated


def test_an_update_grub_that_drops_custom_cfg_stops_the_run(grub_machine):
    machine = grub_machine
    machine.start()
    machine.reboot()
    menu = machine.root / "boot/grub/grub.cfg"
    sound = menu.read_text()
    menu.write_text(sound.replace("source $prefix/custom.cfg\n", ""))
    assert "does not read custom.cfg" in machine.run("resume", status=None).stderr
    assert machine.run_to_end(status=1)["state"] == "failed" and machine.at_home()
    menu.write_text(sound)
    machine.run("continue")
    assert_ends_well(machine)


@pytest.mark.parametrize("years", [-20, 20])
def test_a_clock_that_jumps_changes_no_result(machine, years):
    into_second_trial(machine)
    edit_state(machine, f"UPDATE events SET time = time - {years * 365 * 86_400_000}")
    machine.run("resume")
    warnings = assert_ends_well(machine)["warnings"]
    assert any("clock" in warning for warning in warnings) == (years < 0)


def test_a_second_process_leaves_the_first_alone(machine):
    machine.start(PTI_MATRIX + benchmark(prepare=HOLD))
    machine.reboot()
    with machine.held("resume") as worker:
        assert "already at work" in machine.run("resume").stderr
        assert "already going" in machine.run("continue", status=1).stderr
        assert worker.poll() is None and not machine.armed() and not machine.reboot_requests()
    machine.run("resume")
    assert_ends_well(machine)


def test_starts_at_the_same_moment_take_turns(grub_machine):
    plan = grub_machine.plan()
    for start in [grub_machine.spawn("start", plan, "--yes") for _ in range(3)]:
        said = start.communicate(timeout=60)
        assert start.returncode == 0, said
    assert grub_machine.reboot_requests() == 1
    assert_ends_well(grub_machine)
    assert [measured_boots(grub_machine.report(run)) for run in (1, 2, 3)] == [[1, 1]] * 3


def test_a_full_state_disk_sends_the_machine_home(any_machine):
    machine = any_machine
    into_second_trial(machine)
    full = no_space(machine, f"{STATE}/state.db", f"{STATE}/state.db-wal")
    assert "disk has space" in machine.run("resume", status=1, **full).stderr
    assert not machine.armed() and machine.reboot_requests() == 1
    machine.reboot()
    machine.run("resume", status=1, **full)
    assert machine.at_home() and not machine.reboot_requests()
    assert measured_boots(machine.report()) == [1, 0]
    machine.run("continue")
    assert_ends_well(machine)


@pytest.mark.parametrize("command", ["pause", "abort"])
def test_a_full_state_disk_does_not_prevent_disarming(any_machine, command):
    any_machine.start()
    full = no_space(any_machine, f"{STATE}/state.db", f"{STATE}/state.db-wal")
    assert "disk has space" in any_machine.run(command, status=1, **full).stderr
    assert any_machine.at_home()


@pytest.mark.parametrize("file", ["grub/.bootsift.cfg", "grub/.custom.cfg", "bootsift/.kernel"])
def test_a_full_boot_leaves_no_partial_file_and_blames_no_kernel(grub_machine, file):
    machine = grub_machine
    (machine.work / "bzImage").write_text("kernel 7.0.0")
    before = snapshot(machine.root / "boot")
    plan = machine.plan('[matrix]\nkernels = ["./bzImage", "running"]\n' + benchmark())
    full = no_space(machine, f"boot/{file}.bootsift-new")
    assert "No space left" in machine.run("start", plan, "--yes", status=1, **full).stderr
    assert snapshot(machine.root / "boot") == before and not machine.reboot_requests()
    assert [config["status"] for config in machine.report()["configs"]] == ["skipped"] * 2


def test_a_boot_that_turns_read_only_stops_the_run_at_home(grub_machine):
    machine = grub_machine
    before = snapshot(machine.root / "boot")
    machine.start()
    machine.reboot()
    with read_only(machine, "boot") as limited:
        assert "cannot write" in machine.run("resume", status=None, **limited).stderr
        assert not machine.armed() and machine.reboot_requests() == 1
    assert machine.run_to_end(status=1)["state"] == "failed"
    assert snapshot(machine.root / "boot") == before
    machine.run("continue")
    assert_ends_well(machine)


@pytest.mark.parametrize("command", [["pause"], ["abort"], ["abort", "--reboot"]])
def test_a_stop_that_cannot_disarm_says_so(grub_machine, command):
    machine = grub_machine
    before = snapshot(machine.root / "boot")
    machine.start()
    machine.step()
    with read_only(machine, "boot") as limited:
        assert "may still be armed" in machine.run(*command, status=1, **limited).stderr
    assert machine.armed() and machine.reboot_requests() == 1
    machine.run("abort")
    assert snapshot(machine.root / "boot") == before


def test_abort_tries_a_failed_disarm_command_again(machine):
    machine.start(boot={"disarm": "test ! -e broken && rm -f one-shot"})
    (machine.work / "broken").touch()
    assert "may still be armed" in machine.run("abort", status=1).stderr
    (machine.work / "broken").unlink()
    machine.run("abort")
    assert machine.at_home()


DAMAGE = {
    "rubbish": lambda machine: machine.write(f"{STATE}/state.db", "rubbish" * 999),
    "emptied": lambda machine: machine.write(f"{STATE}/state.db", ""),
    "event lost": lambda machine: edit_state(machine, "DELETE FROM events WHERE number = 3"),
    "plan": lambda machine: machine.write(f"{STATE}/runs/1/plan.json", "{"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_state_sends_a_trial_home_once(machine, damage):
    into_second_trial(machine)
    DAMAGE[damage](machine)
    assert "bootsift abort" in machine.run("resume", status=1).stderr
    assert machine.reboot_requests() == 1
    machine.step(status=None)
    assert machine.at_home() and not machine.reboot_requests()


@pytest.mark.parametrize("damage", DAMAGE)
def test_abort_disarms_when_the_state_cannot_be_read(any_machine, damage):
    machine = any_machine
    (machine.root / "etc/rc2.d").mkdir(parents=True)
    before = snapshot(machine.root / "boot")
    machine.start()
    machine.step()
    DAMAGE[damage](machine)
    machine.run("abort", "--reboot")
    assert not machine.armed() and machine.reboot_requests() == 2
    assert snapshot(machine.root / "boot") == before and list(machine.root.glob("etc/rc2.d/*"))
    machine.reboot()
    machine.run("abort")
    assert not list(machine.root.glob("etc/rc2.d/*"))
