"""What other releases stored."""

import json
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from faults import STATE, open_to_all
from machine import snapshot

STORED = Path(__file__).parent / "stored"


def test_a_newer_format_is_refused_untouched(machine):
    machine.finish()
    state = machine.root / "var/lib/bootsift"
    with closing(sqlite3.connect(state / "state.db")) as database:
        database.execute("PRAGMA user_version = 999")
    before = snapshot(state)
    for command in (["status"], ["report"], ["runs"], ["resume"], ["start", machine.plan(), "--yes"]):
        assert "newer" in machine.run(*command, status=1).stderr
    machine.run("abort", status=None)
    assert snapshot(state) == before and machine.at_home()


def holds(found, stored):
    """Whether a report has all that a stored one had. Later versions may add keys."""
    if isinstance(stored, dict):
        return all(key in found and holds(found[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(found) == len(stored) and all(map(holds, found, stored))
    return found == (pytest.approx(stored) if isinstance(stored, float) else stored)


def restore(machine, stored):
    """Puts a stored run on the machine, with its next trial armed. Gives the report that it had."""
    def text(name):
        return (stored / name).read_text().replace("@TOP@", str(machine.root.parent))

    machine.write("var/lib/bootsift/runs/1/plan.json", text("plan.json"))
    with closing(sqlite3.connect(machine.root / "var/lib/bootsift/state.db")) as database:
        database.executescript(text("state.sql"))
    subprocess.run(["chmod", "-R", "go-w", machine.root], check=True)
    (machine.work / "one-shot").write_text(text("one-shot"))
    return json.loads(text("report.json"))


def test_the_first_command_closes_what_format_1_left_open(machine):
    restore(machine, STORED / "format-1/matrix")
    for name in ("runs/1/report.txt", "runs/1/output/boot-1/1-work/sample-1.out", "runs/1/scratch/1-work/x",
                 "kernels/0123456789abcdef/vmlinuz", "build/0123456789abcdef/source/fix.c", "home-line"):
        machine.write(f"{STATE}/{name}", "private")
    assert len(open_to_all(machine)) == 8
    assert "now closed" in machine.run("runs").stderr
    assert open_to_all(machine) == ["progress/1"] and not machine.run("runs").stderr


def test_a_reader_of_the_old_state_file_holds_up_nothing_and_sees_no_more(machine):
    restore(machine, STORED / "format-1/matrix")
    with closing(sqlite3.connect(machine.root / STATE / "state.db")) as reader:
        rows = reader.execute("SELECT number FROM events")
        first = rows.fetchone()
        machine.step()
        assert machine.run_to_end()["state"] == "done"
        seen = len([first, *rows])
    with closing(sqlite3.connect(machine.root / STATE / "state.db")) as database:
        assert database.execute("SELECT count(*) FROM events").fetchone()[0] > seen


def test_the_service_of_a_format_1_run_goes_when_that_run_ends(machine):
    restore(machine, STORED / "format-1/matrix")
    machine.write("etc/init.d/bootsift", "#!/bin/sh\n# as format 1 wrote it, with no seal\n")
    (machine.root / "etc/rc2.d").mkdir()
    (machine.root / "etc/rc2.d/S99bootsift").symlink_to("../init.d/bootsift")
    machine.step()
    machine.run_to_end()
    assert snapshot(machine.root / "etc") == {"init.d": None, "rc2.d": None}


@pytest.mark.parametrize("stored", [STORED / "format-1/bisection", STORED / "format-1/matrix"],
                         ids=lambda path: path.name)
def test_a_run_that_an_earlier_version_stored_opens_and_resumes(machine, stored):
    earlier = restore(machine, stored)
    assert holds(machine.report(), earlier)

    machine.step()
    report = machine.run_to_end()
    assert report["state"] == "done" and machine.at_home()
    assert [comparison["verdict"] for comparison in report["comparisons"]] == ["worse"]
    assert stored.name == "matrix" or report["bisect"]["culprits"] == ["pti=on"]


def test_a_finished_bisection_of_format_1_shows_its_culprit_as_not_proved(machine):
    earlier = restore(machine, STORED / "format-1/finished-bisection")
    (machine.work / "one-shot").unlink()
    report = machine.report()
    assert holds(report, earlier)
    assert (report["bisect"]["proved"], report["bisect"]["confidence"]) == (False, None)
    assert "This is not proved" in machine.run("report").stdout

    machine.run("continue")
    answer = machine.run_to_end()["bisect"]
    assert (answer["culprits"], answer["proved"]) == (earlier["bisect"]["culprits"], True)
