"""Hooks, their variables and time limit, and the samples in hooks/."""

import json
import os
import shlex
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from faults import assert_ends_well, is_running
from machine import PTI_MATRIX, benchmark, toml_keys

SAMPLES = Path(__file__).parents[2] / "hooks"
HOOKS = ["before_reboot", "after_boot", "before_benchmark", "after_benchmark", "on_failure", "on_finish"]
HOST = os.uname().nodename
AWKWARD_NAME = "a \"b\" $(touch ran) `touch ran`; 'c'"
FAILS_WITH_PTI = benchmark(
    'if grep -qw pti "$ROOT/proc/cpuinfo"; then echo \'no "luck"\'; exit 3; fi; echo score 1'
)


def hooks(**keys):
    return "[hooks]\n" + toml_keys(keys)


def sample(name, argument):
    command = shlex.join([str(SAMPLES / name), argument])
    return PTI_MATRIX + FAILS_WITH_PTI + hooks(on_failure=command, on_finish=command)


def test_each_hook_runs_in_its_turn_with_its_variables(machine):
    names = "HOOK RUN STATE BOOT RELEASE FLAGS BENCHMARK".split()
    log = f"echo \"{','.join(f'$BOOTSIFT_{name}' for name in names)}\" >> log"
    details = 'printf "%s\\n" "$BOOTSIFT_NAME" "$BOOTSIFT_CONFIG" "$BOOTSIFT_FAILURE" > failure'
    commands = dict.fromkeys(HOOKS, log) | {
        "on_failure": f"{log}; {details}",
        "on_finish": f'{log}; cat "$BOOTSIFT_REPORT" > text; cat "$BOOTSIFT_RUN_DIR/report.json" > json',
    }
    report = machine.finish(PTI_MATRIX + FAILS_WITH_PTI + hooks(**commands), name=AWKWARD_NAME)
    assert machine.lines("log") == [
        "before_reboot,1,running,0,6.12.0,pti=off,",
        "after_boot,1,running,1,6.12.0,pti=off,",
        "before_benchmark,1,running,1,6.12.0,pti=off,work",
        "after_benchmark,1,running,1,6.12.0,pti=off,work",
        "before_reboot,1,running,1,6.12.0,pti=on,",
        "after_boot,1,running,2,6.12.0,pti=on,",
        "before_benchmark,1,running,2,6.12.0,pti=on,work",
        "on_failure,1,running,2,6.12.0,pti=on,",
        "after_benchmark,1,running,2,6.12.0,pti=on,work",
        "before_reboot,1,running,2,6.12.0,,",
        "after_boot,1,running,3,6.12.0,,",
        "on_finish,1,done,3,6.12.0,,",
    ]
    name, config, failure = machine.lines("failure")
    assert (name, config) == (AWKWARD_NAME, report["configs"][1]["name"])
    assert 'status 3: no "luck"' in failure and not (machine.work / "ran").exists()
    assert (machine.work / "text").read_text() == machine.run("report").stdout
    assert json.loads((machine.work / "json").read_text()) == report


@pytest.mark.parametrize(
    "command, reason", [("exit 7", "status 7"), ("sleep 300 & echo $! >> pids; wait", "timed out")]
)
def test_a_hook_that_fails_or_hangs_is_only_a_warning(machine, command, reason):
    used = ["before_reboot", "after_benchmark", "on_finish"]
    limit = "200ms" if reason == "timed out" else None
    machine.start(PTI_MATRIX + benchmark() + hooks(timeout=limit, **dict.fromkeys(used, command)))
    machine.step()
    machine.step()
    assert reason in machine.step().stderr.partition("on_finish")[2]
    warnings = assert_ends_well(machine)["warnings"]
    assert all(any(hook in text and reason in text for text in warnings) for hook in used[:2])
    assert not any(map(is_running, machine.lines("pids")))


def test_on_finish_runs_once_and_not_after_abort(machine):
    plan = PTI_MATRIX + benchmark() + hooks(on_finish='echo "$BOOTSIFT_STATE" >> log')
    machine.start(plan)
    machine.run("abort")
    machine.start(plan)
    machine.step("ignored", status=1)
    machine.step()
    assert machine.lines("log") == ["failed"]


def test_the_mail_sample(machine):
    stand_in = machine.work / "mail"
    stand_in.write_text('#!/bin/sh\n{ printf "[%s]" "$@"; echo; cat; } >> mailbox\n')
    stand_in.chmod(0o755)
    path = f"{machine.work}:{os.environ['PATH']}"
    machine.finish(sample("mail.sh", "owner"), name=AWKWARD_NAME, env={"PATH": path})
    first, failure, second, *report = machine.lines("mailbox")
    assert (
        first == f"[-s][bootsift {AWKWARD_NAME} on {HOST}: a failure][--][owner]" and 'no "luck"' in failure
    )
    assert second == f"[-s][bootsift {AWKWARD_NAME} on {HOST}: done, with failures][--][owner]"
    assert report == machine.run("report").stdout.splitlines()


def test_the_webhook_sample(machine):
    posts = []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            assert self.headers["Content-Type"] == "application/json"
            posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["text"])
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            machine.finish(sample("webhook.sh", f"http://127.0.0.1:{server.server_port}/"), name=AWKWARD_NAME)
        finally:
            server.shutdown()
    failure, finish = posts
    assert failure.startswith(f"bootsift {AWKWARD_NAME} on {HOST} (running)") and 'no "luck"' in failure
    assert machine.run("report").stdout.splitlines()[0] in finish.partition("(done)")[2]
