"""Several runs, and ending one early."""

from machine import HOLD, PTI_MATRIX, benchmark


def test_a_second_start_waits_its_turn(any_machine):
    any_machine.start(name="first")
    armed = any_machine.armed()
    any_machine.start(name="second", file="second.toml")
    assert (any_machine.armed(), any_machine.reboot_requests()) == (armed, 1)
    assert any_machine.status()["waiting"] == [2]
    assert any_machine.report(2)["state"] == "queued"

    assert any_machine.run_to_end()["name"] == "second"
    rows = [line.split()[:4] for line in any_machine.run("runs").stdout.splitlines()[1:]]
    assert rows == [["1", "first", "done", "3"], ["2", "second", "done", "3"]]
    assert any_machine.report("first") == any_machine.report(1)
    assert any_machine.at_home() and len(any_machine.history) == 6


def test_abort_disarms_and_keeps_results(any_machine):
    any_machine.start(boots=3)
    any_machine.step()
    any_machine.run("abort")
    assert any_machine.armed() is None and any_machine.reboot_requests() == 1
    any_machine.step()
    assert any_machine.at_home() and any_machine.reboot_requests() == 0
    report = any_machine.report()
    assert (report["state"], [config["boots"] for config in report["configs"]]) == ("aborted", [1, 0])


def test_abort_stops_a_benchmark_in_the_middle(machine):
    machine.start(PTI_MATRIX + benchmark(f"{HOLD}; echo score 1", teardown="echo >> torn-down"))
    machine.reboot()
    with machine.held("resume") as worker:
        assert "work" in machine.status()["activity"]
        machine.run("abort")
        worker.wait(timeout=30)
    assert machine.armed() is None and machine.reboot_requests() == 0
    assert machine.status()["state"] == "aborted" and len(machine.lines("torn-down")) == 1


def test_a_run_started_inside_a_trial_builds_on_home(machine):
    machine.start('[matrix]\nkernels = ["6.1.0"]\nflags = ["nosmt", ""]\nremove = ["quiet"]\n' + benchmark())
    machine.step()
    assert machine.booted[0] == "6.1.0" and "nosmt" in machine.booted[1]
    machine.run("abort")
    machine.start()
    release, line = machine.armed()
    assert release == machine.home[0] and line.startswith(machine.home[1])
    assert (line.count("nosmt"), line.count(" panic="), line.count("bootsift.trial=")) == (0, 1, 1)
    assert machine.run_to_end()["state"] == "done" and machine.at_home()


def test_a_run_keeps_its_own_copy_of_the_plan(machine):
    plan = machine.plan()
    text = plan.read_text()
    machine.run("start", plan, "--yes")
    plan.write_text("no longer a plan")
    assert machine.run_to_end()["state"] == "done"
    assert (machine.root / "var/lib/bootsift/runs/1/plan.toml").read_text() == text
