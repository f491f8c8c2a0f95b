"""32-bit x86 and arm64: their images, their facts, and their words for PTI."""

import gzip
import os
import shlex

import pytest
from machine import PTI_MATRIX, Machine, benchmark
from vm import cross, foreign

KPTI_MATRIX = '[matrix]\nflags = ["kpti=0", "kpti=1"]\n'
MELTDOWN = "sys/devices/system/cpu/vulnerabilities/meltdown"

CORE = """\
processor\t: {}
BogoMIPS\t: 48.00
Features\t: fp asimd evtstrm aes pmull sha1 sha2 crc32 cpuid
CPU implementer\t: 0x41
CPU architecture: 8
CPU variant\t: 0x0
CPU part\t: {}
CPU revision\t: {}

"""
BIG_AND_LITTLE = CORE.format(0, "0xd03", 4) + CORE.format(1, "0xd03", 4) + CORE.format(2, "0xd08", 2)

DETECTED = "CPU features: detected: Kernel page table isolation (KPTI)"
FORCED = "CPU features: kernel page table isolation forced {} by {}"


class Arm64(Machine):
    """Its CPU has Meltdown and its kernel obeys `kpti=`, unless `meltdown` says what sysfs is to show."""

    meltdown = None

    def _show(self, release, line):
        super()._show(release, line)
        self.write("proc/sys/kernel/arch", "aarch64\n")
        self.write("proc/cpuinfo", BIG_AND_LITTLE)
        self.write(MELTDOWN, self.meltdown or ("Vulnerable\n" if "kpti=0" in line else "Mitigation: PTI\n"))


@pytest.fixture
def arm64(tmp_path):
    return Arm64(tmp_path)


def test_sysfs_tells_pti_on_an_arm64_cpu_with_meltdown(arm64):
    report = arm64.finish(KPTI_MATRIX + benchmark())
    assert [(c["status"], c["pti"]) for c in report["configs"]] == [("measured", False), ("measured", True)]
    assert report["warnings"] == []


@pytest.mark.parametrize(
    "log, pti",
    [
        (DETECTED, True),
        (FORCED.format("ON", "KASLR"), True),
        (FORCED.format("OFF", "kpti command line option"), False),
        ("CPU features: kernel page table isolation disabled by kernel configuration", False),
        ("usb 1-1: new high-speed USB device number 2", None),
        (None, None),
    ],
)
def test_only_the_log_tells_pti_on_an_arm64_cpu_without_meltdown(arm64, log, pti):
    arm64.meltdown = "Not affected\n"
    if log:
        arm64.write("dev/kmsg", f"6,41,0,-;Detected PIPT I-cache on CPU0\n6,42,0,-;{log}\n")
    report = arm64.finish(KPTI_MATRIX + benchmark())
    assert [(config["status"], config["pti"]) for config in report["configs"]] == [("measured", pti)] * 2
    # The log is the same in both boots, so where it tells, one of the two flags was not obeyed.
    assert any("PTI was really" in warning for warning in report["warnings"]) == (pti is not None)


def test_a_log_that_is_no_plain_file_is_not_opened(arm64):
    arm64.meltdown = "Not affected\n"
    (arm64.root / "dev").mkdir()
    os.mkfifo(arm64.root / "dev/kmsg")
    assert [config["pti"] for config in arm64.finish(KPTI_MATRIX + benchmark())["configs"]] == [None, None]


def test_pti_is_unknown_on_other_architectures(arm64):
    arm64.start('[matrix]\nflags = ["", "mitigations=off"]\n' + benchmark())
    arm64.reboot()
    arm64.write("proc/sys/kernel/arch", "ppc64le\n")
    arm64.write(MELTDOWN, "Vulnerable\n")
    arm64.run("resume")
    assert [config["pti"] for config in arm64.run_to_end()["configs"]] == [None, True]


def test_an_arm64_board_is_named_by_its_cores_and_its_device_tree(arm64):
    arm64.write("sys/firmware/devicetree/base/model", "Test Board v2\0")
    config = arm64.finish(KPTI_MATRIX + benchmark())["configs"][0]
    assert config["cpu"] == "Arm part 0xd03 r0p4 + Arm part 0xd08 r0p2"
    assert (config["architecture"], config["product"]) == ("aarch64", "Test Board v2")


@pytest.mark.parametrize(
    "architecture, flag, advice",
    [
        ("aarch64", "pti=off", "kpti=0"),
        ("aarch64", "nopti", "kpti=0"),
        ("aarch64", "kpti=auto", "It takes"),
        ("aarch64", "kpti=off", None),
        ("i686", "kpti=0", "pti=off"),
        ("i686", "nopti", None),
        ("x86_64", "kpti=1", "pti=on"),
    ],
)
def test_each_architecture_takes_only_its_own_word_for_pti(machine, architecture, flag, advice):
    machine.write("proc/sys/kernel/arch", f"{architecture}\n")
    plan = machine.plan(f'[matrix]\nflags = ["", "{flag}"]\n' + benchmark())
    result = machine.run("check", plan, status=None)
    assert (result.returncode == 0) == (advice is None)
    assert (advice or flag) in result.stdout + result.stderr


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzipped"])
def test_an_arm64_image_is_listed_by_the_release_inside_it(arm64, pack):
    image = bytes(0x38) + b"ARM\x64" + bytes(300_000) + b"Linux version 6.9.0-inside (a@b) (gcc) #1\n"
    arm64.write("boot/vmlinuz-linux", pack(image))
    assert "6.9.0-inside" in arm64.run("kernels").stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    "architecture, kind, matrix", [("i386", Machine, PTI_MATRIX), ("arm64", Arm64, KPTI_MATRIX)],
    ids=["i386", "arm64"],
)
def test_a_cross_build_reads_its_own_kernel_and_finishes_a_run(tmp_path, architecture, kind, matrix):
    emulated = tmp_path / "bootsift"
    command = shlex.join([*cross.emulator(architecture), str(cross.build(architecture))])
    emulated.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    emulated.chmod(0o755)

    class Emulated(kind):
        def spawn(self, *arguments, **options):
            return super().spawn(*arguments, binary=emulated, **options)

    machine = Emulated(tmp_path, method="grub")
    kernel = foreign.stock_kernel(architecture)
    machine.write("boot/vmlinuz-unnamed", kernel.image.read_bytes())
    assert kernel.release in machine.run("kernels").stdout

    body = matrix + benchmark('case $BOOTSIFT_FLAGS in *=on|*=1) echo score 90;; *) echo score 100;; esac')
    assert "pti=" in machine.run("check", machine.plan(body)).stdout
    report = machine.finish(body, boots=2)
    assert [(c["status"], c["pti"]) for c in report["configs"]] == [("measured", False), ("measured", True)]
    (comparison,) = report["comparisons"]
    assert (comparison["change_percent"], comparison["verdict"]) == (pytest.approx(-10), "worse")
    assert machine.at_home()
