"""The commands that look and never reboot, and `start`'s question."""

import json

import pytest
from machine import HOME_LINE, KERNELS, PTI_MATRIX, benchmark, snapshot


def test_init_writes_a_plan_that_passes_check(grub_machine):
    grub_machine.run("init", cwd=grub_machine.work)
    plan = grub_machine.work / "plan.toml"
    assert all(release in plan.read_text() for release in KERNELS)
    grub_machine.run("check", plan)


def test_init_overwrites_nothing(machine):
    plan = machine.work / "mine.toml"
    plan.write_text("mine")
    assert "exists" in machine.run("init", plan, status=1).stderr
    assert plan.read_text() == "mine"


def test_kernels_tells_running_from_home(any_machine):
    any_machine.start('[matrix]\nkernels = ["6.1.0", "6.6.0"]\n' + benchmark())
    any_machine.step()
    rows = [line.split() for line in any_machine.run("kernels").stdout.splitlines()[1:]]
    assert [(row[0], *row[2:]) for row in rows] == [("6.1.0", "running"), ("6.6.0",), ("6.12.0", "home")]


def test_check_shows_the_run_and_changes_nothing(grub_machine):
    plan = grub_machine.plan(PTI_MATRIX + benchmark("touch ran", init="touch ran"), boots=5)
    before = snapshot(grub_machine.root.parent)
    shown = grub_machine.run("check", plan).stdout
    assert snapshot(grub_machine.root.parent) == before
    for flag in ("pti=off", "pti=on"):
        assert any(HOME_LINE in line and "panic=" in line and flag in line for line in shown.splitlines())
    assert "/boot/grub/custom.cfg" in shown and "11" in shown


def test_start_without_a_terminal_needs_yes(any_machine):
    before = snapshot(any_machine.root)
    assert "--yes" in any_machine.run("start", any_machine.plan(), status=1).stderr
    assert snapshot(any_machine.root) == before and any_machine.reboot_requests() == 0


def test_try_shows_what_it_read_and_arms_nothing(machine):
    result = machine.run("try", machine.plan(PTI_MATRIX + benchmark("echo score 12.5"), samples=2))
    assert ["score", "12.5", "12.5", "ops"] in [line.split() for line in result.stdout.splitlines()]
    assert machine.at_home() and machine.reboot_requests() == 0
    assert machine.status()["run"] is None


def test_try_shows_the_output_that_did_not_match(machine):
    result = machine.run("try", machine.plan(PTI_MATRIX + benchmark("echo rate 7")), status=1)
    assert "rate 7" in result.stderr and "score" in result.stderr


def test_before_any_run(machine):
    assert machine.status()["state"] is None
    assert machine.run("runs").stdout == ""
    assert "no runs" in machine.run("report", status=1).stderr
    machine.run("abort")


def test_status_and_report_follow_a_run(machine):
    machine.start(name="night")
    machine.step()
    status = machine.status()
    assert [status[key] for key in ("name", "state", "boots", "boots_expected")] == ["night", "running", 1, 3]
    assert "night" in machine.run("status").stdout
    report = machine.report()
    assert report["state"] == "running"
    assert [config["status"] for config in report["configs"]] == ["measured", "pending"]
    machine.run_to_end()
    assert machine.status()["state"] == "done"


def test_the_report_is_saved_before_the_last_boot_and_at_the_end(machine):
    saved = machine.root / "var/lib/bootsift/runs/1"
    machine.start(boots=2)
    for _ in range(4):
        machine.step()
    assert json.loads((saved / "report.json").read_text())["comparisons"][0]["verdict"] == "worse"
    report = machine.run_to_end()
    assert json.loads((saved / "report.json").read_text()) == report
    text = machine.run("report").stdout
    assert (saved / "report.txt").read_text() == text
    assert "pti=on" in text.splitlines()[0] and "worse" in text.splitlines()[0]
    assert "\x1b" not in text

    assert machine.run("report", "--output", machine.work / "out").stdout == ""
    assert (machine.work / "out").read_text() == text


@pytest.mark.parametrize("arguments", [["7"], ["nameless"], ["--format", "yaml"]])
def test_report_refuses_what_is_not_there(machine, arguments):
    machine.start()
    assert arguments[-1] in machine.run("report", *arguments, status=2).stderr


def test_check_names_the_kernel_and_the_candidates_of_a_search_over_flags(machine):
    body = '[bisect]\nover = "flags"\nkernel = "6.1.*"\ngood = ""\nbad = "nosmt pti=on"\n'
    shown = " ".join(machine.run("check", machine.plan(body, boots=None)).stdout.split())
    assert "Kernel 6.1.0 Candidates nosmt pti=on" in shown
