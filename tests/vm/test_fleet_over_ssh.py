"""The collection in ansible/, on two guests over real ssh."""

import json
import os
import subprocess
import tempfile
import time
from contextlib import contextmanager

import pytest
from vm import fleet, guest
from vm.host import CHECKOUT, bootsift_binary

pytestmark = pytest.mark.slow

PLAN = """
matrix = { flags = ["pti=off", "pti=on"] }
measure = { boots = 1, samples = 1, warmup = 0, settle = "0s", profile = false }
boot = { grace = "0s" }

[[benchmark]]
name = "work"
command = "./score"
metric = [{ name = "score", regex = 'score ([0-9]+)', unit = "ops", better = "higher" }]
"""
SCORE = "#!/bin/sh\nif grep -qw pti /proc/cpuinfo; then echo score 900; else echo score 1000; fi\n"
FAILED = 2
LONGEST = 1800


def scores(report):
    return {config["pti"]: round(config["samples"][0]["value"]) for config in report["configs"]}


class Controller:
    def __init__(self, directory, sockets):
        self.directory = directory
        self.results = directory / "results/plan"
        self.log = directory / "ansible.log"
        self._environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(directory),
            "LC_ALL": "C.UTF-8",
            "ANSIBLE_SSH_CONTROL_PATH_DIR": sockets,
            "ANSIBLE_TIMEOUT": "120",
        }
        (directory / "plan.toml").write_text(PLAN)
        (directory / "score").write_text(SCORE)
        (directory / "score").chmod(0o755)
        with self._started("ansible-galaxy", "collection", "install", CHECKOUT / "ansible") as install:
            assert install.wait() == 0, self.log.read_text()

    def playbook(self, hosts):
        shared = {"bootsift_controller_binary": str(bootsift_binary()), "bootsift_poll": "15s"}
        (self.directory / "hosts.json").write_text(json.dumps({"all": {"hosts": hosts, "vars": shared}}))
        plan = "bootsift_plan=plan.toml"
        return self._started("ansible-playbook", "-i", "hosts.json", "bootsift.fleet.run", "-e", plan)

    def measured(self):
        """For each machine that was collected, its run and the score with and without PTI."""
        reports = {file.stem: json.loads(file.read_text()) for file in self.results.glob("machines/*.json")}
        return {name: (report["run"], scores(report)) for name, report in reports.items()}

    @contextmanager
    def _started(self, *command):
        with open(self.log, "w") as log:
            process = subprocess.Popen(
                command, cwd=self.directory, env=self._environment,
                stdin=subprocess.DEVNULL, stdout=log, stderr=log,
            )
        try:
            yield process
        finally:
            process.kill()
            process.wait()
            print(self.log.read_text())


@pytest.fixture
def controller(tmp_path):
    # A socket's path must be short.
    with tempfile.TemporaryDirectory() as sockets:
        yield Controller(tmp_path, sockets)


@pytest.fixture
def members(tmp_path):
    both = fleet.FullMember(tmp_path / "steady"), fleet.SmallMember(tmp_path / "unlucky")
    yield both
    for member in both:
        member.disk.image.unlink()


def wait_for_line(machine, text, playbook=None):
    deadline = time.monotonic() + LONGEST
    while not any(text in line for line in machine.console.lines):
        assert playbook is None or playbook.poll() is None, "the playbook has ended"
        assert time.monotonic() < deadline, machine.console.failure(f"no '{text}'")
        time.sleep(0.05)


def test_a_guest_that_is_switched_off_is_named_and_later_collected(tmp_path, controller, members):
    steady, unlucky = members
    hosts = {
        "steady": steady.inventory_entry() | {"bootsift_package": str(fleet.quick_deb(tmp_path))},
        "unlucky": unlucky.inventory_entry() | {"bootsift_package": str(fleet.quick_tarball(tmp_path))},
    }
    first_run = (1, {False: 1000, True: 900})

    with steady.switched_on() as steady_machine:
        with unlucky.switched_on() as unlucky_machine:
            wait_for_line(steady_machine, fleet.LISTENING)
            wait_for_line(unlucky_machine, fleet.LISTENING)
            impatient = hosts | {"unlucky": hosts["unlucky"] | {"bootsift_patience": "1m"}}
            with controller.playbook(impatient) as playbook:
                wait_for_line(unlucky_machine, "bootsift.trial=", playbook)
                unlucky_machine.cut_power()
                assert playbook.wait(LONGEST) == FAILED

        [failure] = [line for line in controller.log.read_text().splitlines() if line.startswith("fatal:")]
        assert "[unlucky]" in failure and "never came back" in failure
        assert controller.measured() == {"steady": first_run}
        assert "It covers: steady\n" in controller.log.read_text()
        assert "<html" in (controller.results / "report.html").read_text()

        with unlucky.switched_on() as revived_machine, controller.playbook(hosts) as playbook:
            assert playbook.wait(LONGEST) == 0

    assert controller.measured() == {"steady": first_run, "unlucky": first_run}
    assert "It covers: steady, unlucky\n" in controller.log.read_text()
    home, *trials, last = guest.boots(steady_machine.console.lines)
    assert sorted(trial.pti for trial in trials) == [False, True] and last == home and home.marker is None
    assert guest.boots(revived_machine.console.lines)[-1] == guest.boots(unlucky_machine.console.lines)[0]
