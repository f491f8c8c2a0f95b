"""What bootsift says of the one-shot is read back, and a trial is always left."""

import fcntl
import shutil
import signal
import subprocess

import loaders
import pytest
from faults import STATE, assert_ends_well
from machine import HOME_LINE, wait_for

STOPS = pytest.mark.parametrize("command", ["pause", "abort"])


def assert_cannot_tell(machine, command):
    said = machine.run(command, status=1).stderr
    assert "may still be armed" in said and "not armed" not in said


@STOPS
@pytest.mark.parametrize("beneath", ["nothing", "an old grub.cfg"])
def test_a_stop_with_boot_unmounted_cannot_tell(grub_machine, command, beneath):
    machine = grub_machine
    menu = (machine.root / "boot/grub/grub.cfg").read_text()
    machine.write("proc/mounts", "/dev/sda2 / ext4 rw 0 0\n/dev/sda1 /boot ext4 rw 0 0\n")
    machine.start()
    (machine.root / "boot").rename(machine.root / "away")
    (machine.root / "proc/mounts").rename(machine.root / "mounts")
    machine.write("proc/mounts", "/dev/sda2 / ext4 rw 0 0\n")
    machine.write("boot/grub/grub.cfg" if beneath != "nothing" else "boot/.keep", menu)
    assert_cannot_tell(machine, command)
    shutil.rmtree(machine.root / "boot")
    (machine.root / "away").rename(machine.root / "boot")
    (machine.root / "mounts").rename(machine.root / "proc/mounts")
    machine.run(command)
    assert machine.at_home()


@STOPS
def test_a_stop_without_the_efi_variables_cannot_tell(tmp_path, command):
    machine = loaders.SystemdBoot(tmp_path)
    machine.start()
    (machine.root / loaders.EFI_VARIABLES).rename(machine.root / "away")
    assert_cannot_tell(machine, command)


@STOPS
@pytest.mark.parametrize("keys", [{"disarm": "true"}, {"armed": "test -e one-shot || exit 127"}])
def test_a_disarm_command_is_not_taken_at_its_word(machine, command, keys):
    machine.start(boot=keys)
    assert_cannot_tell(machine, command)


def test_without_an_armed_command_nothing_is_claimed(machine):
    machine.start(boot={"armed": None})
    said = machine.run("pause").stderr
    assert "`disarm` command succeeded" in said and "not armed" not in said


def test_a_trial_that_an_abort_could_not_disarm_still_goes_home(machine):
    (machine.root / "etc/rc2.d").mkdir(parents=True)
    machine.start(boot={"disarm": "test ! -e broken && rm -f one-shot"})
    (machine.work / "broken").touch()
    assert_cannot_tell(machine, "abort")
    assert (machine.root / "etc/rc2.d/S99bootsift").exists()
    (machine.work / "broken").unlink()
    machine.step(status=1)
    assert machine.reboot_requests() == 1
    machine.step()
    assert machine.at_home() and not list(machine.root.glob("etc/rc2.d/*"))


@pytest.mark.parametrize("name", ["TERM", "QUIT", "USR1", "ALRM", "XCPU", "ABRT", "SEGV", "RTMIN"])
def test_every_signal_that_ends_start_disarms_first(grub_machine, name):
    machine = grub_machine
    with machine.spawn("start", machine.plan(boot={"grace": "45s"}), "--yes") as start:
        next(line for line in start.stderr if "reboots this machine" in line)
        assert machine.armed()
        start.send_signal(getattr(signal, f"SIG{name}"))
        assert "not armed" in start.stderr.read()
    assert machine.at_home() and machine.status()["state"] == "paused"


@pytest.mark.parametrize("command, state", [("resume", "running"), ("pause", "paused")])
def test_a_lock_that_is_held_for_a_moment_is_waited_for(machine, command, state):
    machine.start()
    machine.reboot()
    with open(machine.root / STATE / "lock", "w") as lock:
        # As `clean` holds it. A signal to the holder would end this test.
        fcntl.lockf(lock, fcntl.LOCK_EX, 1)
        waiter = machine.spawn(command)
        with pytest.raises(subprocess.TimeoutExpired):
            waiter.wait(0.5)
    waiter.communicate(timeout=60)
    assert waiter.returncode == 0 and machine.status()["state"] == state
    assert machine.reboot_requests() == (command == "resume")


@pytest.mark.parametrize("lost", ["", "state.db"])
def test_a_trial_with_no_state_is_disarmed_and_left_once(tmp_path, lost):
    machine = loaders.GrubDefault(tmp_path)
    (machine.root / "etc/rc2.d").mkdir(parents=True)
    machine.start()
    machine.reboot()
    trial = machine.booted
    subprocess.run(["rm", "-r", machine.root / STATE / lost], check=True)
    assert "Going home" in machine.run("resume", status=1).stderr
    assert not machine.armed() and (machine.root / "etc/rc2.d/S99bootsift").exists()
    assert "Going home" not in machine.step(trial, status=None).stderr
    machine.step()
    assert machine.at_home() and not list(machine.root.glob("etc/rc2.d/*"))


def test_bootsift_off_keeps_a_trial_with_no_state_from_rebooting(grub_machine):
    line = f"{HOME_LINE} bootsift.trial=1-1-0 bootsift.off"
    assert "Going home" not in grub_machine.step(("6.12.0", line), status=1).stderr


@pytest.mark.parametrize("gives_way", ['[ "$(wc -l < asked)" -gt 2 ]', '[ "$BOOTSIFT_INSIST" = 1 ]'])
def test_a_refused_reboot_is_asked_for_again_and_then_insisted_on(machine, gives_way):
    reboot = f'echo "$BOOTSIFT_INSIST" >> asked; [ ! -e inhibited ] || {gives_way} && echo >> reboot-requests'
    machine.start(boot={"reboot": reboot})
    machine.step()
    (machine.work / "inhibited").touch()
    (machine.work / "asked").unlink()
    assert "Asking again" in machine.step().stderr
    assert machine.lines("asked") in (["0"] * 3, ["0"] * 7 + ["1"])
    assert_ends_well(machine)


def test_the_service_stays_until_the_machine_has_left_its_trial(machine):
    for directory in ("run/systemd/system", "etc/systemd/system"):
        (machine.root / directory).mkdir(parents=True)
    machine.start()
    machine.step()
    machine.run("abort")
    units = {path.name for path in (machine.root / "etc/systemd/system").iterdir()}
    assert units >= {"bootsift.service", "bootsift-guard.service", "bootsift-guard.timer"}
    asked = machine.reboot_requests()
    machine.run("resume")
    assert machine.reboot_requests() == asked
    machine.step()
    assert not list((machine.root / "etc/systemd/system").iterdir())


def test_pause_wakes_a_worker_that_was_suspended(machine):
    with machine.spawn("start", machine.plan(boot={"grace": "45s"}), "--yes") as start:
        wait_for(machine.armed)
        start.send_signal(signal.SIGSTOP)
        machine.run("pause")
        assert start.wait(20) == 0 and machine.at_home()
