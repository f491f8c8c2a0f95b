"""Who may read the state, and which formats."""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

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
