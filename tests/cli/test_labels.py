"""What was asked for is read back before it is measured, and nothing is pooled across a change."""

import gzip
import lzma
import random
import subprocess

import pytest
from faults import measured_boots
from machine import PTI_MATRIX, benchmark, toml_keys

SWAPPINESS = "proc/sys/vm/swappiness"
SYSCTL_MATRIX = '[matrix]\nflags = ["", "sysctl.vm.swappiness=1"]\n'
TWO_KERNELS = '[matrix]\nkernels = ["6.1.0", "6.6.0"]\n' + benchmark()


def statuses(report):
    return [config["status"] for config in report["configs"]]


def test_facts_and_pti_are_read_after_the_configs_setup(machine):
    knob = "sys/kernel/mm/transparent_hugepage/enabled"
    machine.write(knob, "[always] never\n")
    setup = f"""echo 'always [never]' > "$ROOT/{knob}"; sed -i 's/ pti//' "$ROOT/proc/cpuinfo" """
    rows = '[[config]]\nname = "usual"\n[[config]]\n' + toml_keys({"name": "switched", "setup": setup})
    configs = machine.finish(rows + benchmark())["configs"]
    assert [(c["hugepages"], c["pti"]) for c in configs] == [("always", True), ("never", False)]


@pytest.mark.parametrize("overrider, status", [
    (None, "measured"), ("sysctl.d", "mismatch"), ("setup", "mismatch"), ("command", "mismatch"),
])
def test_a_sysctl_that_something_overrode_is_a_mismatch(machine, overrider, status):
    override = f'echo 30 > "$ROOT/{SWAPPINESS}"'
    keys = {"setup": {"setup": override}, "command": {"command": f"{override}; echo score 1"}}
    machine.write(SWAPPINESS, "60\n")
    machine.start(SYSCTL_MATRIX + benchmark(**keys.get(overrider, {})))
    machine.step()
    machine.write(SWAPPINESS, "30\n" if overrider == "sysctl.d" else "1\n")
    config = machine.run_to_end()["configs"][1]
    assert (config["status"], config["boots"]) == (status, int(status == "measured"))
    assert status == "measured" or "30" in config["problem"]


def test_a_flag_that_the_kernels_log_calls_malformed_is_a_mismatch(machine):
    machine.write("dev/kmsg", "Malformed early option 'mem'\n")
    report = machine.finish('[matrix]\nflags = ["", "mem=lots"]\n' + benchmark())
    assert statuses(report) == ["measured", "mismatch"]


def test_a_modular_kernel_is_not_measured_without_its_modules(machine):
    machine.write("proc/modules", "ext4 1 0 - Live 0x0\n")
    machine.write("lib/modules/6.1.0/modules.dep", "kernel/ext4.ko:\n")
    (machine.root / "lib/modules/6.6.0/build").mkdir(parents=True)
    report = machine.finish(TWO_KERNELS)
    assert statuses(report) == ["measured", "mismatch"] and "modules" in report["configs"][1]["problem"]

    machine.write("boot/config-6.6.0", "CONFIG_MODULES=y\nCONFIG_EXT4_FS=m\n")
    assert "none of its modules" in machine.run("check", machine.plan(TWO_KERNELS), status=1).stderr
    machine.write("boot/config-6.6.0", "CONFIG_MODULES=y\nCONFIG_EXT4_FS=y\n")
    assert statuses(machine.finish(TWO_KERNELS)) == ["measured"] * 2


@pytest.mark.parametrize("file", ["vmlinuz-6.6.0", "initrd.img-6.6.0"])
@pytest.mark.parametrize("last_byte, boots", [("x", 3), ("y", 1)])
def test_no_boots_are_pooled_across_a_change_to_the_last_byte(machine, file, last_byte, boots):
    machine.write(f"boot/{file}", "x" * 600_000)
    machine.start(TWO_KERNELS, boots=3)
    machine.step()
    machine.step()
    machine.write(f"boot/{file}", "x" * 599_999 + last_byte)
    report = machine.run_to_end()
    assert measured_boots(report) == [3, boots]
    assert boots == 3 or file in report["configs"][1]["problem"]


def write_program(machine, name, text):
    (machine.work / name).write_text(f"#!/bin/sh\n{text}\n")
    (machine.work / name).chmod(0o755)


@pytest.mark.parametrize("command", [
    "./inner", "sh inner", "X=1 nice -n 1 ./inner 2>&1 | cat", "./outer", '"$HERE/inner"', "inner",
])
def test_no_samples_are_pooled_across_a_change_to_the_program(machine, command):
    write_program(machine, "inner", "echo score 1000")
    write_program(machine, "outer", "cd . && ./inner")
    env = {"HERE": str(machine.work), "PATH": f"{machine.work}:/usr/bin:/bin"}
    machine.start(PTI_MATRIX + benchmark(command) + benchmark(name="other"), boots=2, env=env)
    machine.step()
    machine.step()
    write_program(machine, "inner", "echo score 2000")
    report = machine.run_to_end()
    assert [(c["benchmark"], c["boots"], round(c["value"])) for c in report["comparisons"]] == [
        ("work", 1, 1000), ("other", 2, 900)]
    assert any("inner changed during the run" in warning for warning in report["warnings"])


def test_a_bisection_stops_at_a_changed_program_and_goes_on_once_it_is_back(machine):
    script = 'if grep -qw pti "$ROOT/proc/cpuinfo"; then echo score 500; else echo score 1000; fi'
    write_program(machine, "work", script)
    keys = {"over": "flags", "good": "pti=off", "bad": "pti=on nosmt", "benchmark": "work"}
    machine.start("[bisect]\n" + toml_keys(keys) + benchmark("./work"))
    machine.step()
    write_program(machine, "work", "echo score 7")
    assert "changed during the run" in machine.run_to_failure()["reason"]
    write_program(machine, "work", script)
    machine.run("continue")
    assert machine.run_to_end()["bisect"]["culprits"] == ["pti=on"]


@pytest.mark.parametrize("maker", ["setup", "prepare", "config"])
def test_a_program_that_the_plan_makes_anew_and_a_data_file_may_change(machine, maker):
    make = "printf '#!/bin/sh\\necho score 1 # %s\\n' $$ > made; chmod +x made"
    rows = "".join("[[config]]\n" + toml_keys({"name": name, "setup": make if maker == "config" else None})
                   for name in "ab")
    keys = {} if maker == "config" else {maker: make}
    report = machine.finish(rows + benchmark("date >> log; cat log; ./made", **keys), boots=2, samples=2)
    assert measured_boots(report) == [2, 2] and not any("changed" in text for text in report["warnings"])


def cpio(directory):
    (directory / "content").write_bytes(random.Random(1).randbytes(300_000))
    command = ["busybox", "cpio", "-o", "-H", "newc"]
    return subprocess.run(command, input=b"content\n", cwd=directory, capture_output=True, check=True).stdout


def zstd(data):
    return subprocess.run(["zstd"], input=data, capture_output=True, check=True).stdout


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lzma.compress, zstd])
@pytest.mark.parametrize("has_microcode", [False, True])
def test_an_initrd_that_is_cut_short_is_refused(machine, pack, has_microcode):
    archive = cpio(machine.work)
    whole = (archive + bytes(512) if has_microcode else b"") + pack(archive)
    plan = machine.plan(TWO_KERNELS)
    for content, complaint in ((whole, ""), (whole[:-1000], "is cut short"), (b"", "is empty")):
        machine.write("boot/initrd.img-6.6.0", content)
        assert complaint in machine.run("check", plan, status=int(bool(complaint))).stderr


def test_modules_that_are_loaded_by_hand_count_as_a_kernels_own(machine):
    machine.write("proc/modules", "ext4 1 0 - Live 0x0\n")
    for release in ("6.1.0", "6.6.0"):
        machine.write(f"lib/modules/{release}/ext4.ko", "a module")
    assert statuses(machine.finish(TWO_KERNELS)) == ["measured"] * 2
