"""A failure is a failure: in the exit status, at the top of the report, and in the hooks."""

import pytest
from history import BUILD, Repository
from machine import PTI_MATRIX, benchmark, toml_keys

ALL_KERNELS = '[matrix]\nkernels = "all"\n'
STEADY = "echo score $((1000 + BOOTSIFT_BOOT % 3))"


def on_kernel(release, command):
    return benchmark(f'if [ "$BOOTSIFT_RELEASE" = {release} ]; then {command}; else {STEADY}; fi')


def dies(dead):
    return lambda release, line: "dies" if release == dead else "boots"


def gate(machine):
    """The exit status of --fail-on, on which `report` and `compare` must agree."""
    status = machine.run("report", "--fail-on", "worse", status=None).returncode
    (machine.work / "report.json").write_text(machine.run("report", "--format", "json").stdout)
    machine.run("compare", machine.work / "report.json", "--fail-on", "worse", status=status)
    return status


def answer(machine):
    return " ".join(machine.run("report").stdout.partition("\n\n")[0].split())


@pytest.mark.parametrize("work, fate, status, named", [
    (benchmark(STEADY), "boots", 0, "same"),
    (benchmark(STEADY), dies("6.6.0"), 3, "Failed: 6.6.0 did not boot"),
    (benchmark(STEADY), dies("6.1.0"), 1, "Failed: 6.1.0 did not boot"),
    (on_kernel("6.6.0", "false"), "boots", 3, "Failed: work, under 6.6.0"),
    (on_kernel("6.1.0", "false"), "boots", 1, "Failed: work, under 6.1.0"),
    (on_kernel("6.6.0", "echo score 0"), "boots", 3, "6.6.0"),
], ids=["well", "panic", "baseline panics", "benchmark fails", "it fails on the baseline", "zero"])
def test_the_gate_and_the_answer(machine, work, fate, status, named):
    machine.start(ALL_KERNELS + work, boots=3)
    machine.run_to_end(fate)
    assert gate(machine) == status and named in answer(machine)


def test_a_config_that_does_not_build_fails_the_gate(machine):
    Repository(machine).commit("broken")
    build = "[build]\n" + toml_keys({"repo": "linux", "command": BUILD})
    machine.finish(build + '[[config]]\nref = "good"\n[[config]]\nref = "main"\n' + benchmark(), boots=2)
    assert gate(machine) == 3 and "main could not be built" in answer(machine)


def test_one_boot_a_side_cannot_pass_the_gate(machine):
    machine.finish()
    assert gate(machine) == 1


@pytest.mark.parametrize("work, fate, named", [
    (benchmark("false"), "boots", "work, under"), (benchmark(), "dies", "did not boot"),
], ids=["benchmark", "kernel"])
def test_a_run_that_measured_nothing_has_failed(machine, work, fate, named):
    hook = "[hooks]\n" + toml_keys({"on_finish": 'echo "$BOOTSIFT_STATE $BOOTSIFT_FAILURE" > told'})
    machine.start(PTI_MATRIX + work + hook)
    assert machine.run_to_failure(fate)["reason"] == "nothing was measured."
    machine.run("report", "--fail-on", "worse", status=1)
    assert "The run failed" in answer(machine) and named in answer(machine)
    assert machine.lines("told")[0].startswith("failed ") and "pti=on" in machine.lines("told")[1]


def test_a_failed_last_hook_is_a_warning_in_the_saved_report(machine):
    report = machine.finish(PTI_MATRIX + benchmark() + '[hooks]\non_finish = "exit 7"\n')
    assert report["state"] == "done" and "the on_finish hook exited with status 7" in report["warnings"]
    assert "on_finish" in (machine.root / "var/lib/bootsift/runs/1/report.txt").read_text()
    machine.start()
    assert machine.armed() and machine.status()["run"] == 2


BISECTION = '[bisect]\nover = "kernels"\ngood = "6.1.0"\nbad = "6.12.0"\n'


@pytest.mark.parametrize("command", ["./gone.sh x", "gone", "sh gone.sh", "A=1 './gone too' >log", "./plain"])
@pytest.mark.parametrize("key", ["test", "on_finish"])
def test_check_refuses_a_hook_or_test_whose_program_is_missing(machine, key, command):
    (machine.work / "plain").write_text("not executable")
    body = BISECTION + ("" if key == "test" else "[hooks]\n") + toml_keys({key: command})
    assert f"{key} runs " in machine.run("check", machine.plan(body), status=1).stderr


@pytest.mark.parametrize("command", ["gone || true", "cd /bin && ./true", "if gone; then :; fi", '"$X"'])
def test_check_passes_a_hook_that_may_work(machine, command):
    machine.run("check", machine.plan(BISECTION + "[hooks]\n" + toml_keys({"on_finish": command})))


def test_a_test_that_cannot_be_run_on_the_good_end_stops_the_search_at_once(machine):
    machine.start(BISECTION + toml_keys({"test": "true && ./gone"}))
    assert "not found" in machine.run_to_failure()["reason"] and len(machine.history) == 2
