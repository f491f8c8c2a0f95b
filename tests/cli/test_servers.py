"""Whose processes live for how long, and what a command's time leaves out."""

import os
import shutil
import tempfile

import pytest
from faults import STRACE, is_running, wrapped
from machine import PTI_MATRIX, benchmark, toml_keys
from test_presets import rows

# Each goes into the background only once the benchmark's command has begun, and says when it has.
WAIT = "until [ -e begun ]; do sleep 0.01; done"
DAEMONS = {
    "orphan": "(sleep 600 & echo $! > server)",
    "setsid": "(setsid sleep 600 & echo $! > server)",
    "no environment": "env -i setsid sh -c '(setsid sleep 600 & echo $! > server)'",
}
CLIENT = 'touch begun; until [ -e detached ]; do sleep 0.01; done; kill -0 "$(cat server)" && echo score 1'


def late(daemon):
    return f"({WAIT}; {DAEMONS[daemon]}; touch detached) &"


def first_samples(machine, body):
    machine.start(body, samples=3)
    machine.step()
    config = machine.report()["configs"][0]
    assert config["failures"] == []
    return config["samples"][0]["boots"][0]["values"]


@pytest.mark.parametrize("daemon", DAEMONS)
@pytest.mark.parametrize("key", ["init", "setup"])
def test_a_late_server_lives_until_teardown(machine, key, daemon):
    teardown = 'kill -0 "$(cat server)" && touch alive'
    table = benchmark(CLIENT, teardown=teardown, **{key: late(daemon)})
    assert first_samples(machine, PTI_MATRIX + table) == [1, 1, 1]
    assert (machine.work / "alive").exists() and not is_running(machine.lines("server")[0])


@pytest.mark.parametrize("starter", [
    '[[config]]\nflags = "a"\n' + toml_keys({"setup": late("setsid")}) + '[[config]]\nflags = "b"\n',
    PTI_MATRIX + "[hooks]\n" + toml_keys({"after_boot": late("setsid")}),
    PTI_MATRIX + "[hooks]\n" + toml_keys({"before_benchmark": late("setsid")}),
], ids=["config", "after_boot", "before_benchmark"])
def test_a_late_server_of_a_config_or_hook_outlives_the_benchmark(machine, starter):
    try:
        assert first_samples(machine, starter + benchmark(CLIENT)) == [1, 1, 1]
        assert is_running(machine.lines("server")[0])
    finally:
        for server in filter(is_running, machine.lines("server")):
            os.kill(int(server), 9)


@pytest.mark.parametrize("key", ["prepare", "command"])
def test_what_an_execution_leaves_is_killed_before_the_next(machine, key):
    leave = "(setsid sleep 600 & echo $! >> left)"
    count = 'n=0; for id in $(cat left); do kill -0 $id && n=$((n + 1)); done; echo score $n'
    keys = {"prepare": leave, "command": count} if key == "prepare" else {"command": f"{leave}; {count}"}
    assert first_samples(machine, PTI_MATRIX + benchmark(setup="sleep 600 &", **keys)) == [1, 1, 1]
    assert not any(map(is_running, machine.lines("left")))


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_changing_user_is_not_timed(machine, tmp_path):
    delay = 2
    inject = ["-e", "trace=setgroups", "-e", f"inject=setgroups:delay_exit={delay * 10 ** 6}"]
    traced = wrapped(machine, *STRACE, "-f", "-o", tmp_path / "trace", *inject)
    plan = machine.plan(PTI_MATRIX + benchmark('[ "$(id -un)" = nobody ]', metric="", user="nobody"))
    # Commands run in the plan's directory, and pytest's own are closed to other users.
    with tempfile.TemporaryDirectory() as directory:
        os.chmod(directory, 0o755)
        tried = machine.run("try", shutil.copy(plan, directory), **traced)
    assert "DELAYED" in (tmp_path / "trace").read_text()
    assert rows(tried.stdout)["elapsed"] < delay
