"""Who runs a benchmark, and what root is willing to act on."""

import os
import pwd
import tempfile
from pathlib import Path

import pytest
from faults import STATE, assert_ends_well
from machine import PTI_MATRIX, Machine, benchmark

NOBODY = pwd.getpwnam("nobody")
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="changing user needs root")


@as_root
def test_a_benchmark_runs_as_its_user_and_can_write_only_its_scratch():
    # pytest's own directories are closed to other users.
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        machine = Machine(Path(name), method="grub")
        facts = (
            f'test "$(id -u) $(id -G) $HOME" = "{NOBODY.pw_uid} {NOBODY.pw_gid} {NOBODY.pw_dir}" && '
            'test "$(find "$ROOT" "$BOOTSIFT_SCRATCH" -writable 2>/dev/null)" = "$BOOTSIFT_SCRATCH" && '
            'test ! -w "$BOOTSIFT_SCRATCH/.." && test ! -w "$BOOTSIFT_SCRATCH/../.." && '
            'test ! -r "$ROOT/var/lib/bootsift/runs/1/plan.toml" && touch "$BOOTSIFT_SCRATCH/mine"'
        )
        plan = machine.plan(PTI_MATRIX + benchmark(user="nobody", setup=facts))
        machine.run("start", plan, "--yes", umask=0)
        machine.reboot()
        machine.run("resume", umask=0)
        assert machine.report()["configs"][0]["failures"] == []
        machine.run("abort")


def test_an_unknown_user_is_refused(machine):
    plan = machine.plan(PTI_MATRIX + benchmark(user="no-such-user"))
    assert "no such user" in machine.run("check", plan, status=1).stderr


def test_nothing_is_left_open_to_others_whatever_the_umask(grub_machine):
    machine = grub_machine
    (machine.root / "etc/rc2.d").mkdir(parents=True)
    machine.run("start", machine.plan(), "--yes", umask=0)
    machine.reboot()
    machine.run("resume", umask=0)
    written = [*machine.root.glob("var/**/*"), *machine.root.glob("etc/init.d/*")]
    written += [machine.root / "boot/grub" / name for name in ("custom.cfg", "bootsift.cfg")]
    assert [path for path in written if path.stat().st_mode & 0o022] == []
    assert_ends_well(machine)


@pytest.mark.parametrize("part", ["", "state.db", "runs", "runs/1", "runs/1/plan.json"])
@pytest.mark.parametrize("opening", ["chmod", pytest.param("chown", marks=as_root)])
def test_state_that_another_user_can_change_runs_nothing(grub_machine, part, opening):
    machine = grub_machine
    machine.start(PTI_MATRIX + benchmark(setup="touch ran"))
    path = machine.root / STATE / part
    if opening == "chmod":
        path.chmod(path.stat().st_mode | 0o002)
    else:
        os.chown(path, NOBODY.pw_uid, -1)
    assert "another user" in machine.step(status=1).stderr
    assert not machine.armed() and not (machine.work / "ran").exists()


def test_a_ticket_that_another_user_can_change_runs_nothing(machine):
    machine.start(boot={"disarm": "touch ran"})
    machine.write(f"{STATE}/state.db", "rubbish" * 999)
    (machine.root / STATE / "ticket.json").chmod(0o666)
    machine.run("abort", status=None)
    assert not (machine.work / "ran").exists()
