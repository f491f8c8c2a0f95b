"""What a verdict allows for: zero, the last digit, a build's luck, and boots of which there is no log."""

import re

import pytest
from history import BUILD, Repository
from machine import METRIC, PTI_MATRIX, Machine, benchmark, toml_keys
from results import compare, compared, saved

COUNT = METRIC.replace("higher", "lower")


def printing(without_pti, with_pti, metric=COUNT):
    condition = 'grep -qw pti "$ROOT/proc/cpuinfo"'
    command = f"if {condition}; then echo score {with_pti}; else echo score {without_pti}; fi"
    return benchmark(command, metric=metric)


def verdicts(report):
    return [comparison["verdict"] for comparison in report["comparisons"]]


def verdicts_read_back(machine, kind):
    machine.run("report", "--output", machine.work / f"saved.{kind}")
    return verdicts(compared(machine.work / f"saved.{kind}"))


def bisect_kernels(directory, releases, slow, low=100, high=900):
    machine = Machine(directory, kernels=releases)
    condition = f'grep -Eq -e "{slow}" "$ROOT/proc/sys/kernel/osrelease"'
    work = benchmark(f"if {condition}; then echo score {high}; else echo score {low}; fi", metric=COUNT)
    ends = {"over": "kernels", "good": releases[0], "bad": releases[-1], "benchmark": "work"}
    report = machine.finish("[bisect]\n" + toml_keys(ends) + work, boots=None)
    return report["bisect"], machine.run("report").stdout


@pytest.mark.parametrize("first, second, verdict", [
    ("0", "50000", "worse"),
    ("0", "0", "same"),
    ("0.3", "0.3", "inconclusive"),
    ("0.3", "0.4", "inconclusive"),
    ("0.300", "0.300", "same"),
    ("0.300", "0.400", "worse"),
    ("3e+06", "4e+06", "inconclusive"),
    ("3k", "4k", "inconclusive"),
])
def test_zero_and_the_last_digit(machine, first, second, verdict):
    report = machine.finish(PTI_MATRIX + printing(first, second), boots=2)
    assert verdicts(report) == [verdict]
    assert verdicts_read_back(machine, "json") == verdicts_read_back(machine, "csv") == [verdict]
    assert any("Too few digits" in warning for warning in report["warnings"]) == (verdict == "inconclusive")


def test_a_time_too_short_for_its_digits_is_not_the_same_and_gets_no_more_boots(machine):
    report = machine.finish(PTI_MATRIX + printing("0.0", "0.0", COUNT.replace('"ops"', '"s"')), boots="auto")
    assert (verdicts(report), report["boots"]) == (["inconclusive"], 11)


@pytest.mark.parametrize("columns, rows, verdict", [
    ("value", ["old,0", "old,0", "old,0", "new,510", "new,490", "new,500"], "worse"),
    ("mean,se,n", ["old,0,0,3", "new,500,5,3"], "worse"),
    ("mean,se,n", ["old,0,0,3", "new,0,0,3"], "inconclusive"),
    ("boot,value", [row % boot for row in ("old,%s,0.3", "new,%s,0.4") for boot in "12345"], "inconclusive"),
])
def test_zero_and_the_last_digit_in_a_file(tmp_path, columns, rows, verdict):
    text = f"test,better,config,{columns}\n" + "".join(f"a,lower,{row}\n" for row in rows)
    file = saved(tmp_path, "a.csv", text)
    assert verdicts(compared(file)) == [verdict]
    for kind in ("text", "md", "html", "csv", "pts"):
        assert not re.search(r"\b(nan|inf)\b", compare(file, "--format", kind))


def test_one_log_a_side_allows_for_noise_between_boots(tmp_path):
    text = "test,better,config,mean,se,n\na,lower,old,100,0.1,9\na,lower,new,104,0.1,9\n"
    file = saved(tmp_path, "a.csv", text)
    assert verdicts(compared(file)) == ["inconclusive"]
    for kind in ("text", "md", "html"):
        assert "allowing 2%" in " ".join(compare(file, "--format", kind).split())
    for kind in ("json", "csv"):
        again = saved(tmp_path, f"again.{kind}", compare(file, "--boot-noise", "0.5%", "--format", kind))
        assert verdicts(compared(again)) == ["worse"]
    assert "--boot-noise takes a percentage" in compare(file, "--boot-noise", "much", status=2)


def test_separate_builds_are_allowed_their_luck_and_flags_on_one_build_are_not(machine):
    Repository(machine).commit("other")
    build = "[build]\n" + toml_keys({"repo": "linux", "command": BUILD})
    rows = [("good", "pti=off"), ("good", "pti=on"), ("main", "pti=on")]
    configs = "".join("[[config]]\n" + toml_keys({"ref": ref, "flags": flags}) for ref, flags in rows)
    report = machine.finish(build + configs + printing(1000, 1040), boots=2)
    assert verdicts(report) == ["worse", "inconclusive"]
    assert verdicts_read_back(machine, "json") == verdicts_read_back(machine, "csv") == verdicts(report)
    assert "allow 2% for each build's luck" in " ".join(machine.run("report").stdout.split())


def test_a_rise_from_zero_is_bisected(tmp_path):
    bisect, _ = bisect_kernels(tmp_path, ["6.1.0", "6.2.0", "6.3.0", "6.4.0"], "^6.[34]", low=0, high=50000)
    assert (bisect["culprits"], bisect["step_percent"]) == (["6.3.0"], None)


def test_another_flavour_is_not_searched_and_one_version_gives_no_regzbot_range(tmp_path):
    releases = ["6.1.0-10-amd64", "6.1.0-12-amd64", "6.1.0-12-rt-amd64", "6.1.0-17-amd64"]
    bisect, text = bisect_kernels(tmp_path, releases, "-rt-|-17-")
    assert bisect["culprits"] == ["6.1.0-17-amd64"] and "#regzbot" not in text
