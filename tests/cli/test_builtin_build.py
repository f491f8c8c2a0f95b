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


def run_slowly(machine, *arguments):
    with machine.spawn(*arguments) as process:
        try:
            output = process.communicate(timeout=7200)
        finally:
            process.kill()
    assert process.returncode == 0, output


def finish(machine, plan):
    """Runs a plan to its end, and gives the releases of its trials."""
    started, earlier = time.monotonic(), len(machine.history)
    run_slowly(machine, "start", plan, "--yes")
    while machine.reboot_requests():
        machine.reboot()
        run_slowly(machine, "resume")
    print(f"the run took {time.monotonic() - started:.0f} s")
    report = machine.report()
    assert [config["status"] for config in report["configs"]] == ["measured"] * 2, report
    assert machine.at_home()
    return [release for release, _ in machine.history[earlier:-1]]


def compiled(machine, run):
    """For each of a run's build logs, the objects that it shows being compiled."""
    logs = sorted(machine.root.glob(f"var/lib/bootsift/runs/{run}/output/build-*.log"))
    return [re.findall(r"^  CC +(?:\[M\] +)?(\S+\.o)$", log.read_text(), re.MULTILINE) for log in logs]


def release_in(image):
    """From the setup header of a bzImage."""
    content = image.read_bytes()
    assert content[0x202:0x206] == b"HdrS"
    (version,) = struct.unpack_from("<H", content, 0x20E)
    return content[0x200 + version:].split(b" ", 1)[0].decode()


def test_builds_incrementally_keeps_its_kernels_and_cleans_up(machine):
    made = history.create_whole(machine.work / "linux")
    with linux.workshop() as workshop:
        # 32-bit is the quickest to build, as it needs no objtool.
        (machine.work / "tiny.config").write_text(workshop.smallest_kconfig({"MODULES": "y", "CRC8": "m"}))
    # A ccache that outlives the test makes its next run short.
    ccache = toml_keys({"CCACHE_DIR": f"{workshop.directory}/ccache", "CCACHE_BASEDIR": str(machine.root)})
    build = toml_keys({
        "repo": "linux",
        "kconfig": "tiny.config",
        "post": 'echo "$BOOTSIFT_RELEASE" >> "$BOOTSIFT_PLAN_DIR/posted"',
    })
    plan = machine.plan(f"{ROWS}\n[build]\n{build}\n[build.env]\n{ccache}\n{benchmark()}")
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
    shutil.rmtree(made.repository)
