"""A number is never compared across units."""

import pytest
from history import bisection
from machine import PTI_MATRIX, benchmark

CAPTURED = r"score ([0-9.]+) (?P<unit>\S+)"


def metric(unit=None, regex="score ([0-9.]+)"):
    label = f"unit = '{unit}', " if unit else ""
    return f"metric = [{{ name = 'score', regex = '{regex}', {label}better = 'higher' }}]\n"


def either(condition, then, otherwise):
    return f"if {condition}; then echo score {then}; else echo score {otherwise}; fi"


def by_pti(off, on):
    return either('grep -qw pti "$ROOT/proc/cpuinfo"', on, off)


RULES = {
    "same": metric("Mbps"),
    "none": metric(),
    "other": metric("points"),
    "captured": metric("Mbps", CAPTURED),
    "kept": metric("{unit}", CAPTURED),
}


@pytest.mark.parametrize("rule", RULES)
def test_a_prefix_that_changes_between_boots_is_converted(machine, rule):
    report = machine.finish(PTI_MATRIX + benchmark(by_pti("800 Mbps", "1.2 Gbps"), metric=RULES[rule]))
    [comparison] = report["comparisons"]
    assert (comparison["baseline_value"], comparison["value"]) == pytest.approx((800, 1200))
    assert len(report["metrics"]) == 1


@pytest.mark.parametrize("rule", RULES)
def test_a_word_that_changes_between_boots_gives_no_sample(machine, rule):
    report = machine.finish(PTI_MATRIX + benchmark(by_pti("800 Mbps", "3 errors"), metric=RULES[rule]))
    first, second = report["configs"]
    assert first["samples"] and not second["samples"]
    assert "cannot be converted" in second["failures"][0]["reason"]


@pytest.mark.parametrize("rule", RULES)
def test_a_prefix_that_changes_between_samples_is_converted(machine, rule):
    command = either("mkdir once", "800 Mbps", "1.2 Gbps")
    machine.start(PTI_MATRIX + benchmark(command, metric=RULES[rule]), samples=2)
    machine.step()
    [samples] = machine.report()["configs"][0]["samples"]
    assert samples["boots"][0]["values"] == pytest.approx([800, 1200])


@pytest.mark.parametrize("rule", ["none", "other", "kept"])
def test_a_bisection_converts_too(machine, rule):
    noise = "$((BOOTSIFT_BOOT * 7 % 5))"
    command = either('grep -qw slow "$ROOT/proc/cmdline"', f"80{noise} Mbps", f"1.20{noise} Gbps")
    table = benchmark(command, metric=RULES[rule])
    body = bisection(table, over="flags", repo=None, good="a", bad="b slow c")
    assert machine.finish(body)["bisect"]["culprits"] == ["slow"]
