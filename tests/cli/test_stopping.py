"""The owner comes back: pause, continue, abort, Ctrl-C, bootsift.off, and what tells them how."""

import signal

import pytest
from faults import assert_ends_well, is_running, measured_boots
from machine import HOLD, HOME_LINE, PTI_MATRIX, Machine, benchmark, snapshot, toml_keys

# A child, one in a session of its own, and an orphan that is deaf to SIGTERM.
TREE = (
    "if [ -e hold ]; then sleep 300 & echo $! >> pids; setsid sleep 300 & echo $! >> pids; "
    f"(trap '' TERM; setsid sleep 300 & echo $! >> pids); echo $$ >> pids; fi; {HOLD}"
)
SCORE = 'if grep -qw pti "$ROOT/proc/cpuinfo"; then echo score 900; else echo score 1000; fi'
BUSY_IN = {
    "command": benchmark(f"{TREE}; {SCORE}"),
    **{key: benchmark(**{key: TREE}) for key in ("setup", "ready", "prepare", "teardown")},
    **{
        hook: benchmark() + "[hooks]\n" + toml_keys({hook: TREE})
        for hook in ("after_boot", "before_benchmark", "after_benchmark", "before_reboot")
    },
}


def assert_tree_is_gone(machine):
    pids = machine.lines("pids")
    assert len(pids) >= 4 and not any(map(is_running, pids))


@pytest.mark.parametrize("moment", BUSY_IN)
def test_pause_stops_every_process_and_continue_loses_nothing(grub_machine, moment):
    machine = grub_machine
    before = snapshot(machine.root / "boot")
    machine.start(PTI_MATRIX + BUSY_IN[moment])
    machine.reboot()
    with machine.held("resume") as worker:
        assert "still in force" in machine.run("pause").stderr
        assert worker.wait(10) == 0
        assert_tree_is_gone(machine)
    assert machine.status()["state"] == "paused"
    assert snapshot(machine.root / "boot") == before and not machine.reboot_requests()
    machine.run("continue")
    assert not any(config["failures"] for config in assert_ends_well(machine)["configs"])


@pytest.mark.parametrize("boots", [0, 1, 2])
def test_a_paused_run_stays_paused_over_reboots(grub_machine, boots):
    machine = grub_machine
    machine.start()
    for _ in range(boots):
        machine.step()
    machine.run("pause")
    machine.step()
    assert machine.at_home() and not machine.reboot_requests()
    assert machine.status()["state"] == "paused"
    machine.run("continue")
    assert assert_ends_well(machine)["warnings"] == Machine(machine.work / "calm").finish()["warnings"]


@pytest.mark.parametrize("options", [[], ["--reboot"]])
def test_abort_stops_every_process_and_reboots_only_if_asked(grub_machine, options):
    machine = grub_machine
    machine.start(PTI_MATRIX + BUSY_IN["command"])
    machine.step()
    machine.reboot()
    with machine.held("resume"):
        said = machine.run("abort", *options).stderr
        assert_tree_is_gone(machine)
    assert machine.reboot_requests() == len(options)
    assert ("still in force" in said) == (not options)
    machine.step()
    assert machine.at_home() and not machine.reboot_requests()
    assert machine.report()["state"] == "aborted" and measured_boots(machine.report()) == [1, 0]
    assert "aborted" in machine.run("continue", status=1).stderr


def test_abort_works_after_a_power_cycle_and_never_reboots_from_home(any_machine):
    any_machine.start()
    any_machine.step()
    any_machine.reboot("ignored")
    any_machine.run("abort", "--reboot")
    assert any_machine.at_home() and not any_machine.reboot_requests()
    assert measured_boots(any_machine.report()) == [1, 0]


@pytest.mark.parametrize("stop", ["pause", "abort", "Ctrl-C"])
def test_the_grace_names_the_command_that_stops_the_reboot(grub_machine, stop):
    machine = grub_machine
    with machine.spawn("start", machine.plan(boot={"grace": "45s"}), "--yes") as worker:
        try:
            warning = next(line for line in worker.stderr if "reboots this machine" in line)
            assert "in 45s" in warning and "bootsift pause" in warning and machine.armed()
            if stop == "Ctrl-C":
                worker.send_signal(signal.SIGINT)
            else:
                machine.run(stop)
            worker.wait(20)
        finally:
            worker.kill()
    assert machine.at_home() and not machine.reboot_requests()
    assert machine.status()["state"] == ("aborted" if stop == "abort" else "paused")


def test_ctrl_c_in_a_benchmark_pauses(machine):
    machine.start(PTI_MATRIX + BUSY_IN["command"])
    machine.reboot()
    with machine.held("resume") as worker:
        worker.send_signal(signal.SIGINT)
        worker.wait(20)
        assert_tree_is_gone(machine)
    assert "Ctrl-C" in machine.run("status").stdout and not machine.armed()
    machine.run("continue")
    assert_ends_well(machine)


def test_a_shutdown_is_not_blamed_on_the_benchmark(machine):
    machine.start(PTI_MATRIX + BUSY_IN["command"])
    for _ in range(2):
        machine.reboot()
        with machine.held("resume") as worker:
            worker.terminate()
            worker.wait(20)
        machine.step()
    assert not any(config["failures"] for config in assert_ends_well(machine)["configs"])


@pytest.mark.parametrize("entry", ["trial", "home"])
@pytest.mark.parametrize("home_line", [HOME_LINE, HOME_LINE + " -- single"])
def test_bootsift_off_at_the_end_of_the_line_stops_the_run(tmp_path, entry, home_line):
    machine = Machine(tmp_path, method="grub", home_line=home_line)
    machine.start()
    release, line = machine.armed() if entry == "trial" else machine.home
    machine.step((release, line + " bootsift.off"))
    assert not machine.armed() and not machine.reboot_requests()
    assert machine.status()["state"] == "paused" and "bootsift.off" in machine.run("status").stdout
    assert measured_boots(machine.report()) == [0, 0]
    machine.run("continue")
    assert "bootsift.off" not in machine.armed()[1]
    assert_ends_well(machine)


def test_a_login_shows_what_the_run_is_doing(machine):
    notice = machine.root / "run/motd.d/bootsift"
    machine.start()
    assert "is going" in notice.read_text() and "bootsift pause" in notice.read_text()
    machine.run("pause")
    assert "bootsift continue" in notice.read_text()
    machine.run("continue")
    assert "is going" in notice.read_text()
    machine.run_to_end()
    assert "report is ready" in notice.read_text()
