"""A bad plan names the file, the line and the way out, and exits 2."""

import pytest
from machine import snapshot

GOOD = ['[matrix]', 'flags = ["pti=off", "pti=on"]', '[[benchmark]]', 'command = "true"']


def inserted(line, text):
    return "\n".join(GOOD[:line - 1] + [text] + GOOD[line - 1:]) + "\n"


@pytest.mark.parametrize(
    "line, text, advice",
    [
        (1, 'nmae = "x"', "'name'"),
        (2, 'kernel = ["6.1.0"]', "'kernels'"),
        (2, "kernels = []", "at least one"),
        (2, 'kernels = ["5.4.*"]', "6.12.0"),
        (2, "kernels = = 1", "="),
        (5, "[mesure]", "'measure'"),
        (5, 'timout = "1m"', "'timeout'"),
        (5, 'timeout = "soon"', "timeout"),
        (5, 'timeout = "1 30m"', "each number a unit"),
        (5, 'timeout = "30m1h"', "largest first"),
        (5, "samples = 0", "samples"),
        (5, 'samples = "three"', "number"),
        (5, 'use = "syscal"', "'syscall'"),
        (5, "metric = [{ regex = '([0-9]+', better = 'higher' }]", "regular expression"),
        (5, "metric = [{ regex = '([0-9]+)' }]", "better"),
        (5, "metric = [{ regex = '([0-9]+)', better = 'hihger' }]", "higher"),
    ],
)
def test_an_error_has_its_place_and_advice(grub_machine, line, text, advice):
    plan = grub_machine.work / "bad.toml"
    plan.write_text(inserted(line, text))
    result = grub_machine.run("check", plan, status=2)
    assert f"bad.toml:{line}:" in result.stderr
    assert advice in result.stderr
    assert result.stdout == ""


DEEP = 50000
NESTED = {
    "dotted key": "a." * DEEP + "a = 1",
    "quoted parts": """ "=" . ',' .""" * DEEP + "a = 1",
    "header": "[" + "a." * DEEP + "a]",
    "array header": "[[" + "a." * DEEP + "a]]",
    "key in an inline table": "x = { " + "a." * DEEP + "a = 1 }",
    "after a string that ends in quotes": 'x = { y = """a"""", z = \'\\\', ' + "a." * DEEP + "a = 1 }",
    "inline tables": "x = " + "{ a = " * DEEP,
    "arrays": "x = " + "[" * DEEP,
    "a little of each": "x = " + ("[{ " + "a." * 10 + "a = ") * 120 + "1" + "}]" * 120,
}


@pytest.mark.parametrize("way", NESTED)
@pytest.mark.parametrize("file", ["plan.toml", "preset.toml"])
def test_deep_nesting_is_refused(machine, file, way):
    (machine.work / "plan.toml").write_text(inserted(4, 'use = "./preset.toml"'))
    (machine.work / file).write_text(f"# it's deep\n{NESTED[way]}\n")
    said = machine.run("check", machine.work / "plan.toml", status=2).stderr
    assert f"{file}:2: this is nested too deeply" in said


def test_dots_and_brackets_in_text_are_no_nesting(grub_machine):
    noise = ".[{" * 50
    plan = grub_machine.work / "plan.toml"
    keys = f"""# {noise}\ninit = '''\n'{noise}''''\nsetup = "\\"{noise}"\nready = '{noise}'"""
    plan.write_text(inserted(5, keys))
    grub_machine.run("check", plan)


@pytest.mark.parametrize("lines, advice", [(GOOD[:2], "[[benchmark]]"), (GOOD[2:], "[matrix]")])
def test_a_plan_needs_something_to_measure_and_to_vary(grub_machine, lines, advice):
    plan = grub_machine.work / "bad.toml"
    plan.write_text("\n".join(lines))
    assert advice in grub_machine.run("check", plan, status=2).stderr


@pytest.mark.parametrize("command", [["check"], ["try"], ["start", "--yes"]])
def test_a_bad_or_missing_plan_changes_nothing(grub_machine, command):
    before = snapshot(grub_machine.root)
    plan = grub_machine.work / "bad.toml"
    assert "bad.toml" in grub_machine.run(*command, plan, status=2).stderr
    plan.write_bytes(b"\xff\x00[")
    assert "bad.toml:1" in grub_machine.run(*command, plan, status=2).stderr
    assert snapshot(grub_machine.root) == before


@pytest.mark.parametrize(
    "arguments, advice",
    [(["stats"], "status"), (["check"], "PLAN"), (["status", "--jsno"], "--help"), (["runs", "1"], "runs")],
)
def test_bad_arguments_exit_2(machine, arguments, advice):
    result = machine.run(*arguments, status=2)
    assert advice in result.stderr and result.stdout == ""
