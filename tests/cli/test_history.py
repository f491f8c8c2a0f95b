"""One plan week after week, and the bisection plan for what it finds."""

import json
import re
import tomllib

import pytest
from history import BUILD, SCORE, Repository
from machine import KERNELS, PTI_MATRIX, Machine, benchmark, toml_keys

WEEKLY = '[matrix]\nkernels = ["running", "latest"]\n'
# $SPEED is the machine's own, that week. Kernels from 6.14 on are a tenth slower.
DRIFTING = benchmark(
    'score=$((SPEED + BOOTSIFT_BOOT * 37 % 23)); case $(cat "$ROOT/proc/sys/kernel/osrelease") in '
    "6.1[4-9].*) score=$((score * 9 / 10));; esac; echo score $score"
)
STEADY = benchmark("echo score $((SPEED + BOOTSIFT_BOOT * 37 % 23))", name="steady")


def week(machine, release, speed):
    machine.write(f"boot/vmlinuz-{release}", f"kernel {release}")
    machine.write(f"boot/initrd.img-{release}", f"initrd {release}")
    machine.finish(WEEKLY + DRIFTING + STEADY, name="weekly", env={"SPEED": str(speed)}, boots=3)


def history(machine, *arguments):
    lines = json.loads(machine.run("history", *arguments, "--format", "json").stdout)["lines"]
    return {
        line["benchmark"]: [
            (point["kernel"], round(point["ratio"], 2), point["step"] and point["step"]["verdict"])
            for point in line["points"]
        ]
        for line in lines
    }


def drafted(machine, run=1):
    machine.run("init", "--bisect", run, cwd=machine.work)
    return machine.work / "bisect.toml", tomllib.loads((machine.work / "bisect.toml").read_text())


def test_drift_cancels_and_a_step_is_marked_once(machine):
    for release, speed in (("6.13.0", 10000), ("6.14.0", 13000), ("6.15.0", 8000)):
        week(machine, release, speed)
    machine.home = ("6.15.0", machine.home[1])
    machine.reboot()
    week(machine, "6.16.0", 11000)
    machine.finish(name="other")

    assert history(machine, "weekly") == {
        "work": [("6.13.0", 1, None), ("6.14.0", 0.9, "worse"), ("6.15.0", 0.9, None), ("6.16.0", 1, None)],
        "steady": [(f"6.{minor}.0", 1, None) for minor in range(13, 17)],
    }
    assert machine.run("history", "weekly").stdout.startswith(
        "work: stepped to worse at 6.14.0 (run 2), 0.90"
    )
    machine.run("history", "weekly", "--output", machine.work / "page.html")
    page = (machine.work / "page.html").read_text()
    assert page.count('class="ring"') == 1
    strokes = re.findall(r"([ML])[\d.]+ ([\d.]+)", re.search(r' d="(M12.50 [^"]*)"', page)[1])
    assert [pen for pen, _ in strokes] == ["M", "L", "L", "M"], "a new baseline is no recovery"
    assert float(strokes[1][1]) - float(strokes[0][1]) > 50, "the step fills half of the chart's height"
    assert "The history of other: 1 run" in machine.run("history").stdout
    assert "Did you mean 'weekly'" in machine.run("history", "weakly", status=2).stderr

    _, plan = drafted(machine, 3)
    assert plan["bisect"] == {"over": "kernels", "good": "6.12.0", "bad": "6.15.0", "benchmark": "work.score"}
    machine.run("start", machine.work / "bisect.toml", "--yes")
    assert machine.run_to_end()["bisect"]["culprits"] == ["6.14.0"]
    assert "a bisection already" in machine.run("init", "--bisect", 6, "x.toml", status=2).stderr


def test_the_cost_of_a_flag_is_followed_across_the_kernels_that_were_home(tmp_path):
    machine = Machine(tmp_path)
    for release, cost in zip(KERNELS, (90, 90, 70)):
        machine.home = (release, machine.home[1])
        machine.reboot()
        level = f'$(grep -qw pti "$ROOT/proc/cpuinfo" && echo {cost} || echo 100)'
        machine.finish(PTI_MATRIX + benchmark(f"echo score {level}00$BOOTSIFT_BOOT"), boots=3)
    assert history(machine) == {
        "work": [("6.1.0", 0.9, None), ("6.6.0", 0.9, None), ("6.12.0", 0.7, "worse")]
    }


def test_neighbouring_releases_are_bisected_by_their_upstream_tags(machine):
    week(machine, "6.14.3-1-amd64", 10000)
    file, plan = drafted(machine)
    assert (plan["bisect"]["over"], plan["bisect"]["good"], plan["bisect"]["bad"]) == (
        "commits",
        "v6.12",
        "v6.14.3",
    )
    assert file.stat().st_mode & 0o077 == 0
    assert "already exists" in machine.run("init", "--bisect", 1, cwd=machine.work, status=1).stderr


def test_flags_are_bisected_on_their_kernel(machine):
    flags = '[matrix]\nkernels = ["6.6.0"]\nflags = ["pti=off", "pti=on nosmt skew_tick=1"]\n'
    machine.finish(flags + benchmark(), boots=3)
    file, plan = drafted(machine)
    assert plan["bisect"]["kernel"] == "6.6.0"
    machine.run("start", file, "--yes")
    assert machine.run_to_end()["bisect"]["culprits"] == ["pti=on"]


@pytest.mark.parametrize("over", ["commits", "patches"])
def test_built_kernels_are_bisected_by_what_sets_them_apart(machine, over):
    repository = Repository(machine)
    culprit = repository.around("slow", before=2, after=1)
    (machine.work / "series.mbox").write_text(repository.git("format-patch", "--stdout", "good..bad") + "\n")
    second = 'ref = "bad"' if over == "commits" else 'ref = "good"\npatches = ["series.mbox"]'
    build = toml_keys({"repo": "linux", "command": BUILD})
    machine.finish(f'[[config]]\nref = "good"\n[[config]]\n{second}\n[build]\n{build}{SCORE}', boots=3)
    file, plan = drafted(machine)
    assert plan["bisect"]["over"] == over
    machine.run("start", file, "--yes")
    [found] = machine.run_to_end()["bisect"]["culprit_details"]
    assert repository.git("log", "-1", "--format=%s", culprit) in (found["subject"] or found["label"])


def test_a_run_with_no_regression_gives_no_plan(machine):
    machine.finish(PTI_MATRIX + benchmark("echo score 1000"), boots=3)
    assert "nothing to bisect" in machine.run("init", "--bisect", 1, cwd=machine.work, status=1).stderr
    assert not (machine.work / "bisect.toml").exists()
