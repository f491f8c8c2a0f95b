"""Who may read the state, and which formats."""

import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from machine import BOOTSIFT, Machine, snapshot

NOBODY = 65534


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


def test_a_user_who_cannot_write_the_state_can_read_it():
    # pytest's own directories, and perhaps the checkout, are closed to other users.
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        directory.chmod(0o755)
        machine = Machine(directory)
        machine.run("start", machine.plan(), "--yes", umask=0o077)
        machine.reboot()
        machine.run("resume", umask=0o077)
        commands = [["runs"], ["kernels"], ["report", "--format", "json"]]
        expected = [machine.run(*command).stdout for command in commands]

        reader = {}
        if os.geteuid() == 0:
            binary = shutil.copy(BOOTSIFT, directory)
            reader = {"binary": binary, "user": NOBODY, "group": NOBODY, "extra_groups": []}
        else:
            (machine.root / "var/lib/bootsift/state.db").chmod(0o444)
            (machine.root / "var/lib/bootsift").chmod(0o555)
        assert [machine.run(*command, **reader).stdout for command in commands] == expected
        assert "running" in machine.run("status", **reader).stdout


def holds(found, stored):
    """Whether a report has all that a stored one had. Later versions may add keys."""
    if isinstance(stored, dict):
        return all(key in found and holds(found[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(found) == len(stored) and all(map(holds, found, stored))
    return found == (pytest.approx(stored) if isinstance(stored, float) else stored)


@pytest.mark.parametrize(
    "stored", sorted(Path(__file__).parent.glob("stored/*/*")), ids=lambda path: path.name
)
def test_a_run_that_an_earlier_version_stored_opens_and_resumes(machine, tmp_path, stored):
    def text(name):
        return (stored / name).read_text().replace("@TOP@", str(tmp_path))

    machine.write("var/lib/bootsift/runs/1/plan.json", text("plan.json"))
    with closing(sqlite3.connect(machine.root / "var/lib/bootsift/state.db")) as database:
        database.executescript(text("state.sql"))
    subprocess.run(["chmod", "-R", "go-w", machine.root], check=True)
    (machine.work / "one-shot").write_text(text("one-shot"))
    assert holds(machine.report(), json.loads(text("report.json")))

    machine.step()
    report = machine.run_to_end()
    assert report["state"] == "done" and machine.at_home()
    assert [comparison["verdict"] for comparison in report["comparisons"]] == ["worse"]
    assert stored.name == "matrix" or report["bisect"]["culprits"] == ["pti=on"]
