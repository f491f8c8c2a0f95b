"""Profiles, with the real perf on this machine's own CPUs."""

import os
import re
import shutil
import subprocess

import pytest
from history import Repository, bisection
from machine import PTI_MATRIX, benchmark
from results import SCORE, compared


def perf_works():
    command = ["perf", "stat", "--all-cpus", "--event", "cpu-clock", "true"]
    return shutil.which("perf") and subprocess.run(command, capture_output=True).returncode == 0


needs_perf = pytest.mark.skipif(not perf_works(), reason="needs perf, and the right to profile all CPUs")

# The score is made up, so that the verdict is sure. The time that perf finds is real.
PROGRAM = """
#include <stdio.h>
static volatile long sink;
__attribute__((noinline)) void usual_work(void) { for (long i = 0; i < 100000000; i++) sink += i; }
__attribute__((noinline)) void planted_wait(void) { for (long i = 0; i < 900000000; i++) sink ^= i; }
int main(int count, char **words) {
    usual_work();
    if (count > 1) planted_wait();
    printf("took %s s\\n", count > 1 ? "3.000" : "1.000");
}
"""
TOOK = """metric = [{ name = "errors", regex = 'took ([0-9.]+)', unit = "errors", better = "lower" }]\n"""


def stand_in_perf(machine, record):
    """An environment whose perf passes `check`, and does this when it is to record."""
    perf = machine.work / "bin/perf"
    perf.parent.mkdir(exist_ok=True)
    perf.write_text(f'#!/bin/sh\n[ "$1" = record ] || exit 0\n{record}\n')
    perf.chmod(0o755)
    return {"PATH": f"{perf.parent}:{os.environ['PATH']}"}


@needs_perf
def test_the_function_that_grew_is_named_and_no_sample_is_added(machine, tmp_path):
    subprocess.run(["cc", "-x", "c", "-o", machine.work / "load", "-"], input=PROGRAM, text=True, check=True)
    load = benchmark('./load $(grep -ow pti "$ROOT/proc/cpuinfo")', metric=TOOK)
    report = machine.finish(PTI_MATRIX + load, boots=2, profile=True)

    assert report["boots"] == 2 * 2 + 2 + 1
    for config in report["configs"]:
        assert config["boots"] == 2 and [len(boot["values"]) for boot in config["samples"][0]["boots"]] == [
            1,
            1,
        ]
    [profile] = report["profiles"]
    assert (profile["baseline"], profile["config"], profile["problem"]) == (
        "6.12.0 pti=off", "6.12.0 pti=on", None
    )
    # Whatever else runs on this machine is in the profile too.
    [grown] = [function for function in profile["functions"] if function["name"] == "planted_wait"]
    assert (grown["module"], grown["in_kernel"], grown["before"]) == ("load", False, 0) and grown["after"] > 0
    assert sum(profile["after"][f"{part}_percent"] for part in ("user", "kernel", "idle")) == pytest.approx(
        100
    )

    run = machine.root / "var/lib/bootsift/runs/1"
    for file in profile["after"]["folded"]:
        assert re.search(r"^load;.*planted_wait \d+$", (run / file).read_text(), re.M)
    assert not list(run.rglob("perf.data*")) and (run / "profiles").stat().st_mode & 0o077 == 0
    assert re.search(r"planted_wait +load +0\.0 +[\d.]+ +grew", machine.run("report").stdout)
    assert re.search(r'class="flame".*<title>planted_wait \(load\)', (run / "report.html").read_text(), re.S)
    assert compared(run / "report.json") == report


def test_under_root_only_true_profiles_and_check_counts_its_boots(machine):
    env = stand_in_perf(machine, "exit 1")
    expected = {None: "3 boots,", False: "3 boots,", True: "3 to 5 boots, up to 2 of them for"}
    for profile, boots in expected.items():
        assert boots in machine.run("check", machine.plan(profile=profile), env=env).stdout
    assert "true or false" in machine.run("check", machine.plan(profile="yes"), status=2).stderr
    (machine.work / "bin/perf").write_text("#!/bin/sh\necho no such event >&2; exit 1\n")
    assert "no such event" in machine.run("check", machine.plan(profile=True), env=env, status=1).stderr


@pytest.mark.parametrize("pmu, event", [("cpu/events/cpu-cycles", "cycles"), ("msr/events/tsc", "cpu-clock")])
def test_a_pmu_gives_cycles_and_a_perf_that_fails_costs_only_the_profile(machine, pmu, event):
    machine.write(f"sys/bus/event_source/devices/{pmu}", "event=0x3c\n")
    env = stand_in_perf(machine, f'echo "$*" >> {machine.work}/asked; echo "cannot open it"; exit 1')
    report = machine.finish(PTI_MATRIX + benchmark(SCORE), boots=3, profile=True, env=env)
    [asked] = machine.lines("asked")
    assert f"--event {event} " in asked and report["comparisons"][0]["verdict"] == "worse"
    assert "cannot open it" in report["profiles"][0]["problem"]
    assert [config["problem"] for config in report["configs"]] == [None, None] and machine.at_home()


def test_what_did_not_change_is_not_profiled(machine):
    env = stand_in_perf(machine, "exit 1")
    report = machine.finish(PTI_MATRIX + benchmark("echo score 1000"), boots=2, profile=True, env=env)
    assert (report["boots"], report["profiles"]) == (5, [])


# Stands in for perf, which cannot see into a fake kernel: a sample every millisecond, while it records.
FAKE_KERNELS_PERF = """#!/usr/bin/python3
import subprocess, sys, time
words = sys.argv[1:]
if words[0] == "record":
    open("ROOT/../work/recording", "w")
    began = time.monotonic()
    subprocess.run(words[words.index("--") + 1:])
    open(words[words.index("--output") + 1], "w").write(f"{began} {time.monotonic()}")
if words[0] == "script":
    began, ended = map(float, open(words[words.index("--input") + 1]).read().split())
    names = ["usual"] * 4 + ["planted.isra.0"] * ("slow" in open("ROOT/proc/sys/kernel/osrelease").read())
    for tick in range(int((ended - began) * 1000)):
        print(f"sh 7 {began + tick / 1000:.6f}: 1000000 cpu-clock: ")
        print(f"\\tffffffff81000000 {names[tick % len(names)]} ([kernel.kallsyms])\\n")
"""


def test_a_bisection_marks_the_functions_that_its_culprit_touches(machine):
    repo = Repository(machine)
    parent = repo.commit("slow.c", text="void planted(void)\n{\n}\n\nvoid usual(void)\n{\n}\n")
    (repo.path / "slow").touch()
    culprit = repo.commit("slow.c", text="void planted(void)\n{\n\twait();\n}\n\nvoid usual(void)\n{\n}\n")
    repo.around("last", 0, 0)
    env = stand_in_perf(machine, "")
    (machine.work / "bin/perf").write_text(FAKE_KERNELS_PERF.replace("ROOT", str(machine.root)))
    work = benchmark(
        '[ ! -e recording ] || sleep 0.5;'
        'case $BOOTSIFT_RELEASE in *slow) echo score 800;; *) echo score 1000;; esac'
    )
    [profile] = machine.finish(bisection(work, revert=False), profile=True, env=env)["profiles"]
    assert (profile["baseline"], profile["config"]) == (parent[:12], culprit[:12])
    assert [(f["name"], f["module"], f["touched"]) for f in profile["functions"]] == [
        ("planted", "kernel", True)
    ]
    assert profile["functions"][0]["after"] == pytest.approx(25, abs=2)
    assert "the culprit touches it" in " ".join(machine.run("report").stdout.split())
