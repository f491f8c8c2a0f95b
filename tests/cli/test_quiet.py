"""Settling, tuning, noticing disturbances, and the built-in workloads."""

import os
import re
import subprocess

import pytest
from faults import STRACE, wrapped
from machine import BOOTSIFT, PTI_MATRIX, benchmark

CPU = "sys/devices/system/cpu"
BUILT_IN = """syscall pipe context-switch fork exec file-copy-small file-copy-large shell page-fault tcp udp
integer float"""


def test_tuning_holds_while_measuring_and_is_undone(machine):
    files = {f"{CPU}/cpu0/cpufreq/scaling_governor": "powersave", f"{CPU}/intel_pstate/no_turbo": "0"}
    for path, text in (files | {"proc/sys/vm/drop_caches": ""}).items():
        machine.write(path, text)
    cpu = max(os.sched_getaffinity(0))
    machine.write(f"{CPU}/online", f"0-{cpu}")
    look = f'(cd "$ROOT"; cat {" ".join(files)} proc/sys/vm/drop_caches; taskset -cp $$) >>seen; echo score 1'
    tuning = {"governor": "performance", "turbo": False, "cpus": str(cpu), "drop_caches": True}
    report = machine.finish(PTI_MATRIX + benchmark(look), **tuning)
    assert [line.split()[-1] for line in machine.lines("seen")] == ["performance", "1", "3", str(cpu)] * 2
    assert (report["configs"][0]["governor"], report["configs"][0]["turbo"]) == ("performance", "off")
    assert {path: (machine.root / path).read_text().strip() for path in files} == files


@pytest.mark.parametrize("tuning", [{"governor": "fast"}, {"turbo": False}, {"cpus": "4000"}])
def test_tuning_that_the_machine_lacks_is_refused(machine, tuning):
    assert f"[measure] {next(iter(tuning))}" in machine.run("check", machine.plan(**tuning), status=1).stderr


@pytest.mark.parametrize("path, first, second, warning", [
    (f"{CPU}/cpu0/cpufreq/scaling_governor", "performance", "powersave", "'governor' differs"),
    ("var/lib/dpkg/status", "a", "ab", "'packages' differs"),
    ("sys/class/power_supply/AC/online", "1", "0", "mains in the first, and battery later"),
])
def test_facts_that_change_between_boots_are_warned_of(machine, path, first, second, warning):
    machine.write("sys/class/power_supply/AC/type", "Mains")
    machine.write(path, first)
    machine.start()
    machine.step()
    assert not machine.report()["warnings"]
    machine.write(path, second)
    assert any(warning in each for each in machine.run_to_end()["warnings"])


@pytest.mark.parametrize("path, before, after, warning", [
    ("proc/stat", "cpu 0 0 0 0 0 0 0 0", "cpu 900 0 0 0 0 0 0 100", "hypervisor stole"),
    (f"{CPU}/cpu0/thermal_throttle/core_throttle_count", "4", "5", "throttled"),
    ("var/lib/dpkg/status", "a", "ab", "packages were being changed"),
])
def test_disturbances_during_a_benchmark_are_warned_of(machine, path, before, after, warning):
    machine.write(path, before)
    report = machine.finish(PTI_MATRIX + benchmark(f'echo {after} > "$ROOT/{path}"; echo score 1'))
    assert any(warning in each and "pti=off" in each for each in report["warnings"])


@pytest.mark.parametrize("path, line", [
    ("proc/stat", "cpu $n 0 0 0 0 0 0 0"),
    ("proc/diskstats", "8 0 sda 0 0 0 0 0 0 0 0 0 $n"),
])
def test_settle_notices_busy_cpus_and_disks(machine, path, line):
    machine.write("proc/stat", "cpu 0 0 0 0 0 0 0 0")
    busy = f'(while n=$((n + 1000)); do echo {line} > new; mv new "$ROOT/{path}"; sleep 0.02; done) &'
    busy += " echo $! > pid"
    rows = f"[[config]]\n[[config]]\nflags = 'busy'\nsetup = '{busy}'\n"
    machine.start(rows + benchmark(teardown="test ! -e pid || kill $(cat pid)"), settle="1s")
    machine.step()
    assert not machine.report()["warnings"]
    assert any("still busy" in warning for warning in machine.run_to_end()["warnings"])


def test_every_built_in_gives_a_rate_with_several_copies(machine):
    names = BUILT_IN.split()
    params = "params = { seconds = 0.02, copies = 2 }"
    uses = "".join(f'[[benchmark]]\nuse = "{name}"\n{params}\n' for name in names)
    output = machine.run("try", machine.plan(PTI_MATRIX + uses)).stdout
    rates = dict(zip(names, map(float, re.findall(r"rate +(\S+)", output)), strict=True))
    assert min(rates.values()) > 0
    # Each step waits for a multiplication, of three cycles or more. Removed work would go far faster.
    assert max(rates["integer"], rates["float"]) < 2 * 3e9


@pytest.mark.parametrize("name, call, calls_an_operation", [
    ("syscall", "getppid", 1),
    ("page-fault", "munmap", 1 / 256),
])
def test_a_rate_counts_work_that_the_kernel_saw(tmp_path, name, call, calls_an_operation):
    trace = tmp_path / "trace"
    command = [*STRACE, "-f", "-e", call, "-o", trace, BOOTSIFT, "workload", name, "--seconds", "0.1"]
    rate = float(subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()[0])
    assert trace.read_text().count(f"{call}(") >= 0.1 * rate * calls_an_operation > 0


def test_one_copy_per_cpu_is_counted_at_start(machine):
    machine.write(f"{CPU}/online", "0-7")
    command = "echo $BOOTSIFT_PARAM_COPIES >> copies; echo score 1"
    machine.start(PTI_MATRIX + benchmark(command) + 'params = { copies = "one per CPU" }\n')
    machine.write(f"{CPU}/online", "0-3")
    machine.run_to_end()
    assert machine.lines("copies") == ["8", "8"]


def test_a_timed_command_starts_without_a_copy_of_bootsifts_memory(machine, tmp_path):
    traced = wrapped(machine, *STRACE, "-o", tmp_path / "trace", "-e", "trace=process")
    machine.run("try", machine.plan(PTI_MATRIX + benchmark(":", metric=""), samples=3), **traced)
    starts = re.findall(r"^(?:clone|v?fork).*", (tmp_path / "trace").read_text(), re.MULTILINE)
    assert len(starts) == 3
    assert all("vfork" in start.lower() for start in starts)
