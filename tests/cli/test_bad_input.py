"""Odd plans, flags that would crash or do nothing, limits, and hostile output."""

import json
import os
import struct

import pytest
from faults import STATE, assert_ends_well, with_memory_limit
from machine import HOME_LINE, PTI_MATRIX, Machine, benchmark, snapshot

MIB = 1 << 20


def against_default(flags):
    return f"[matrix]\nflags = {json.dumps(['', flags], ensure_ascii=False)}\n" + benchmark()


def refusal(machine, plan, status=1):
    before = snapshot(machine.root)
    said = machine.run("start", plan, "--yes", status=status).stderr
    assert snapshot(machine.root) == before and not machine.reboot_requests()
    return said


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_plan_saved_on_windows_reads_as_the_clean_one(machine, newline):
    plan = machine.plan(PTI_MATRIX + benchmark() + "setup = '''\nif true\nthen :\nfi\n'''\n")
    clean = machine.run("check", plan).stdout
    plan.write_bytes(plan.read_text().replace("\n", newline).encode("utf-8-sig"))
    assert machine.run("check", plan).stdout == clean
    machine.run("start", plan, "--yes")
    assert_ends_well(machine)


@pytest.mark.parametrize("pasted, cause", [("```toml", "Markdown"), ("user\u00a0= 'a'", "no-break space")])
def test_a_plan_pasted_from_a_page_is_told_what_came_with_it(machine, pasted, cause):
    assert cause in refusal(machine, machine.plan(f"{pasted}\n{PTI_MATRIX}{benchmark()}"), status=2)


def test_a_plan_saved_as_utf_16_says_so(machine):
    plan = machine.plan()
    plan.write_bytes(plan.read_text().encode("utf-16"))
    assert "save it as UTF-8" in refusal(machine, plan, status=2)


@pytest.mark.parametrize(
    "flags",
    [
        "pti", "pti=", "pti=0", "pti=OFF", "PTI=off", "pti = off", "--pti=off", "pti=on,off", "pti=off,",
        "mitigations=of", "mitigation=off", "mitigations=nosmt", "mitigations=off,nosmt", "\u2013nosmt",
        "panic=0", "panic=00",
    ],
)
def test_a_flag_that_crashes_or_does_nothing_is_refused_unless_unchecked(machine, flags):
    assert "unchecked_flags = true" in refusal(machine, machine.plan(against_default(flags)))
    machine.run("check", machine.plan(against_default(flags), boot={"unchecked_flags": True}))


def test_sound_flags_pass(machine):
    flags = "mitigations=auto,nosmt spectre_v2=retpoline,generic mds=full,nosmt nopti mitigate.x=1 panic=-1"
    assert machine.run("check", machine.plan(against_default(flags))).stderr == ""


@pytest.mark.parametrize(
    "flags, status, reason",
    [
        ("a=b\\c", 1, "intact"),
        ("a=it's", 1, "intact"),
        ("a=" + "x" * 2000, 1, "limit of 2047"),
        ('a="open', 2, "never closed"),
        ("a -- b", 2, "cannot be a flag"),
        ("bootsift.off", 2, "cannot be a flag"),
        ("a=\x1b[2J", 2, "control character"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_flag_that_cannot_arrive_intact_is_always_refused(grub_machine, flags, status, reason):
    plan = grub_machine.plan(against_default(flags), boot={"unchecked_flags": True})
    said = refusal(grub_machine, plan, status)
    assert reason in said and "\x1b" not in said


def test_an_open_quote_on_the_home_line_cannot_swallow_the_marker(tmp_path):
    machine = Machine(tmp_path / "cannot be closed", home_line=HOME_LINE + ' b"c d')
    assert "quote" in refusal(machine, machine.plan())
    machine = Machine(tmp_path / "can be closed", home_line=HOME_LINE + ' a=b"c')
    machine.start()
    assert_ends_well(machine)


def test_the_kernels_own_header_gives_its_limit_and_its_size(machine):
    header = bytearray(1024)
    header[0x202:0x208] = b"HdrS\x0f\x02"
    struct.pack_into("<I", header, 0x238, 255)
    struct.pack_into("<I", header, 0x1F4, 4096)
    machine.write("boot/vmlinuz-6.12.0", bytes(header))
    said = refusal(machine, machine.plan(against_default("a=" + "x" * 100)))
    assert "limit of 255" in said and "cut short" in said


def test_a_comparison_that_cannot_differ_is_warned_of(machine):
    def warns(flags):
        return "cannot differ" in machine.run("check", machine.plan(against_default(flags))).stderr

    assert warns("mitigations=auto") and not warns("pti=off")
    machine.write("sys/devices/system/cpu/vulnerabilities/meltdown", "Not affected\n")
    assert warns("pti=off") and warns("nopti") and not warns("pti=on")


def test_a_plan_may_have_one_mebibyte(machine):
    plan = machine.plan()
    plan.write_text(plan.read_text().ljust(MIB, "#"))
    machine.run("check", plan)
    plan.write_text(plan.read_text() + "#")
    assert "1 MiB" in refusal(machine, plan, status=2)


@pytest.mark.parametrize("sizes", [[73, 137], [2] * 64])
def test_over_ten_thousand_configs_are_refused(machine, sizes):
    axes = {f"a{axis}": [f"a{axis}={value}" for value in range(size)] for axis, size in enumerate(sizes)}
    plan = "[matrix.flags]\n" + "".join(f"{name} = {json.dumps(values)}\n" for name, values in axes.items())
    assert "10000" in refusal(machine, machine.plan(plan + benchmark()), status=2).replace(",", "")


@pytest.mark.parametrize("source", ["yes 'a line of chatter that goes on and on'", "cat /dev/zero"])
def test_a_flood_of_output_costs_bounded_memory_and_disk(machine, source):
    flood = f"{source} | head -c {48 * MIB}"
    machine.start(PTI_MATRIX + benchmark(f"{flood}; echo score 42; {flood} >&2"))
    machine.reboot()
    machine.run("resume", **with_memory_limit(machine, 32 * MIB))
    measured = machine.report()["configs"][0]
    assert measured["status"] == "measured" and not measured["failures"]
    assert sum(len(data or b"") for data in snapshot(machine.root / STATE / "runs").values()) < MIB


def test_text_from_plans_and_benchmarks_stays_text(machine):
    noise = r"printf '\033]0;title\007\033[2J\377 $(touch ran)' >&2; exit 1"
    plan = against_default("a=$(touch${IFS}ran);b") + benchmark(noise, name="`touch ran`")
    shown = [machine.start(plan, name="'); DROP TABLE events; --"), machine.step(), machine.run("status")]
    assert machine.run_to_end()["configs"][1]["status"] == "measured"
    shown += [machine.run("report"), machine.run("runs")]
    text = "".join(result.stdout + result.stderr for result in shown)
    assert "$(touch ran)" in text and "DROP TABLE" in text and not {"\x1b", "\a"} & set(text)
    assert "ran" not in os.listdir(machine.work)


def test_a_root_for_one_config_alone_is_refused(machine):
    plan = machine.plan('[matrix]\nflags = ["", "root=/dev/sdb1"]\n' + benchmark())
    assert "would have none" in machine.run("check", plan, status=1).stderr
