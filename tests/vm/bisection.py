"""What the bisection tests share: running one in the small machine, and what it cost."""

import time
from dataclasses import dataclass

import promises
from vm import guest, small
from vm.build_server import BuildServer
from vm.disk import Disk
from vm.qemu import Machine

# Short, because the planted steps are tenfold and more.
QUICK_SYSCALL = """
[measure]
samples = 3
warmup = 0
settle = "0s"

[[benchmark]]
use = "syscall"
params = { seconds = 0.1 }

[boot]
grace = "0s"
panic = 1
"""


@dataclass
class Finished:
    disk: Disk
    console: list
    builds: list

    @property
    def trials(self):
        """Those that got as far as init."""
        return [boot for boot in guest.boots(self.console) if boot.marker]

    @property
    def report(self):
        return guest.saved_report(self.disk)

    @property
    def text(self):
        return self.disk.read(f"{guest.RUNS}/1/report.txt").decode()


def run(image, files, workshop=None):
    """Runs the guest's plan to its end, and checks that the machine came home. `pytest -s` shows the cost."""
    disk = small.create(image, files)
    server = workshop and BuildServer(workshop, disk)
    before = promises.boot_set_up(disk)
    started = time.monotonic()
    if server:
        with server.serving() as port, Machine(disk, extra_args=port) as machine:
            machine.wait_for_power_off(timeout=7200)
    else:
        with Machine(disk) as machine:
            machine.wait_for_power_off()

    finished = Finished(disk, machine.console.lines, server.builds if server else [])
    assert disk.exists(f"{guest.RUNS}/1/report.json"), machine.console.failure("no report")
    print(finished.text)
    print(
        f"{finished.report['boots']} boots and {len(finished.builds)} builds under emulation took "
        f"{time.monotonic() - started:.0f} s, {sum(b.seconds for b in finished.builds):.0f} s of it compiling"
    )
    assert finished.report["state"] == "done"
    promises.assert_came_home(guest.boots(finished.console), disk, before)
    return finished


def assert_found(finished, culprit):
    answer = finished.report["bisect"]
    assert (answer["outcome"], answer["culprits"]) == ("found", [culprit])
    assert answer["confidence"] >= 0.99
    assert culprit in finished.text
