"""A whole matrix, from `start` to the report."""

import itertools

import pytest
from machine import HOME_LINE, KERNELS, Machine, benchmark

KERNEL_SCORE = {"6.1.0": 1000, "6.6.0": 1200, "6.12.0": 1500}
FLAGS = ["pti=off", "pti=off mitigations=off", "pti=on", "pti=on mitigations=off"]
MATRIX = """
[matrix]
kernels = ["6.*"]
[matrix.flags]
pti = ["pti=off", "pti=on"]
mitigations = ["", "mitigations=off"]
"""
# The score comes from what really booted, so a wrong label shows as a wrong number.
PLANTED = """
read release < "$ROOT/proc/sys/kernel/osrelease"; read line < "$ROOT/proc/cmdline"
case $release in 6.1.0) n=1000;; 6.6.0) n=1200;; 6.12.0) n=1500;; esac
case $line in *pti=on*) n=$((n * 9 / 10));; esac
case $line in *mitigations=off*) n=$((n * 11 / 10));; esac
echo score $n
"""


def planted(kernel, flags):
    return KERNEL_SCORE[kernel] * (0.9 if "pti=on" in flags else 1) * (1.1 if "mitigations" in flags else 1)


def test_a_small_matrix_ends_at_home(any_machine):
    report = any_machine.finish(boots=2)
    assert (report["state"], report["boots"], len(any_machine.history)) == ("done", 5, 5)
    assert any_machine.at_home()
    [comparison] = report["comparisons"]
    assert comparison["change_percent"] == pytest.approx(-10)
    assert (comparison["verdict"], comparison["provisional"]) == ("worse", True)


def test_three_kernels_by_two_by_two_by_five_boots(tmp_path):
    machine = Machine(tmp_path)
    report = machine.finish(MATRIX + benchmark(PLANTED), boots=5)

    assert (report["state"], report["boots"], len(machine.history)) == ("done", 61, 61)
    assert machine.at_home()
    assert report["warnings"] == []
    configs = list(itertools.product(KERNELS, FLAGS))
    keys = ("name", "kernel", "flags", "status", "boots", "pti")
    assert [tuple(config[key] for key in keys) for config in report["configs"]] == [
        (f"{kernel} {flags}", kernel, flags, "measured", 5, "pti=on" in flags) for kernel, flags in configs
    ]

    pairs = {
        (f"{base} pti=off", f"{kernel} {flags}") for kernel, flags in configs for base in ("6.1.0", kernel)
    }
    assert sorted((c["baseline"], c["config"]) for c in report["comparisons"]) == sorted(
        pair for pair in pairs if pair[0] != pair[1]
    )
    for comparison in report["comparisons"]:
        before, after = (planted(*comparison[side].split(" ", 1)) for side in ("baseline", "config"))
        change = 100 * (after / before - 1)
        assert (comparison["baseline_value"], comparison["value"]) == pytest.approx((before, after))
        assert comparison["change_percent"] == pytest.approx(change)
        assert comparison["verdict"] == ("same" if abs(change) < 2 else "better" if change > 0 else "worse")
        assert not comparison["provisional"]

    trials = [(release, *line.split(" bootsift.trial=")) for release, line in machine.history[:-1]]
    assert len({marker for _, _, marker in trials}) == 60
    assert all(line.startswith(HOME_LINE + " ") and " panic=" in line for _, line, _ in trials)
    for first in range(0, 60, 12):
        assert len({trial[:2] for trial in trials[first:first + 12]}) == 12, "a round holds each config once"


def test_one_boot_a_side_earns_no_verdict(machine):
    [comparison] = machine.finish(boots=1, samples=5)["comparisons"]
    assert comparison["verdict"] == "inconclusive"


def test_config_rows_follow_the_matrix(machine):
    report = machine.finish("""
[matrix]
flags = ["pti=off"]
[[config]]
name = "old and safe"
kernel = "6.1.0"
flags = "pti=on nosmt"
""" + benchmark())
    assert [(c["name"], c["kernel"], c["flags"], c["status"]) for c in report["configs"]] == [
        ("6.12.0 pti=off", "6.12.0", "pti=off", "measured"),
        ("old and safe", "6.1.0", "pti=on nosmt", "measured"),
    ]


def test_a_trial_line_drops_what_fights_and_keeps_init_arguments_last(tmp_path):
    machine = Machine(tmp_path, home_line="console=tty0 nopti quiet console=ttyS0 -- single")
    plan = machine.plan('[matrix]\nflags = ["pti=on", "pti=off"]\nremove = ["quiet"]\n' + benchmark())
    checked = machine.run("check", plan)
    assert "nopti" in checked.stdout + checked.stderr
    machine.run("start", plan, "--yes")
    words = machine.armed()[1].split()
    assert words[:2] == ["console=tty0", "console=ttyS0"]
    assert not {"nopti", "quiet"} & set(words)
    assert [word.split("=")[0] for word in words[-4:]] == ["pti", "bootsift.trial", "--", "single"]
