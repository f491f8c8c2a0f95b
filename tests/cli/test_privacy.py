"""A run is for root and for whoever started it through sudo, and reports can be mailed."""

import json
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from faults import STATE, assert_ends_well, open_to_all
from history import BUILD, Repository
from machine import BOOTSIFT, HOME_LINE, PTI_MATRIX, Machine, benchmark, toml_keys

STARTER, OTHER = 4321, 4322
FORMATS = ["text", "html", "md", "json", "csv", "pts"]


@pytest.fixture
def shared_machine():
    """A machine that other users can reach, unlike pytest's own directories."""
    if os.geteuid() != 0:
        pytest.skip("changing user needs root")
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        shutil.copy(BOOTSIFT, name)
        yield Machine(Path(name))


def as_user(machine, user):
    return {"binary": machine.root.parent / BOOTSIFT.name, "user": user, "group": user, "extra_groups": []}


def start_through_sudo(machine, user, *body, **plan):
    machine.run("start", machine.plan(*body, **plan), "--yes", env={"SUDO_UID": str(user)}, umask=0o077)


def readable_files(machine, user):
    """Which files of the state and of the modules this user can open, told their names."""
    files = [path for top in (STATE, "lib") for path in (machine.root / top).rglob("*") if path.is_file()]
    os.setegid(user)
    os.seteuid(user)
    try:
        return {path for path in files if os.access(path, os.R_OK, effective_ids=True)}
    finally:
        os.seteuid(0)
        os.setegid(0)


def test_whoever_started_a_run_reads_it_without_root(shared_machine):
    machine = shared_machine
    start_through_sudo(machine, STARTER)
    commands = [["runs"], ["kernels"], ["status", "--json"], ["report", "--format", "json"]]
    while machine.reboot_requests():
        machine.step()
        for command in commands:
            assert machine.run(*command, **as_user(machine, STARTER)).stdout == machine.run(*command).stdout


def test_others_see_only_progress(shared_machine):
    machine = shared_machine
    start_through_sudo(machine, STARTER, PTI_MATRIX + benchmark("exit 1", name="secret"), name="secret")
    start_through_sudo(machine, OTHER)
    machine.step()
    other = as_user(machine, OTHER)
    shown = json.loads(machine.run("status", "--json", **other).stdout)
    assert [shown[key] for key in ("run", "state", "boots", "waiting")] == [1, "running", 1, [2]]
    seen = [machine.run(command, **other).stdout for command in ("status", "runs")]
    seen.append((machine.root / "run/motd.d/bootsift").read_text())
    assert not any(word in text for text in seen for word in ("secret", "pti="))
    assert "run 1 is private" in machine.run("report", 1, status=1, **other).stderr
    assert "No results yet" in machine.run("report", 2, **other).stdout


def test_every_file_of_a_run_is_for_its_starter_alone(shared_machine):
    machine = shared_machine
    Repository(machine)
    (machine.work / "fix.patch").write_text("--- /dev/null\n+++ b/fix.c\n@@ -0,0 +1 @@\n+embargoed\n")
    build = BUILD + 'mkdir -p "$BOOTSIFT_OUT/modules/kernel"; echo m > "$BOOTSIFT_OUT/modules/kernel/a.ko"'
    body = "[build]\n" + toml_keys({"repo": "linux", "command": build})
    body += '[[config]]\nref = "main"\n[[config]]\nref = "main"\npatches = ["fix.patch"]\n'
    body += benchmark(setup='echo dump > "$BOOTSIFT_SCRATCH/dump"')
    body += "[hooks]\n" + toml_keys({"after_boot": 'echo note > "$BOOTSIFT_RUN_DIR/note"'})
    machine.run("start", machine.plan(body), "--yes", env={"SUDO_UID": str(STARTER)})
    machine.step()
    machine.step()
    assert readable_files(machine, OTHER) == {machine.root / STATE / "progress/1"}
    names = {path.name for path in readable_files(machine, STARTER)}
    assert names >= {"plan.toml", "report.txt", "sample-1.out", "dump", "note", "fix.c", "vmlinuz", "a.ko"}
    assert not names & {"state.db", "lock", "ticket.json"}


def test_nothing_but_progress_is_open_to_all(machine):
    machine.start(PTI_MATRIX + benchmark(setup='echo dump > "$BOOTSIFT_SCRATCH/dump"'))
    while machine.reboot_requests():
        machine.step()
        assert open_to_all(machine) == ["progress/1"]


def test_try_keeps_its_files_private(machine):
    setup = 'stat -c %a "$BOOTSIFT_SCRATCH" "$BOOTSIFT_SCRATCH/../output" > modes'
    machine.run("try", machine.plan(PTI_MATRIX + benchmark(setup=setup)))
    assert machine.lines("modes") == ["700", "700"]


@pytest.mark.parametrize("tail", [b'17 sampled {"val', b"\0" * 50 + b"\n"])
def test_the_starters_copy_is_mended_after_a_power_cut(shared_machine, tail):
    machine = shared_machine
    start_through_sudo(machine, STARTER)
    copy = machine.root / STATE / "runs/1/events.log"
    copy.write_bytes(b"".join(copy.read_bytes().splitlines(keepends=True)[:2]) + tail)
    assert "running" in machine.run("status", **as_user(machine, STARTER)).stdout
    machine.run_to_end()
    assert machine.run("report", **as_user(machine, STARTER)).stdout == machine.run("report").stdout


def test_a_reader_of_the_state_holds_up_nothing(machine):
    machine.start()
    with closing(sqlite3.connect(machine.root / STATE / "state.db")) as reader:
        rows = reader.execute("SELECT * FROM events")
        assert rows.fetchone()
        assert_ends_well(machine)


def all_reports(machine):
    saved = [file.read_text() for file in (machine.root / STATE / "runs/1").glob("report.*")]
    return saved + [machine.run("report", "--format", name, status=None).stdout for name in FORMATS]


def test_passwords_on_the_command_line_are_masked(tmp_path):
    machine = Machine(tmp_path, home_line=f"{HOME_LINE} netroot=iscsi:me:HUSH@192.0.2.1::::iqn.x")
    flags = '[matrix]\nflags = ["rd.iscsi.password=HUSH1", "rd.iscsi.password=HUSH2 iommu.passthrough=1"]\n'
    report = machine.finish(flags + benchmark())
    assert report["configs"][1]["flags"] == "rd.iscsi.password=*** iommu.passthrough=1"
    assert "netroot=iscsi:me:***@192.0.2.1::::iqn.x" in report["configs"][0]["cmdline"]
    assert not any("HUSH" in text for text in all_reports(machine))


@pytest.mark.parametrize("command", [
    "set -x; false --login HUSH",
    'echo "login $DB_PASSWORD refused" >&2; false',
    "echo cannot reach db://app:HUSH@host >&2; false",
    "DB_TOKEN=HUSH ls /nowhere",
])
def test_a_report_quotes_no_command_and_no_password(machine, command):
    body = PTI_MATRIX + benchmark() + benchmark(command, name=None)
    body += "[hooks]\n" + toml_keys({"after_boot": command})
    report = machine.finish(body, env={"DB_PASSWORD": "HUSH"})
    assert report["configs"][0]["failures"] and any("after_boot" in text for text in report["warnings"])
    assert not any("HUSH" in text for text in all_reports(machine))


def test_a_report_does_not_quote_the_reboot_command(machine):
    machine.run("start", machine.plan(boot={"reboot": "false -P HUSH"}), "--yes", status=1)
    assert "cannot reboot" in machine.report()["reason"]
    assert not any("HUSH" in text for text in all_reports(machine))
