"""Fake machines for the real ansible-playbook. A script stands in for ssh, so that one can fall silent."""

import io
import json
import os
import select
import shlex
import signal
import subprocess
import tarfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from machine import BOOTSIFT, KNOWN_LEAKS, METRIC, PTI_MATRIX, Machine, valid_report

COLLECTION = Path(__file__).parents[2] / "ansible"

PLAN = f"""
name = "{{{{ 6 * 7 }}}}"
measure = {{ boots = 1, samples = 1, warmup = 0, settle = "0s", profile = false }}
boot = {{ grace = "0s", reboot = "echo >> ../../../../../../work/reboot-requests" }}
{PTI_MATRIX}
[[benchmark]]
name = "work"
command = "./score"
{METRIC}"""
SCORE = '#!/bin/sh\necho "score $(cat ../../../../../speed)$(cat data/digits)"\n'

# The host's address is the machine's directory.
SSH = """#!/bin/sh
shift $(($# - 2))
if [ -e "$1/silent" ]; then
    echo "ssh: no route to {{ 6 * 7 }}" >&2
    exit 255
fi
[ ! -e "$1/frozen" ] || exec sleep 600
echo "Welcome, from a talkative login"
HOME=$1 exec sh -c "$2"
"""

# The installed bootsift: the real one, but it notes each command, and a test can hold up its `start`.
LAUNCHER = """#!/bin/sh
# build {build}
if [ "$1" = --root ]; then
    echo "$3 ${{2%/root}}" >>{log}
    while [ "$3" = start ] && [ -e "$2/../hold-start" ]; do sleep 0.02; done
fi
exec {binary} "$@"
"""


def write_script(path, text):
    path.write_text(text)
    path.chmod(0o755)
    return path


def install_collection(directory):
    command = ["ansible-galaxy", "collection", "install", COLLECTION, "-p", directory / "collections"]
    subprocess.run(command, check=True, env=environment(directory), stdin=subprocess.DEVNULL,
                   stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return directory / "collections"


def environment(home):
    return {"PATH": os.environ["PATH"], "HOME": str(home), "LC_ALL": "C.UTF-8", "LSAN_OPTIONS": KNOWN_LEAKS}


class Member(Machine):
    def __init__(self, directory, name, number):
        super().__init__(directory, method="grub")
        self.directory = directory
        self.name = name
        self.number = number
        self.fate = "goes on"  # or "waits" for the test to go on, or "dies" in its first reboot
        self.write("proc/sys/kernel/hostname", f"host{number}\n")
        self.write("speed", f"{number}\n")

    def flag(self, name):
        return self.directory / name

    def runs(self):
        return sorted(path.name for path in self.root.glob("var/lib/bootsift/runs/*"))

    def is_lock_awaited(self):
        """In a container, /proc/locks hides a lock whose first holder has ended."""
        def awaits(process):
            with suppress(OSError):
                is_flock = (process / "comm").read_text() == "flock\n"
                return is_flock and (process / "fd/9").samefile(self.root / "var/lib/bootsift-fleet/lock")

        return any(map(awaits, Path("/proc").glob("[0-9]*")))

    def installed(self):
        return (self.root / "usr/local/bin/bootsift").read_text()


class Playbook:
    """One ansible-playbook, which has been started."""

    def __init__(self, fleet, process, log, lifeline):
        self.fleet = fleet
        self.process = process
        self.log = log
        self._lifeline = lifeline  # a pipe that closes with the last of its workers

    @property
    def output(self):
        return self.log.read_text()

    def until(self, condition):
        """Reboots the machines meanwhile."""
        deadline = time.monotonic() + 120
        while True:
            has_ended = self.process.poll() is not None
            if condition():
                return
            assert not has_ended and time.monotonic() < deadline, self.output
            self.fleet.play_loaders()
            time.sleep(0.03)

    def finish(self, status=0):
        self.until(lambda: self.process.poll() is not None)
        assert self.process.returncode == status, self.output
        return self

    def kill_all_but_its_workers(self):
        self.process.kill()
        assert select.select([self._lifeline], [], [], 60)[0], "its workers go on without it"

    def troubles(self):
        """The message for each machine that Ansible names as failed."""
        found = {}
        for line in self.output.splitlines():
            if line.startswith("fatal: ["):
                name, _, result = line.removeprefix("fatal: [").partition("]: FAILED! => ")
                found[name] = json.loads(result)["msg"]
        return found


class Fleet:
    def __init__(self, directory, collections, names):
        self.directory = directory
        self.members = [
            Member(directory / f"m{number}", name, number) for number, name in enumerate(names, 1)
        ]
        self.plans = directory / "the plans"
        self.plan = self.plans / "night's.toml"
        self.results = self.plans / "results/night's"
        (self.plans / "data").mkdir(parents=True)
        self.plan.write_text(PLAN)
        write_script(self.plans / "score", SCORE)
        (self.plans / "data/digits").write_text("00\n")
        # With fewer forks than machines, Ansible spins while it waits for one.
        (directory / ".ansible.cfg").write_text(
            f"[defaults]\ncollections_path = {collections}\nforks = 20\ninternal_poll_interval = 0.01\n"
        )
        self._log = directory / "log"
        self._log.touch()
        self._playbooks = 0
        self.hosts = {
            member.name: {"ansible_host": str(member.directory), "bootsift_root": str(member.root)}
            for member in self.members
        }
        note = f'printf "%s\\n" "$@" >{shlex.quote(str(directory / "compared"))}'
        comparer = f'#!/bin/sh\n{note}\nexec {shlex.quote(str(BOOTSIFT))} "$@"\n'
        self._variables = {
            "ansible_ssh_executable": str(write_script(directory / "ssh", SSH)),
            "ansible_ssh_transfer_method": "piped",
            "ansible_become": False,
            "bootsift_controller_binary": str(write_script(directory / "bootsift", comparer)),
            "bootsift_package": str(self.package("one")),
            "bootsift_poll": "0.3s",
        }

    def package(self, build):
        """A tarball with the portable one's layout."""
        launcher = LAUNCHER.format(
            build=build, log=shlex.quote(str(self._log)), binary=shlex.quote(str(BOOTSIFT))
        )
        path = self.directory / f"bootsift-{build}.tar.gz"
        with tarfile.open(path, "w:gz") as tar:
            for name, content in (("bin/bootsift", launcher.encode()), ("lib/libbootsift", b"")):
                member = tarfile.TarInfo(f"bootsift/{name}")
                member.size, member.mode = len(content), 0o755
                tar.addfile(member, io.BytesIO(content))
        return path

    @contextmanager
    def playbook(self, name, *options, **variables):
        """Afterwards the controller is killed, with all its workers."""
        inventory = self.plans / "inventory.json"
        inventory.write_text(json.dumps({"all": {"hosts": self.hosts, "vars": self._variables}}))
        if name == "run":
            variables = {"plan": self.plan.name} | variables
        extra = json.dumps({f"bootsift_{key}": value for key, value in variables.items()})
        self._playbooks += 1
        log = self.directory / f"playbook-{self._playbooks}.log"
        lifeline, held_end = os.pipe()
        with open(log, "w") as output:
            process = subprocess.Popen(
                ["ansible-playbook", "-i", inventory, f"bootsift.fleet.{name}", "-e", extra, *options],
                env=environment(self.directory),
                stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                cwd=self.plans, start_new_session=True, pass_fds=[held_end],
            )
        os.close(held_end)
        try:
            yield Playbook(self, process, log, lifeline)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            os.close(lifeline)

    def run(self, name, *options, status=0, **variables):
        with self.playbook(name, *options, **variables) as playbook:
            return playbook.finish(status)

    def events(self):
        """In order, each (command of bootsift, member). A member also comes "home", or "dies"."""
        by_directory = {str(member.directory): member for member in self.members}
        lines = (line.split(" ", 1) for line in self._log.read_text().splitlines())
        return [(event, by_directory[directory]) for event, directory in lines]

    def members_with(self, event):
        return [member for each, member in self.events() if each == event]

    def most_away(self):
        away, most = set(), 0
        for event, member in self.events():
            if event == "start":
                away.add(member)
            elif event in ("home", "dies"):
                away.discard(member)
            most = max(most, len(away))
        return most

    def is_followed(self, member):
        """Whether the controller has looked again since its start, and so has started the whole batch."""
        events = [event for event, each in self.events() if each is member]
        return "start" in events and events[::-1][:events[::-1].index("start")].count("status") > 1

    def play_loaders(self):
        for member in self.members:
            if member.reboot_requests() and member.fate != "waits" and self.is_followed(member):
                self._reboot(member)

    def compared(self):
        """The files that went into the latest report."""
        command, *files, option, _ = (self.directory / "compared").read_text().splitlines()
        assert (command, option) == ("compare", "--output")
        return files

    def report_of(self, file, campaign=None):
        directory = self.results.with_name(campaign) if campaign else self.results
        return valid_report((directory / file).read_text())

    def _reboot(self, member):
        member.flag("silent").touch()
        member.reboot()
        if member.fate == "dies":
            self._note("dies", member)
            return
        if member.booted == member.home:
            self._note("home", member)
        member.run("resume", status=None)
        member.flag("silent").unlink()

    def _note(self, event, member):
        with open(self._log, "a") as log:
            log.write(f"{event} {member.directory}\n")
