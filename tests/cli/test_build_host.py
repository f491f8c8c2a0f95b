"""[build] host, against a real sshd on 127.0.0.1."""

import os
import subprocess
from pathlib import Path

import pytest
from history import SCORE, Repository, bisection
from machine import toml_keys, wait_for
from make_tree import add_makefile, compilations
from vm.sshd import Sshd, make_key

ROWS = '[[config]]\nref = "good"\n[[config]]\nref = "bad"\n'


@pytest.fixture
def server(tmp_path):
    with Sshd(tmp_path / "sshd") as server:
        yield server


@pytest.fixture
def repo(machine):
    repo = Repository(machine)
    add_makefile(machine, repo)
    return repo


@pytest.fixture
def host(machine, server):
    """The keys of [build] that lead to the server."""
    (machine.work / "known").write_text(server.known_hosts(f"[127.0.0.1]:{server.port}"))
    (machine.work / "ssh_config").write_text(f"IdentityFile {server.key}\nUserKnownHostsFile known\n")
    return {"host": f"{server.user}@127.0.0.1", "ssh": ["ssh", "-F", "ssh_config", "-p", str(server.port)]}


def matrix(keys, env=""):
    return f"{ROWS}[build]\n{toml_keys({'repo': 'linux'} | keys)}{env}{SCORE}"


def test_kernels_are_compiled_there_and_come_back_with_their_modules(machine, server, repo, host):
    repo.commit("main.c", text="changed\n")
    repo.around("slow.c", 0, 0)
    report = machine.finish(matrix(host, """env = { KCFLAGS = "-DA='$b'" }\n"""), boots=3)

    assert report["comparisons"][0]["verdict"] == "worse"
    assert len(compilations(server.cache)) == 2 and compilations(machine.root) == []
    releases = [config["kernel"] for config in report["configs"]]
    modules = [(machine.root / "lib/modules" / name / "kernel/main.ko").read_text() for name in releases]
    assert modules == ["main\n", "changed\n"]
    (source,) = server.cache.glob("bootsift/*/source")
    assert sorted(path.name for path in source.iterdir()) == [".git", *repo.git("ls-files").split()]


def test_the_builders_checkout_is_exact_whatever_the_last_build_left(machine, server, repo, host):
    repo.commit(".gitignore", text="*.o\n")
    repo.around("slow.c", 0, 0)
    command = """set -e; test ! -e left.o; test "$(cat main.c)" = main; touch left.o; echo x >> main.c
    echo "7.0$BOOTSIFT_LOCALVERSION" > "$BOOTSIFT_OUT/release"; ls > "$BOOTSIFT_OUT/vmlinuz" """
    report = machine.finish(matrix(host | {"command": command}))
    assert [config["status"] for config in report["configs"]] == ["measured"] * 2


def test_check_refuses_an_unknown_host_key_even_if_the_plan_says_not_to_check(machine, repo, host):
    repo.around("slow.c", 0, 0)
    (machine.work / "known").write_text("")
    careless = host | {"ssh": [*host["ssh"], "-o", "StrictHostKeyChecking=no"]}
    refusal = machine.run("check", machine.plan(matrix(careless)), status=1).stderr
    assert "Host key verification failed" in " ".join(refusal.split())
    assert (machine.work / "known").read_text() == ""


def test_check_refuses_a_key_that_only_an_agent_has(machine, server, repo, host, tmp_path_factory):
    repo.around("slow.c", 0, 0)
    address = tmp_path_factory.mktemp("agent") / "socket"
    other_key = make_key(machine.work / "other-key")
    (machine.work / "ssh_config").write_text(
        f"IdentityFile {other_key}\nIdentityAgent {address}\nUserKnownHostsFile known\n"
    )
    with subprocess.Popen(["ssh-agent", "-D", "-a", address], stdout=subprocess.DEVNULL) as agent:
        try:
            wait_for(address.exists)
            env = {"SSH_AUTH_SOCK": str(address)}
            subprocess.run(["ssh-add", "-q", server.key], env=os.environ | env, check=True)
            subprocess.run([*host["ssh"], host["host"], "true"], cwd=machine.work, check=True)
            refusal = machine.run("check", machine.plan(matrix(host)), env=env, status=1).stderr
        finally:
            agent.terminate()
    assert "Permission denied" in " ".join(refusal.split()) and "no agent" in " ".join(refusal.split())


def test_check_names_what_the_builder_lacks_and_writes_nothing_there(machine, server, repo, host):
    repo.around("slow.c", 0, 0)
    plan = machine.plan(matrix(host, 'env = { CROSS_COMPILE = "vax-linux-" }\n'))
    assert "vax-linux-gcc, vax-linux-ld" in " ".join(machine.run("check", plan, status=1).stderr.split())
    assert not server.cache.exists()


def test_a_builder_that_comes_back_within_the_patience_costs_no_commit(machine, server, repo, host):
    culprit = repo.around("slow.c", 0, 0)
    machine.start(bisection(build=host | {"command": None}))
    server.stop()
    machine.reboot()
    with machine.spawn("resume") as resume:
        wait_for(lambda: "Connection refused" in machine.status()["activity"])
        server.start()
        assert resume.wait(timeout=60) == 0
    assert machine.run_to_end()["bisect"]["culprits"] == [culprit]
    assert len(compilations(server.cache)) == 2


def test_a_builder_that_stays_away_pauses_the_run_at_home(machine, server, repo, host):
    culprit = repo.around("slow.c", 0, 0)
    hooks = '[hooks]\non_failure = \'echo "$BOOTSIFT_FAILURE" >> told\'\n'
    machine.start(bisection(build=host | {"command": None, "patience": "1s"}) + hooks)
    server.stop()
    report = machine.run_to_end()

    assert report["state"] == "paused" and machine.at_home()
    assert "unbuildable" not in {point["status"] for point in report["bisect"]["points"]}
    (told,) = machine.lines("told")
    assert "Connection refused" in told and "bootsift continue" in told
    server.start()
    machine.run("continue")
    assert machine.run_to_end()["bisect"]["culprits"] == [culprit]


def test_a_build_that_lost_its_connection_ends_there_too(machine, server, repo, host):
    repo.around("slow.c", 0, 0)
    witness = machine.work / "pid"
    command = f"echo $$ > {witness}.new; mv {witness}.new {witness}; exec sleep 600"
    with machine.spawn("start", machine.plan(matrix(host | {"command": command})), "--yes") as start:
        wait_for(witness.exists)
        start.terminate()
    status = Path(f"/proc/{witness.read_text().strip()}/status")
    wait_for(lambda: not status.exists() or "zombie" in status.read_text())
