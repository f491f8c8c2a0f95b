"""Lists in `params` and `copies`, and [matrix.sysctl]."""

import re

import pytest
from machine import PTI_MATRIX, benchmark

SCALING = benchmark(
    'score=$((BOOTSIFT_PARAM_CLIENTS * 1000)); grep -qw pti "$ROOT/proc/cpuinfo" && score=$((score / 2));'
    "echo score $score"
)
SWAPPINESS = benchmark('echo score $((1000 + $(cat "$ROOT/proc/sys/vm/swappiness")))')


def test_each_value_is_run_and_drawn_as_a_curve_for_each_config(machine):
    report = machine.finish(PTI_MATRIX + SCALING + "params = { clients = [1, 8, 64] }\n", boots=2)
    assert [
        (c["benchmark"], round(c["baseline_value"]), round(c["value"])) for c in report["comparisons"]
    ] == [(f"work[clients={n}]", 1000 * n, 500 * n) for n in (1, 8, 64)]
    text = " ".join(machine.run("report").stdout.split())
    assert "clients 1 8 64 pti=off 1000 8000 64000 pti=on 500.0 4000 32000" in text
    html = machine.run("report", "--format", "html").stdout
    heights = [[float(y) for y in path.replace("L", " ").split()[1::2]]
               for path in re.findall(r'class="line c\d" d="(M[^"]*L[^"]*)"', html)]
    assert len(heights) == 2 and all(on > off for off, on in zip(*heights))
    assert all(curve == sorted(curve, reverse=True) for curve in heights)


def test_lists_multiply_and_a_suite_and_decide_take_them(machine):
    tables = SCALING + 'params = { clients = [1, 2], mode = ["a", "b"] }\n'
    tables += '[[benchmark]]\nuse = "syscall"\ncopies = [1, "one per CPU"]\n'
    first = machine.run("check", machine.plan(PTI_MATRIX + tables, boots=None, decide=["work"])).stdout
    assert (
        "work[clients=1,mode=a], work[clients=1,mode=b], work[clients=2,mode=a], work[clients=2,mode=b], "
        "syscall[copies=1], syscall[copies=one per CPU]"
    ) in first
    suite = machine.plan(PTI_MATRIX + '[[benchmark]]\nuse = "quick"\ncopies = [1, 2]\n')
    assert "fork[copies=1], fork[copies=2]" in machine.run("check", suite).stdout


@pytest.mark.parametrize("keys, named", [
    ("params = { clients = [] }", "is empty"),
    ("params = { clients = [1, 1] }", "twice"),
    ("copies = [1, 0]", "from 1 to"),
    (f"params = {{ a = {list(range(15))}, b = {list(range(15))} }}", "more than 200"),
])
def test_a_bad_list_is_refused(machine, keys, named):
    assert named in machine.run("check", machine.plan(f"{PTI_MATRIX}{SCALING}{keys}\n"), status=2).stderr


@pytest.mark.parametrize("key", ["vm.swappiness", '"vm.swappiness"', '"vm/swappiness"'])
def test_a_sysctl_is_an_axis_that_is_set_after_the_boot(machine, key):
    machine.write("proc/sys/vm/swappiness", "60\n")
    report = machine.finish(f"{PTI_MATRIX}[matrix.sysctl]\n{key} = [1, 100]\n{SWAPPINESS}")
    assert [
        (c["name"], c["axes"]["vm.swappiness"], round(c["samples"][0]["value"])) for c in report["configs"]
    ] == [
        (f"6.12.0 {flag} vm.swappiness={value}", str(value), 1000 + value)
        for flag in ("pti=off", "pti=on")
        for value in (1, 100)
    ]
    assert not any("swappiness" in line for _, line in machine.history)


def test_a_sysctl_that_does_not_hold_is_not_measured(machine):
    machine.write("proc/sys/vm/swappiness", "60\n")
    undoing = SWAPPINESS + """setup = 'echo 60 > "$ROOT/proc/sys/vm/swappiness"'\n"""
    kept, undone = machine.finish("[matrix.sysctl]\nvm.swappiness = [60, 1]\n" + undoing)["configs"]
    assert (kept["status"], undone["status"], undone["samples"]) == ("measured", "mismatch", [])
    assert "vm.swappiness is 60" in undone["problem"]


@pytest.mark.parametrize("line, status, named", [
    ("vm.swapiness = [1, 2]", 1, "no sysctl vm.swapiness"),
    ('"../../etc/passwd" = [1]', 2, "no sysctl's name"),
    ('"vm/../../../etc/passwd" = [1]', 2, "no sysctl's name"),
    ("kernel.panic = [0, 10]", 2, "brings a crashed trial home"),
    ("vm.drop_caches = [1, 3]", 2, "acts once"),
    ('vm.swappiness = ["", 1]', 2, "is empty"),
])
def test_a_sysctl_that_cannot_work_is_refused(machine, line, status, named):
    plan = machine.plan(f"[matrix.sysctl]\n{line}\n{SWAPPINESS}")
    assert named in machine.run("check", plan, status=status).stderr
