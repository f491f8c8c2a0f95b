"""Spending the night where the doubt is, and being home in time."""

import sqlite3
import time

import pytest
from machine import PTI_MATRIX, benchmark, wait_for

NOISY = benchmark("echo >> noisy; echo score $((1000 + BOOTSIFT_BOOT * 37 % 101 * 3))", name="noisy")


def verdicts(report):
    return {each["benchmark"]: (each["verdict"], each["boots"]) for each in report["comparisons"]}


def test_a_clear_result_stops_at_the_first_look_and_continue_adds_boots(machine):
    assert "11 to 41 boots" in machine.run("check", machine.plan(boots=None)).stdout
    report = machine.finish(boots=None)
    assert (report["boots"], verdicts(report)) == (11, {"work": ("worse", 5)})
    machine.run("continue", "1", "--boots", "2")
    report = machine.run_to_end()
    assert (report["state"], report["boots"], verdicts(report)) == ("done", 16, {"work": ("worse", 7)})
    assert any("raises the chance" in warning for warning in report["warnings"])


@pytest.mark.parametrize("measure, boots", [({}, 7), ({"decide": ["work"]}, 5), ({"margin": 90}, 5)])
def test_doubt_gets_boots_up_to_the_cap(machine, measure, boots):
    report = machine.finish(PTI_MATRIX + benchmark() + NOISY, boots="auto", max_boots=7, **measure)
    assert {name: count for name, (_, count) in verdicts(report).items()} == {"work": 5, "noisy": boots}
    assert len(machine.lines("noisy")) == 2 * boots


def test_continue_doubles_a_fixed_number_of_boots(machine):
    machine.finish(boots=2)
    machine.run("continue")
    assert [config["boots"] for config in machine.run_to_end()["configs"]] == [4, 4]


def make_reboots_take(machine, minutes):
    """Rewrites the stored times, as if each request to reboot had come that long before its boot."""
    with sqlite3.connect(machine.root / "var/lib/bootsift/state.db") as database:
        update = "UPDATE events SET time = time - ? WHERE name = 'reboot-requested'"
        database.execute(update, [minutes * 60_000])


def test_a_deadline_ends_on_a_whole_round(machine):
    machine.start('[matrix]\nflags = ["a", "b", "c"]\n' + benchmark(), boots=10, deadline="1h")
    for _ in range(4):
        machine.step()
    # Two more trials end this round. Then one or two would fit, with the boot home, but not a round of three.
    make_reboots_take(machine, 20)
    status = machine.status()
    assert not status["fits_deadline"] and status["seconds_left"] == pytest.approx(27 * 20 * 60, rel=0.05)
    report = machine.run_to_end()
    assert "deadline" in report["reason"] and report["state"] == "done" and machine.at_home()
    assert [config["boots"] for config in report["configs"]] == [2, 2, 2]


def test_a_deadline_cuts_a_benchmark_short_without_blaming_it(machine):
    machine.start(PTI_MATRIX + benchmark("sleep 50"), deadline="3s")
    report = machine.run_to_failure()
    assert "deadline" in report["reason"] and machine.at_home()
    assert not any(config["failures"] for config in report["configs"])


def test_start_waits_for_its_time_and_can_be_stopped_meanwhile(machine):
    with machine.spawn("start", machine.plan(), "--yes", "--at", "1h"):
        wait_for(lambda: machine.status()["state"] == "queued")
        assert "waiting until" in machine.status()["activity"] and machine.armed() is None
        machine.run("abort")
    began = time.monotonic()
    machine.run("start", machine.plan(), "--yes", "--at", "1s")
    assert time.monotonic() - began >= 1 and machine.armed()
    machine.run("start", machine.plan(), "--yes", "--at", "tonight", status=2)


def test_check_estimates_from_try_and_earlier_boots(machine):
    body = PTI_MATRIX + benchmark("sleep 0.5; echo score 5")
    first = machine.run("check", machine.plan(body, boots=1000, deadline="10m"))
    assert "guessing a minute" in first.stdout and "`bootsift try` would time" in first.stdout
    machine.finish(body)
    plan = machine.plan(body, boots=1000, deadline="10m")
    machine.run("try", plan)
    second = machine.run("check", plan)
    assert "at this machine's" in second.stdout and "would time" not in second.stdout
    assert "cannot fit" in second.stderr
    assert "cannot fit" not in machine.run("check", machine.plan(body, deadline="10m")).stderr


@pytest.mark.parametrize("score, samples", [("1000", 3), ("$((1000 + $(wc -l < count) % 2 * 200))", 11)])
def test_noisy_benchmarks_get_more_samples(machine, score, samples):
    machine.finish(PTI_MATRIX + benchmark(f"echo >> count; echo score {score}"), samples=None, warmup=None)
    assert len(machine.lines("count")) == 2 * (1 + samples)


@pytest.mark.slow
def test_a_long_benchmark_gets_one_sample_and_no_warm_up_in_every_boot(machine):
    command = "test -e count || sleep 61; echo >> count; echo score 5"
    machine.start(PTI_MATRIX + benchmark(command), samples=None, warmup=None)
    machine.reboot()
    with machine.spawn("resume") as process:
        process.communicate()
    report = machine.run_to_end()
    assert len(machine.lines("count")) == 2 and [config["boots"] for config in report["configs"]] == [1, 1]


def test_a_stalled_sample_is_flagged_and_changes_nothing(machine):
    command = 'echo >> count; [ $(wc -l < count) = 5 ] && echo score 100 || echo score 1000'
    report = machine.finish(PTI_MATRIX + benchmark(command), boots=2, samples=3)
    assert verdicts(report) == {"work": ("same", 2)}
    assert any("stalled in boot 2" in warning for warning in report["warnings"])
