"""A fake machine for `bootsift --root`: the files that a kernel would show, and a loader to change them."""

import json
import os
import re
import shlex
import shutil
import subprocess
import time
import uuid
from contextlib import contextmanager
from pathlib import Path
from textwrap import dedent

import jsonschema

BOOTSIFT = Path(os.environ.get("BOOTSIFT") or Path(__file__).parents[2] / "build/bootsift").resolve()

KNOWN_LEAKS = f"suppressions={Path(__file__).with_name('known_leaks.txt')}:print_suppressions=0"
SCHEMA = jsonschema.Draft202012Validator(
    json.loads((Path(__file__).parents[2] / "docs/report.schema.json").read_text())
)

# In version order, which is not their order as text. The last is home.
KERNELS = ["6.1.0", "6.6.0", "6.12.0"]
HOME_LINE = "root=UUID=1234 ro quiet"

PTI_MATRIX = '[matrix]\nflags = ["pti=off", "pti=on"]\n'
METRIC = """metric = [{ name = "score", regex = 'score ([0-9.]+)', unit = "ops", better = "higher" }]\n"""
# A command that waits in the middle for `Machine.held`, and otherwise goes straight on.
HOLD = "if [ -e hold ]; then touch holding; while [ -e hold ]; do sleep 0.02; done; fi"


def benchmark(command=None, name="work", metric=METRIC, **keys):
    """A [[benchmark]] table. By default it scores 1000, or 900 when the kernel isolates page tables."""
    command = command or 'if grep -qw pti "$ROOT/proc/cpuinfo"; then echo score 900; else echo score 1000; fi'
    return "[[benchmark]]\n" + toml_keys({"name": name, "command": command, **keys}) + metric


def valid_report(text):
    """Every JSON report that a test reads is held to the schema."""
    report = json.loads(text)
    SCHEMA.validate(report)
    return report


def toml_keys(keys):
    return "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items() if value is not None)


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


def snapshot(directory):
    """Everything under a directory: the bytes of files, the targets of links, None for directories."""
    return {
        str(path.relative_to(directory)): (
            os.readlink(path) if path.is_symlink() else None if path.is_dir() else path.read_bytes()
        )
        for path in directory.rglob("*")
    }


class Machine:
    """`root` is the machine and `work` holds its plans. The plan's commands find the machine in $ROOT."""

    grub = "boot/grub"
    grub_top = ""  # what GRUB's paths start from

    def __init__(self, directory, method="command", kernels=KERNELS, home_line=HOME_LINE):
        self.root = directory / "root"
        self.work = directory / "work"
        self.work.mkdir(parents=True)
        self.method = method
        self.home = (kernels[-1], home_line)
        self.forced_pti = None  # True or False makes the kernel deaf to its flags
        self.history = []  # (release, line) of every reboot
        for release in kernels:
            self.write(f"boot/vmlinuz-{release}", f"kernel {release}")
            self.write(f"boot/initrd.img-{release}", f"initrd {release}")
        self._install(kernels)
        self._show(*self.home)

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())

    def plan(self, body=None, *, file="plan.toml", name="test", boot=None, env=None, **measure):
        """Writes a plan: `body`, then quick [measure] and [boot] tables. A key set to None is left out."""
        body = PTI_MATRIX + benchmark() if body is None else dedent(body)
        variables = toml_keys({"ROOT": str(self.root)} | (env or {})).splitlines()
        top = toml_keys({"name": name}) + f"env = {{ {', '.join(variables)} }}\n"
        loader = {"grace": "0s", "reboot": "echo >> reboot-requests"}
        if self.method in ("kexec", "grub-default"):
            loader["method"] = self.method
        if self.method == "command":
            loader |= {
                "method": "command",
                "arm": """printf '%s\\n' "$BOOTSIFT_RELEASE" "$BOOTSIFT_CMDLINE" > one-shot""",
                "disarm": "rm -f one-shot",
                "armed": "test -e one-shot",
            }
        measure = {"boots": 1, "samples": 1, "warmup": 0, "settle": "0s"} | measure
        path = self.work / file
        path.write_text(
            f"{top}{body}\n[measure]\n{toml_keys(measure)}"
            f"\n[boot]\n{toml_keys(loader | (boot or {}))}"
        )
        return path

    def spawn(self, *arguments, env=None, binary=BOOTSIFT, **options):
        """Starts bootsift with the bare environment of a boot service, plus `env`."""
        return subprocess.Popen(
            [binary, "--root", self.root, *map(str, arguments)],
            env={"PATH": os.environ["PATH"], "LSAN_OPTIONS": KNOWN_LEAKS} | (env or {}),
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            text=True, errors="replace", **({"cwd": self.work.parent} | options),
        )

    def run(self, *arguments, status=0, **options):
        """Runs bootsift and checks its exit status, unless that is None."""
        with self.spawn(*arguments, **options) as process:
            try:
                stdout, stderr = process.communicate(timeout=60)
            finally:
                process.kill()
        assert status is None or process.returncode == status, stdout + stderr
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    @contextmanager
    def held(self, *arguments):
        """Gives a bootsift that is in the middle of a HOLD command. Afterwards it is killed."""
        (self.work / "hold").touch()
        with self.spawn(*arguments) as process:
            try:
                wait_for((self.work / "holding").exists)
                yield process
            finally:
                process.kill()
                (self.work / "hold").unlink()
        (self.work / "holding").unlink()

    def crash_in(self, *arguments):
        with self.held(*arguments):
            pass

    def start(self, body=None, **plan):
        return self.run("start", self.plan(body, **plan), "--yes")

    def status(self):
        return json.loads(self.run("status", "--json").stdout)

    def report(self, *arguments):
        return valid_report(self.run("report", *arguments, "--format", "json").stdout)

    def lines(self, name):
        """The lines that the plan's commands wrote to a file in the plan's directory."""
        file = self.work / name
        return file.read_text().splitlines() if file.exists() else []

    def reboot_requests(self):
        """How often bootsift has asked to reboot in this boot."""
        return len(self.lines("reboot-requests"))

    def armed(self):
        """The (release, line) of the pending trial, or None."""
        if self.method == "command":
            return tuple(self.lines("one-shot")) or None
        if not self.grub_variables().get("bootsift_next"):
            return None
        return self._grub_trial()

    def _grub_trial(self):
        assert "bootsift.cfg" in (self.root / self.grub / "custom.cfg").read_text(errors="replace")
        entry = (self.root / self.grub / "bootsift.cfg").read_text()
        image, *words = shlex.split(re.search(r"if linux (.*); then", entry)[1])
        release = (self.root / self.grub_top / image.lstrip("/")).read_text().removeprefix("kernel ")
        return release, " ".join(f'"{word}"' if " " in word else word for word in words)

    def at_home(self):
        return self.booted == self.home and self.armed() is None

    def reboot(self, fate="boots"):
        """Plays the loader. A pending trial "boots", "dies" on the way, "sticks" or is "ignored".

        `fate` may also be the (release, line) to boot in its place, or a function of the trial's release
        and line that gives any of these.
        """
        trial = self.armed()
        if trial and callable(fate):
            fate = fate(*trial)
        if trial and fate not in ("sticks", "ignored"):
            self._use_up_one_shot()
        if isinstance(fate, tuple):
            self._show(*fate)
        elif trial:
            self._show(*{"boots": trial, "sticks": trial, "dies": self.home, "ignored": self.home}[fate])
        else:
            self._show(*self.home)
        self.history.append(self.booted)

    def step(self, fate="boots", status=0):
        """One reboot, and the `resume` that the boot service would call."""
        self.reboot(fate)
        return self.run("resume", status=status)

    def run_to_end(self, fate="boots", status=0):
        """Reboots for as long as bootsift asks to, and gives the newest run's report."""
        for _ in range(200):
            if not self.reboot_requests():
                return self.report()
            self.step(fate, status)
        raise AssertionError("the machine reboots for ever")

    def run_to_failure(self, fate="boots"):
        """The same for a run that fails, which the last `resume` must say with its exit status."""
        statuses = []
        while self.reboot_requests():
            assert len(statuses) < 200, "the machine reboots for ever"
            statuses.append(self.step(fate, status=None).returncode)
        report = self.report()
        assert report["state"] == "failed" and statuses == [0] * (len(statuses) - 1) + [1]
        return report

    def finish(self, body=None, **plan):
        """Starts a plan and runs it to its end."""
        self.start(body, **plan)
        return self.run_to_end()

    def grub_variables(self):
        lines = (self.root / self.grub / "grubenv").read_text().splitlines()
        return dict(line.split("=", 1) for line in lines if line and not line.startswith("#"))

    def _use_up_one_shot(self):
        if self.method == "command":
            (self.work / "one-shot").unlink()
        else:
            self._write_grubenv(self.grub_variables() | {"bootsift_next": ""})

    def _write_grubenv(self, variables):
        text = "".join(f"{name}={value}\n" for name, value in variables.items())
        self.write(f"{self.grub}/grubenv", f"# GRUB Environment Block\n{text}".ljust(1024, "#"))

    def _install(self, kernels):
        if self.method == "command":
            return
        entries = "".join(
            f"menuentry 'Linux {release}' {{\n  insmod ext2\n  search --fs-uuid --set=root 1234\n"
            f"  linux /boot/vmlinuz-{release} {self.home[1]}\n  initrd /boot/initrd.img-{release}\n}}\n"
            for release in reversed(kernels)
        )
        config = f"load_env\nset default=0\nset timeout=5\n{entries}source $prefix/custom.cfg\n"
        self.write(f"{self.grub}/grub.cfg", config)
        self._write_grubenv({"owners_variable": "kept"})

    def _show(self, release, line):
        """Makes /proc, /sys and /run those of a new boot."""
        self.booted = (release, line)
        words = line.split()
        mitigated = "mitigations=off" not in words
        pti = "pti=on" in words or (mitigated and not {"pti=off", "nopti"} & set(words))
        pti = pti if self.forced_pti is None else self.forced_pti
        image = (
            f"BOOT_IMAGE=/boot/vmlinuz-{release} " if self.method in ("grub", "bls", "grub-default") else ""
        )
        self.write("proc/cmdline", f"{image}{line}\n")
        self.write("proc/sys/kernel/osrelease", f"{release}\n")
        self.write("proc/sys/kernel/random/boot_id", f"{uuid.uuid4()}\n")
        self.write("proc/cpuinfo", f"model name\t: Test CPU\nflags\t\t: fpu{' pti' * pti} sse2\n\n")
        faults = "sys/devices/system/cpu/vulnerabilities"
        self.write(f"{faults}/meltdown", "Mitigation: PTI\n" if pti else "Vulnerable\n")
        self.write(f"{faults}/spectre_v2", "Mitigation: Retpolines\n" if mitigated else "Vulnerable\n")
        shutil.rmtree(self.root / "run/bootsift", ignore_errors=True)
        (self.work / "reboot-requests").unlink(missing_ok=True)
