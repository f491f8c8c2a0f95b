"""`compare` on the runs of several machines."""

import json

import pytest
from machine import PTI_MATRIX, Machine, benchmark, valid_report
from results import SCORE, as_from, compare, compared, pti_report, saved


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return pti_report(tmp_path_factory.mktemp("template"))


def fleet(report, directory, count=8, **keys):
    return [as_from(report, directory, f"db{index}", 1 + index / 10, **keys) for index in range(count)]


def words(text):
    return " ".join(text.split())


@pytest.mark.parametrize("kind", ["json", "csv"])
def test_configs_are_paired_only_within_a_machine(tmp_path, kind):
    files = []
    for host, scale in (("slow", 1), ("fast", 2)):
        machine = Machine(tmp_path / host)
        machine.write("proc/sys/kernel/hostname", f"{host}\n")
        own = machine.finish(
            PTI_MATRIX + benchmark(SCORE.replace("$score", f"$((score * {scale}))")), boots=3
        )
        assert [(m["host"], m["hardware"]) for m in own["machines"]] == [(host, "Test CPU")]
        files.append(saved(tmp_path, f"{len(files)}.{kind}", machine.run("report", "--format", kind).stdout))

    both = compared(*files)
    found = [(c["machine"], round(c["change_percent"]), c["verdict"]) for c in both["comparisons"]]
    assert found == [("slow", -10, "worse"), ("fast", -10, "worse")]
    assert [(c["machines"], round(c["change_percent"])) for c in both["combined"]] == [(2, -10)]
    again = saved(tmp_path, "again", compare(*files, "--format", kind))
    assert "Give the report of each" in compare(again, status=2)


def test_a_change_too_small_for_each_machine_shows_in_all_together(report, tmp_path):
    files = fleet(report, tmp_path, 20, ratio=0.97, noise=0.01)
    together = compared(*files)
    [combined] = together["combined"]
    low, high = combined["interval_percent"]
    assert (combined["verdict"], combined["disagree"]) == ("worse", []) and -4 < low < -3 < high < -2
    assert sum(c["verdict"] == "worse" for c in together["comparisons"]) < 5
    assert compare(*files).startswith("pti=on vs pti=off, on 20 machines: work is worse, at 0.97")
    compare(*files, "--fail-on", "worse", status=3)


def test_the_interval_allows_for_the_spread_between_machines(report, tmp_path):
    ratios = (0.8, 0.9, 1.0, 1.1)
    files = [as_from(report, tmp_path, f"db{ratio}", ratio=ratio) for ratio in ratios]
    [combined] = compared(*files)["combined"]
    low, high = combined["interval_percent"]
    assert combined["verdict"] == "inconclusive" and low < -20 and high > 10
    assert "worse by itself: work on db0.8 (0.797x)" in words(compare(*files))


def test_the_machine_that_disagrees_is_named(report, tmp_path):
    files = [*fleet(report, tmp_path), as_from(report, tmp_path, "odd", ratio=1)]
    assert [c["disagree"] for c in compared(*files)["combined"]] == [["odd"]]
    assert "odd disagrees with the rest" in compare(*files)


def test_only_machines_that_are_alike_are_combined(report, tmp_path):
    newer = [as_from(report, tmp_path, f"new{index}", ratio=1, cpu="New CPU") for index in range(4)]
    files = [*fleet(report, tmp_path, 4), *newer, as_from(report, tmp_path, "lone", ratio=0.5, cpu="Old CPU")]
    combined = [(c["hardware"], c["machines"], c["verdict"]) for c in compared(*files)["combined"]]
    assert combined == [("Test CPU", 4, "worse"), ("New CPU", 4, "same")]
    assert compare(*files).startswith("pti=on vs pti=off, on lone:")


def test_a_machine_counts_once_however_many_runs_it_has(report, tmp_path):
    runs = [as_from(report, tmp_path, "db0", speed=run, run=run) for run in (1, 2, 3)]
    alone = compared(*runs)
    assert [m["name"] for m in alone["machines"]] == ["db0 run 1", "db0 run 2", "db0 run 3"]
    assert alone["combined"] == [] and {round(c["change_percent"]) for c in alone["comparisons"]} == {-10}
    assert [c["machines"] for c in compared(*runs, as_from(report, tmp_path, "db1"))["combined"]] == [2]
    assert "would count twice" in compare(*runs, runs[0], status=2)


def test_reports_that_name_no_host_are_each_a_machine(report, tmp_path):
    files = fleet(report, tmp_path, 3)
    for file in files:
        old = json.loads(file.read_text())
        del old["machines"], old["combined"], old["configs"][0]["host"], old["configs"][1]["host"]
        file.write_text(json.dumps(old))
    together = compared(*files)
    assert [(m["name"], m["host"]) for m in together["machines"]] == [(file.stem, None) for file in files]
    assert [c["machines"] for c in together["combined"]] == [3]


def test_machines_that_share_a_host_name_are_told_apart_by_their_files(report, tmp_path):
    files = fleet(report, tmp_path, 3)
    for index, file in enumerate(files):
        file.write_text(file.read_text().replace(f'"db{index}"', '"debian"'))
    together = compared(*files)
    assert [m["name"] for m in together["machines"]] == [file.stem for file in files]
    assert [c["machines"] for c in together["combined"]] == [3]
    earlier = saved(tmp_path, "earlier", json.dumps(json.loads(files[0].read_text()) | {"ended": None}))
    assert "would count twice" in compare(earlier, files[0], status=2)


def test_a_machine_that_measured_nothing_is_named_and_the_others_are_kept(report, tmp_path):
    dead = Machine(tmp_path / "dead")
    dead.start()
    files = [
        *fleet(report, tmp_path, 3, ratio=1),
        saved(tmp_path, "dead.json", json.dumps(dead.run_to_failure("dies"))),
    ]
    assert "dead: The run failed" in compare(*files, "--fail-on", "worse", status=1)
    assert [c["machines"] for c in compared(*files)["combined"]] == [3]


def test_the_baseline_is_chosen_on_every_machine(report, tmp_path):
    [combined] = compared(*fleet(report, tmp_path), "--baseline", "pti=on")["combined"]
    assert (combined["subject"], round(combined["change_percent"])) == ("pti=off vs pti=on", 11)


@pytest.mark.parametrize("kind", ["text", "html", "md", "csv", "pts"])
def test_a_host_name_stays_text(report, tmp_path, kind):
    files = [*fleet(report, tmp_path, 2), as_from(report, tmp_path, "=<script>\x1b[2J", ratio=0.5)]
    shown = compare(*files, "--format", kind)
    assert "script" in shown and "\x1b" not in shown and ",=<" not in shown
    assert kind in ("text", "csv") or "<script" not in shown


def test_runs_are_taken_by_number_and_set_against_each_other_only_by_name(machine, tmp_path):
    machine.write("proc/sys/kernel/hostname", "db0\n")
    for flags in ("pti=off", "pti=on"):
        machine.finish(f'[[config]]\nflags = "{flags}"\n{benchmark(SCORE)}', boots=3)
    assert machine.run("compare", 1, 2).stdout.startswith("Nothing to compare")
    named = valid_report(machine.run("compare", "old=1", "new=2", "--format", "json").stdout)
    assert [(c["baseline"], round(c["change_percent"])) for c in named["comparisons"]] == [("old", -10)]
    assert "different runs" in named["warnings"][0]

    other = saved(tmp_path, "db1.json", json.dumps(machine.report()).replace('"db0"', '"db1"'))
    assert "different machines" in machine.run("compare", "old=1", f"new={other}", status=2).stderr
    assert "9" in machine.run("compare", 1, 9, status=2).stderr
