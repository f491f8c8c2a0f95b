"""What the built-in build costs beside plain make, and what `trim` saves. Run through scripts/bench."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

from machine import KERNELS, Machine, benchmark, toml_keys
from overhead import judge
from vm import debian, full, guest, history, linux, qemu
from vm.host import run, tool

COMMITS = 32
CULPRIT = 21
JOBS = os.cpu_count()

BISECT = """
[bisect]
over = "commits"
good = "good"
bad = "bad"
benchmark = "work"
revert = false
"""

SURVEY = """
matrix = {{ kernels = ["{release}"] }}
measure = {{ boots = 1, samples = 1, warmup = 0, settle = "0s" }}
boot = {{ grace = "0s" }}
benchmark = [{{ name = "survey", command = "cp /proc/modules /proc/mounts ." }}]
"""

# Stands first on the PATH, and stops the build once it is configured.
CONFIGURE_ONLY = """#!/bin/sh
case " $* " in *" all "*) cp "$BOOTSIFT_OBJECTS/.config" "$BOOTSIFT_PLAN_DIR/trimmed"; exit 1 ;; esac
exec {make} "$@"
"""


def timed(action, *arguments):
    """Seconds on the clock, and seconds of CPU in the programs that it ran."""
    def now():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.monotonic(), usage.ru_utime + usage.ru_stime

    before = now()
    action(*arguments)
    return [end - start for start, end in zip(before, now())]


def run_slowly(machine, *arguments):
    with machine.spawn(*arguments) as process:
        output = process.communicate()
    assert process.returncode == 0, output


class ByHand:
    """A clone, in which a person would run `git checkout && make`."""

    def __init__(self, repository, directory, kconfig, env):
        self.source, objects = directory / "source", directory / "objects"
        self.env = {"PATH": os.environ["PATH"], "LC_ALL": "C", "CCACHE_BASEDIR": str(directory), **env}
        self.make = ["make", f"-j{JOBS}", f"O={objects}", "CC=ccache gcc", f"HOSTCC={env['HOSTCC']}"]
        subprocess.run(["git", "clone", "--quiet", "--shared", repository, self.source], check=True)
        objects.mkdir()
        (objects / ".config").write_text(kconfig)

    def build(self, commit, localversion):
        for command in (["git", "checkout", "--quiet", commit], [*self.make, f"LOCALVERSION={localversion}"]):
            subprocess.run(command, cwd=self.source, env=self.env, check=True, stdout=subprocess.DEVNULL)


def bisection_step(directory):
    """Every commit changes one file. Each `resume` that builds one is followed by two steps by hand.

    The first gets a release of its own, as under CONFIG_LOCALVERSION_AUTO. The second keeps it.
    """
    machine = Machine(directory)
    lines = ((history.LEAVES[0], f"const int planted_{number} = 1;") for number in range(COMMITS))
    made = history.create_whole(machine.work / "linux", history.appending(*lines))
    with linux.workshop() as workshop:
        kconfig = workshop.networked_kconfig()
    (machine.work / "kconfig").write_text(kconfig)
    (machine.work / "slow").write_text("\n".join(["bad", *made.commits[CULPRIT:]]))
    ccache_settings = directory / "ccache.conf"
    env = linux.shared_ccache() | {"CCACHE_CONFIGPATH": str(ccache_settings)}
    build = toml_keys({"repo": "linux", "kconfig": "kconfig", "jobs": JOBS, "layouts": False})
    score = 'grep -q "^$BOOTSIFT_CONFIG" slow && echo score 500 || echo score 1000'
    plan = machine.plan(
        f"{BISECT}\n[build]\n{build}\n[build.env]\n{toml_keys(env)}\n{benchmark(score)}", boots=None
    )

    run_slowly(machine, "start", plan, "--yes")
    clone = ByHand(made.repository, directory / "by-hand", kconfig, env)
    clone.build(made.commits[0], "")
    # From here on nobody may find what another has just compiled.
    ccache_settings.write_text("recache = true\n")

    def kept_kernels():
        return set(machine.root.glob("var/lib/bootsift/kernels/*"))

    ours, plain_steps, renamed_steps = [], [], []
    while machine.reboot_requests():
        earlier = kept_kernels()
        machine.reboot()
        cost = timed(run_slowly, machine, "resume")
        if built := kept_kernels() - earlier:
            assert len(built) == 1
            (head,) = machine.root.glob("var/lib/bootsift/build/*/source/.git/HEAD")
            commit = head.read_text().strip()
            ours.append(cost)
            localversion = f"-g{commit[:12]}"
            renamed_steps.append(timed(clone.build, commit, localversion))
            plain_steps.append(timed(clone.build, f"{commit}~", localversion))
    assert machine.report()["bisect"]["culprits"] == [made.commits[CULPRIT]]

    print(f"medians of {len(ours)} steps with {JOBS} jobs; the load average is {os.getloadavg()[0]:.1f}")
    for what, steps in (("bootsift", ours), ("by hand", plain_steps), ("with a new release", renamed_steps)):
        clock, cpu = map(median, zip(*steps))
        print(f"  {what:<24} {clock:6.2f} s on the clock, {cpu:6.2f} s of CPU")
    return [
        judge(f"a step beside {what}, {unit}", median(a[i] / b[i] for a, b in zip(ours, steps)), 1.15, "x")
        for what, steps in (("checkout and make", plain_steps), ("those with a new release", renamed_steps))
        for i, unit in enumerate(("clock", "CPU"))
    ]


def use_of_full_machine(directory, release):
    """The files from which `trim` learns what is in use, as they are there under this kernel."""
    disk = full.create(directory / "disk", guest.plan_runner(SURVEY.format(release=release)))
    with qemu.Machine(disk) as machine:
        machine.wait_for_power_off()
    return {
        "proc/modules": disk.read(f"{guest.PLAN_DIRECTORY}/modules"),
        "proc/mounts": disk.read(f"{guest.PLAN_DIRECTORY}/mounts"),
        "etc/fstab": disk.read("/etc/fstab"),
        f"lib/modules/{KERNELS[-1]}/modules.builtin": disk.read(f"/lib/modules/{release}/modules.builtin"),
    }


def trimmed(machine, kconfig):
    """The .config that bootsift would compile."""
    history.create_whole(machine.work / "linux")
    (machine.work / "kconfig").write_text(kconfig)
    make = machine.work / "bin/make"
    make.parent.mkdir()
    make.write_text(CONFIGURE_ONLY.format(make=tool("make")))
    make.chmod(0o755)
    build = toml_keys({"repo": "linux", "kconfig": "kconfig", "trim": True})
    env = toml_keys({"PATH": f"{make.parent}:{os.environ['PATH']}"})
    plan = machine.plan(f'[[config]]\nref = "good"\n[build]\n{build}\n[build.env]\n{env}\n{benchmark()}')
    with machine.spawn("start", plan, "--yes") as process:
        output = process.communicate()
    assert (machine.work / "trimmed").exists(), output
    return (machine.work / "trimmed").read_text()


def would_build(kconfig):
    """How many objects and modules, by Kbuild's own lists. The cut-down source has every Makefile."""
    with linux.workshop() as workshop:
        workshop.configure(kconfig)
        source, objects = workshop.source, workshop.directory / "kconfig"
        # image_name prints this variable, which is a way to ask the top Makefile about others.
        question = "KBUILD_IMAGE=$(ARCH_CORE):$(ARCH_LIB):$(ARCH_DRIVERS)"
        answer = run("make", "-s", f"O={objects}", "image_name", question, cwd=source).stdout
        arch = map("=".join, zip(("ARCH_CORE", "ARCH_LIB", "ARCH_DRIVERS"), answer.strip().split(":")))
        lister = Path(__file__).resolve().with_name("kbuild_list.mk")
        variables = [f"srctree={source}", "SRCARCH=x86", "BITS=64", "obj=.", "need-builtin=1", *arch]
        lines = set(run("make", "-rs", "-f", lister, *variables, cwd=objects).stdout.splitlines())
    return Counter(line.split()[0] for line in lines)


def trimming(directory):
    kernel = debian.stock_kernels()[1]
    kconfig = kernel.image.with_name(f"config-{kernel.release}").read_text()
    machine = Machine(directory / "machine")
    in_use = use_of_full_machine(directory, kernel.release)
    for path, content in in_use.items():
        machine.write(path, content)
    before, after = would_build(kconfig), would_build(trimmed(machine, kconfig))
    print(f"the kconfig of {kernel.release}, with {len(in_use['proc/modules'].splitlines())} modules loaded")
    for kind in ("object", "module"):
        print(f"  trim leaves {after[kind]} of {before[kind]} {kind}s")
    return [judge("share of the modules that trim leaves", 100 * after["module"] / before["module"], 20, "%")]


def main():
    met = []
    for measurement in (bisection_step, trimming):
        with tempfile.TemporaryDirectory(dir="/var/tmp") as directory:
            met += measurement(Path(directory))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
