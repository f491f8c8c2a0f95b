"""What `resume` does with each kind of boot that it can find itself in."""

from machine import HOLD, PTI_MATRIX, benchmark

COUNTED = PTI_MATRIX + benchmark("echo >> ran; echo score 1")


def outcomes(report):
    return {config["flags"]: (config["status"], config["boots"]) for config in report["configs"]}


ALL_MEASURED = {"pti=off": ("measured", 1), "pti=on": ("measured", 1)}


def test_with_nothing_to_do_resume_does_nothing(machine):
    assert machine.run("resume").stdout == ""
    assert not (machine.root / "var").exists()


def test_a_reboot_that_never_happens_is_asked_for_three_more_times(any_machine):
    any_machine.start(COUNTED)
    for _ in range(3):
        any_machine.run("resume")
    assert any_machine.reboot_requests() == 4 and any_machine.armed()
    any_machine.run("resume", status=1)
    assert any_machine.reboot_requests() == 4 and any_machine.at_home()
    assert any_machine.lines("ran") == []
    report = any_machine.report()
    assert (report["state"], report["boots"]) == ("failed", 0)
    assert "did not reboot" in report["reason"]


def test_a_trial_that_has_armed_the_next_measures_nothing_more(machine):
    machine.start(COUNTED)
    machine.step()
    machine.run("resume")
    assert len(machine.lines("ran")) == 1
    assert outcomes(machine.run_to_end()) == ALL_MEASURED


def test_a_restart_in_the_same_boot_keeps_what_was_measured(machine):
    machine.start(COUNTED + benchmark(f"{HOLD}; echo score 1", name="slow"))
    machine.reboot()
    machine.crash_in("resume")
    machine.run("resume")
    assert len(machine.lines("ran")) == 1
    report = machine.run_to_end()
    assert (outcomes(report), report["boots"], report["warnings"]) == (ALL_MEASURED, 3, [])


def test_a_stuck_one_shot_is_disarmed_and_fails_the_run(machine):
    machine.start(COUNTED)
    first = machine.armed()
    machine.step()
    machine.step(first)
    assert machine.armed() is None and machine.reboot_requests() == 1
    machine.step(status=1)
    assert machine.at_home() and len(machine.lines("ran")) == 1
    report = machine.report()
    assert report["state"] == "failed" and "stuck" in report["reason"]


def test_a_one_shot_that_stays_stuck_is_no_reboot_loop(any_machine):
    any_machine.start(COUNTED)
    first = any_machine.armed()
    report = any_machine.run_to_end(first, status=None)
    assert (report["state"], report["boots"]) == ("failed", 3)
    assert "not home" in report["reason"]
    assert any_machine.armed() is None and len(any_machine.lines("ran")) == 1


def test_one_crash_in_a_benchmark_is_forgiven(machine):
    machine.start(PTI_MATRIX + benchmark(f"{HOLD}; echo score 1"))
    machine.reboot()
    machine.crash_in("resume")
    machine.step()
    report = machine.run_to_end()
    assert (report["state"], outcomes(report)) == ("done", ALL_MEASURED)
    assert [config["failures"] for config in report["configs"]] == [[], []]


def test_a_benchmark_that_crashes_twice_fails_alone_on_that_config(machine):
    crasher = benchmark(f"case $BOOTSIFT_FLAGS in pti=on) {HOLD};; esac; echo score 1", name="crasher")
    machine.start(PTI_MATRIX + crasher + benchmark(name="sound"))
    crashes = 0
    while machine.reboot_requests() and len(machine.history) < 20:
        machine.reboot()
        if "pti=on" in machine.booted[1] and crashes < 2:
            crashes += 1
            machine.crash_in("resume")
            machine.reboot()
        machine.run("resume")
    report = machine.report()
    assert report["state"] == "done" and machine.at_home()
    off, on = report["configs"]
    assert [failure["benchmark"] for failure in on["failures"]] == ["crasher"]
    assert [sample["benchmark"] for sample in on["samples"]] == ["sound"]
    assert (on["status"], off["failures"], len(off["samples"])) == ("measured", [], 2)


def test_a_power_cut_while_arming_blames_nothing(machine):
    arm = """printf '%s\\n' "$BOOTSIFT_RELEASE" "$BOOTSIFT_CMDLINE" > one-shot"""
    plan = machine.plan(boot={"arm": f"if [ -e hold ]; then {HOLD}; else {arm}; fi"})
    machine.crash_in("start", plan, "--yes")
    for _ in range(2):
        machine.reboot()
        machine.crash_in("resume")
    machine.step()
    report = machine.run_to_end()
    assert (report["state"], outcomes(report), report["warnings"]) == ("done", ALL_MEASURED, [])


def test_an_ignored_one_shot_is_disarmed_and_explained(any_machine):
    any_machine.start(COUNTED)
    any_machine.step("ignored", status=1)
    assert any_machine.at_home() and any_machine.reboot_requests() == 0
    report = any_machine.report()
    assert report["state"] == "failed" and "ignored" in report["reason"]
    assert any_machine.lines("ran") == []


def test_a_trial_that_dies_once_is_tried_again_under_a_new_marker(machine):
    machine.start()
    lost = machine.armed()
    machine.step("dies")
    report = machine.run_to_end()
    assert (outcomes(report), report["boots"]) == (ALL_MEASURED, 4)
    assert lost not in machine.history


def test_a_trial_that_dies_twice_failed_to_boot_and_the_rest_go_on(any_machine):
    any_machine.start(boots=3)
    report = any_machine.run_to_end(lambda release, line: "dies" if "pti=on" in line else "boots")
    assert report["state"] == "done" and any_machine.at_home()
    assert outcomes(report) == {"pti=off": ("measured", 3), "pti=on": ("failed-to-boot", 0)}
    assert any_machine.history[:-1].count(any_machine.home) == 2
