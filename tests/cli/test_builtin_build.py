"""The built-in kernel build, on Debian's real source. Its kernels are looked at, not booted."""

import re
import shutil
import struct
import time
from pathlib import Path

import pytest
from machine import KERNELS, benchmark, snapshot, toml_keys
from vm import history, linux

pytestmark = pytest.mark.slow

ROWS = """
[[config]]
name = "before"
ref = "good"

[[config]]
name = "after"
ref = "bad"
"""

BISECT = """
[bisect]
over = "commits"
good = "good"
bad = "bad"
benchmark = "work"
revert = false
"""


def run_slowly(machine, *arguments):
    with machine.spawn(*arguments) as process:
        try:
            output = process.communicate(timeout=7200)
        finally:
            process.kill()
    assert process.returncode == 0, output


def run_to_end(machine, plan):
    started = time.monotonic()
    run_slowly(machine, "start", plan, "--yes")
    while machine.reboot_requests():
        machine.reboot()
        run_slowly(machine, "resume")
    print(f"the run took {time.monotonic() - started:.0f} s")
    assert machine.at_home()
    return machine.report()


def finish(machine, plan):
    """Runs a plan of two rows to its end, and gives the releases of its trials."""
    earlier = len(machine.history)
    report = run_to_end(machine, plan)
    assert [config["status"] for config in report["configs"]] == ["measured"] * 2, report
    return [release for release, _ in machine.history[earlier:-1]]


def build_table(machine, post):
    with linux.workshop() as workshop:
        (machine.work / "small.config").write_text(workshop.networked_kconfig())
    build = toml_keys({"repo": "linux", "kconfig": "small.config", "post": post, "layouts": False})
    env = toml_keys(linux.shared_ccache() | {"CCACHE_STATSLOG": str(machine.work / "ccache.log")})
    return f"[build]\n{build}\n[build.env]\n{env}\n"


def compiled(machine, run):
    """For each of a run's build logs, the objects that it shows being compiled."""
    logs = sorted(machine.root.glob(f"var/lib/bootsift/runs/{run}/output/build-*.log"))
    return [re.findall(r"^  CC +(?:\[M\] +)?(\S+\.o)$", log.read_text(), re.MULTILINE) for log in logs]


def looked_up(machine, outcome):
    """The source files for which ccache has logged this. Kbuild's probes of the compiler have none."""
    entries = [entry.split() for entry in (machine.work / "ccache.log").read_text().split("# ")[1:]]
    return [file for file, *outcomes in entries if outcome in outcomes and file.endswith((".c", ".S"))]


def release_in(image):
    """From the setup header of a bzImage."""
    content = image.read_bytes()
    assert content[0x202:0x206] == b"HdrS"
    (version,) = struct.unpack_from("<H", content, 0x20E)
    return content[0x200 + version:].split(b" ", 1)[0].decode()


def test_builds_incrementally_keeps_its_kernels_and_cleans_up(machine):
    made = history.create_whole(machine.work / "linux")
    build = build_table(machine, 'echo "$BOOTSIFT_RELEASE" >> "$BOOTSIFT_PLAN_DIR/posted"')
    plan = machine.plan(f"{ROWS}\n{build}{benchmark()}")
    machine.write(f"lib/modules/{KERNELS[-1]}/modules.dep", "the owner's")
    modules, kernels = machine.root / "lib/modules", machine.root / "var/lib/bootsift/kernels"
    untouched = [machine.root / "boot", made.repository / "refs"]
    before, owners_modules = [snapshot(path) for path in untouched], snapshot(modules)

    releases = finish(machine, plan)

    assert len(set(releases)) == 2
    assert machine.lines("posted") == releases
    assert sorted(map(release_in, kernels.glob("*/vmlinuz"))) == sorted(releases)
    for release in releases:
        assert f"vermagic={release} ".encode() in (modules / release / "kernel/lib/crc8.ko").read_bytes()
        assert "crc8.ko" in (modules / release / "modules.dep").read_text()
    first, second = compiled(machine, run=1)
    print(f"the first build compiled {len(first)} objects, and the second {len(second)}")
    assert str(Path(history.SYSTEM_CALLS).with_suffix(".o")) in second
    assert len(second) < len(first) / 10

    kept = snapshot(kernels)
    assert finish(machine, plan) == releases
    assert not any(compiled(machine, run=2))
    assert machine.lines("posted") == releases
    assert snapshot(kernels) == kept

    run_slowly(machine, "clean")
    assert not list(machine.root.glob("var/lib/bootsift/**/vmlinu[xz]"))
    assert snapshot(modules) == owners_modules
    assert [snapshot(path) for path in untouched] == before
    assert compiled(machine, run=1) == [first, second]

    # With the objects gone, everything is made again, and ccache has all of it.
    (machine.work / "ccache.log").unlink()
    assert finish(machine, plan) == releases
    assert sorted(compiled(machine, run=3)[0]) == sorted(first)
    assert looked_up(machine, "cache_miss") == []
    assert len(looked_up(machine, "direct_cache_hit")) > 0.9 * len(first)
    shutil.rmtree(made.repository)


def test_only_a_commit_that_changes_a_built_file_is_another_kernel(machine):
    made = history.create_whole(machine.work / "linux", history.appending(
        ("lib/crc7.c", "int planted_in_a_file_that_is_not_built;"),
        ("include/linux/crc8.h", "#define PLANTED_IN_A_BUILT_HEADER"),
    ))
    good, unbuilt, header = made.commits
    build = build_table(machine, 'echo "$BOOTSIFT_COMMIT" > "$BOOTSIFT_PLAN_DIR/$BOOTSIFT_RELEASE"')
    running = '"$(cat "$ROOT/proc/sys/kernel/osrelease")"'
    score = f"if grep -q {header} {running}; then echo score 500; else echo score 1000; fi"

    answer = run_to_end(machine, machine.plan(f"{BISECT}\n{build}{benchmark(score)}", boots=None))["bisect"]

    assert (answer["outcome"], answer["culprits"]) == ("found", [header])
    statuses = {point["label"]: point["status"] for point in answer["points"]}
    assert statuses == {good: "measured", unbuilt: "duplicate", header: "measured"}
    trials = {release for release, _ in machine.history} - {KERNELS[-1]}
    assert {machine.lines(release)[0] for release in trials} == {good, header}
    shutil.rmtree(made.repository)
