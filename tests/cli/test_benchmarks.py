"""How a benchmark is run, and what is read from it."""

import os

import pytest
from machine import PTI_MATRIX, benchmark, snapshot


def first_trial(machine, tables, **plan):
    """The first config's part of the report, after one boot."""
    machine.start(PTI_MATRIX + tables, **plan)
    machine.step()
    return machine.report()["configs"][0]


def values(config, key="benchmark"):
    return {sample[key]: sample["boots"][0]["values"] for sample in config["samples"]}


def test_the_life_cycle(machine):
    steps = {step: f"echo {step} >> log" for step in ("init", "setup", "prepare", "teardown")}
    ready = "echo ready >> log; [ $(tail -n 2 log | grep -c ready) = 2 ]"
    command = "echo command >> log; echo score $(grep -c command log)"
    report = machine.finish(PTI_MATRIX + benchmark(command, ready=ready, **steps), samples=2, warmup=1)
    a_boot = ["setup", "ready", "ready", *["prepare", "command"] * 3, "teardown"]
    assert machine.lines("log") == ["init", *a_boot, *a_boot]
    assert [values(config) for config in report["configs"]] == [{"work": [2, 3]}, {"work": [5, 6]}]


def test_a_trial_has_the_environment_of_start_and_try(machine):
    command = 'printf "%s\\n" "$PWD" "$PATH" "$HOME" "$LC_ALL" "$MINE" "${STRAY-unset}" >> seen; echo score 1'
    mine = "$(touch pasted) `touch pasted` 'a' \"b\""
    plan = machine.plan(PTI_MATRIX + benchmark(command), env={"MINE": mine})
    owner = {"PATH": f"/opt/mine:{os.environ['PATH']}", "HOME": "/home/me", "LC_ALL": "de_DE", "STRAY": "1"}
    machine.run("try", plan, env=owner)
    machine.run("start", plan, "--yes", env=owner)
    machine.step()
    expected = [str(machine.work.resolve()), owner["PATH"], "/home/me", "C", mine, "unset"]
    assert machine.lines("seen") == expected * 2
    assert not (machine.work / "pasted").exists()


def test_a_metric_is_the_last_match_in_output_or_else_in_errors(machine):
    commands = {
        "last": "echo score 1; echo score 2 score 3",
        "errors": "echo nothing; echo score 4 >&2; echo score 5 >&2",
        "both": "echo score 6; echo score 7 >&2",
        "binary": r"printf '\377\000score 8'",
    }
    config = first_trial(machine, "".join(benchmark(command, name) for name, command in commands.items()))
    assert values(config) == {"last": [3], "errors": [5], "both": [6], "binary": [8]}


def test_a_benchmark_without_metrics_is_timed_and_only_elapsed_is_judged(machine):
    report = machine.finish(PTI_MATRIX + benchmark("sleep 0.05", metric=""))
    read = values(report["configs"][0], "metric")
    assert set(read) == {"elapsed", "user", "system"} and read["elapsed"][0] >= 0.05
    assert [(c["metric"], c["better"]) for c in report["comparisons"]] == [("elapsed", "lower")]


def test_the_built_ins_need_nothing_installed(machine):
    names = ["syscall", "pipe", "context-switch"]
    config = first_trial(machine, "".join(f'[[benchmark]]\nuse = "{name}"\n' for name in names))
    assert list(values(config)) == names and all(value > 0 for [value] in values(config).values())


@pytest.mark.parametrize(
    "keys, reason",
    [
        ({"command": "echo score 1; exit 3"}, "3"),
        ({"command": "echo nothing"}, "score"),
        ({"command": "echo score 1; sleep 600", "timeout": "100ms"}, "time"),
        ({"ready": "false", "ready_timeout": "50ms"}, "ready"),
        ({"setup": "false"}, "setup"),
        ({"prepare": "false"}, "prepare"),
    ],
)
def test_a_failure_gives_no_sample_is_torn_down_and_spares_the_rest(machine, keys, reason):
    config = first_trial(machine, benchmark(name="bad", teardown="echo >> torn-down", **keys) + benchmark())
    assert values(config) == {"work": [1000]}
    [failure] = config["failures"]
    assert failure["benchmark"] == "bad" and reason in failure["reason"]
    assert len(machine.lines("torn-down")) == 1


def test_nothing_outlives_a_benchmark(machine):
    daemon = "setsid sleep 600 >/dev/null 2>&1 & echo $! > daemon"
    config = first_trial(machine, benchmark('kill -0 "$(cat daemon)" && echo score 1', setup=daemon))
    assert values(config) == {"work": [1]}
    assert not os.path.exists(f"/proc/{machine.lines('daemon')[0]}")


def test_a_benchmark_that_fails_throughout_the_first_round_is_dropped(machine):
    report = machine.finish(PTI_MATRIX + benchmark("echo >> ran; false", name="bad") + benchmark(), boots=2)
    assert len(machine.lines("ran")) == 2
    assert [config["boots"] for config in report["configs"]] == [2, 2]


def test_a_score_of_zero_on_both_sides_is_warned_of(machine):
    report = machine.finish(PTI_MATRIX + benchmark("echo score 0"))
    assert [comparison["change_percent"] for comparison in report["comparisons"]] == [None]
    assert any("zero" in warning for warning in report["warnings"])


def test_raw_output_is_kept_byte_for_byte(machine):
    first_trial(machine, benchmark(r"printf 'score 1\n\377'; echo noise >&2"))
    kept = (machine.root / "var/lib/bootsift/runs/1/output").rglob("sample-1.*")
    assert {file.suffix: file.read_bytes() for file in kept} == {".out": b"score 1\n\xff", ".err": b"noise\n"}


def test_unixbench_is_built_and_run_in_a_copy(machine):
    tree = machine.work / "UnixBench"
    tree.mkdir()
    (tree / "Makefile").write_text("all:\n\techo built > program\n")
    (tree / "program").write_text("the owner's")
    result = "running 1 parallel copy\nA 5.0 lps (1.0 s, 1 samples)"
    (tree / "Run").write_text(f"#!/bin/sh\ngrep -q built program && touch log && echo '{result}'\n")
    (tree / "Run").chmod(0o755)
    before = snapshot(tree)
    assert values(first_trial(machine, '[[benchmark]]\nuse = "unixbench"\n')) == {"unixbench": [5]}
    assert snapshot(tree) == before


def test_compile_never_writes_to_its_source_through_a_link(machine):
    tree = machine.work / "tree"
    (tree / "deep/objects").mkdir(parents=True)
    (tree / "deep/out").symlink_to(tree / "deep/objects")
    (tree / "Makefile").write_text("all:\n\techo built > deep/out/program\n\ttest -e deep/objects/program\n")
    before = snapshot(tree)
    config = first_trial(machine, '[[benchmark]]\nuse = "compile"\nparams.source = "tree"\n')
    assert config["failures"] == [] and snapshot(tree) == before
