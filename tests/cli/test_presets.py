"""Suites, requirements, and each preset against its real tool."""

import shutil
import socket
import tomllib
from pathlib import Path

import pytest
from machine import PTI_MATRIX, benchmark, toml_keys

PRESET_FILES = (Path(__file__).parents[2] / "presets").glob("*.toml")
PRESETS = {file.stem: tomllib.loads(file.read_text()) for file in PRESET_FILES}
BUILT_IN = {name for name, preset in PRESETS.items() if preset["command"].startswith('"$BOOTSIFT" workload')}
TIMED = "elapsed user system"


def use(preset, params=None, **keys):
    settings = {f"params.{name}": value for name, value in (params or {}).items()}
    return "[[benchmark]]\n" + toml_keys({"use": preset} | keys | settings)


def rows(text):
    """What `try` read: the first value of each metric."""
    return {line.split()[0]: float(line.split()[1]) for line in text.splitlines() if line.startswith("  ")}


def tried(machine, tables, status=0, **options):
    return machine.run("try", machine.plan(PTI_MATRIX + tables), status=status, **options)


def benchmarks_of(machine, tables, **options):
    """The names of a plan's benchmarks, each cut off as soon as it starts."""
    text = tried(machine, tables, status=None, **options).stdout
    return [line.split()[0] for line in text.splitlines() if not line.startswith(" ")]


def fake_tools(machine, **scripts):
    """An environment whose PATH has these scripts, and nothing else."""
    directory = machine.work / "bin"
    directory.mkdir(exist_ok=True)
    for name, script in scripts.items():
        (directory / name).write_text(f"#!/bin/sh\n{script}\n")
        (directory / name).chmod(0o755)
    return {"PATH": str(directory)}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def real(preset, params, metrics, marks=()):
    return pytest.param(preset, params, metrics, id=preset, marks=marks)


@pytest.mark.parametrize("preset, params, metrics", [
    real("hackbench", {"groups": 1, "loops": 20}, "process thread"),
    real("stress-ng", {"copies": 1, "seconds": 1}, "switch cpu msg sockpair"),
    real("redis", {"requests": 2000, "clients": 2}, "get set"),
    real("nginx", {"copies": 1, "connections": 2, "seconds": 1}, "requests median-latency"),
    real("pgbench", {"clients": 2, "copies": 1, "scale": 1, "seconds": 1},
         "select-only-x1 select-only-x2 tpc-b-x1 tpc-b-x2"),
    real("sqlite", {"commits": 5, "rows": 100}, "commits transaction"),
    real("fio", {"size": "2M", "seconds": "100ms", "direct": 0},
         " ".join(f"{job}-{direction}{kind}" for job in ("sequential", "random")
                  for direction in ("read", "write") for kind in ("", "-iops"))),
    real("fs_mark", {"files": 20}, "files overhead"),
    real("luajit", {"seconds": 0.02}, "matrix sort strings garbage"),
    real("git", {"files": 20}, "add commit status grep gc clone"),
    real("bzip2", {"megabytes": 1}, TIMED),
    real("cryptsetup", {"ciphers": ""}, "pbkdf2-sha512", pytest.mark.slow),
    real("gimp", {"pixels": 32}, "resize rotate auto-levels unsharp-mask", pytest.mark.slow),
    real("go", {"copies": 1, "seconds": 0.01}, "codeencoder codedecoder codemarshal codeunmarshal",
         pytest.mark.slow),
])
def test_a_preset_reads_its_real_tool(machine, preset, params, metrics):
    if "port" in PRESETS[preset]["params"]:
        params = params | {"port": free_port()}
    result = tried(machine, use(preset, params), status=None)
    if "not on the PATH" in result.stderr:
        pytest.skip(result.stderr)
    assert result.returncode == 0, result.stderr
    values = rows(result.stdout)
    assert set(values) == set(metrics.split())
    assert all(value > 0 for name, value in values.items() if name not in ("user", "system"))
    assert [file.name for file in machine.work.iterdir()] == ["plan.toml"]
    if "port" in params:
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", params["port"]))


@pytest.mark.skipif(not shutil.which("redis-server"), reason="needs redis-server")
def test_another_server_on_the_port_is_never_measured(machine):
    with socket.create_server(("127.0.0.1", 0)) as other:
        result = tried(machine, use("redis", {"port": other.getsockname()[1]}, ready_timeout="1s"), status=1)
        assert "was not ready" in result.stderr
        other.setblocking(False)
        with pytest.raises(BlockingIOError):
            other.accept()


def test_compile_builds_a_fresh_copy_each_time(machine):
    source = machine.work / "my tree"
    source.mkdir()
    (source / "main.c").write_text("int main(void) { return 0; }\n")
    (source / "Makefile").write_text('main: main.c\n\tcc -o main main.c\n\techo >> "$$ROOT/builds"\n')
    tried(machine, use("compile", {"source": "my tree"}, copies=2, samples=2))
    assert (machine.root / "builds").read_text() == "\n\n"
    assert not (source / "main").exists()
    assert "params.source" in tried(machine, use("compile"), status=2).stderr


def test_check_refuses_a_missing_program_and_names_its_package(machine):
    for table, named in [
        (use("hackbench"), "hackbench (package rt-tests)"),
        (use("unixbench", {"directory": "ub"}), "ub/Run (from "),
        (benchmark("redis-benchmark -q"), "redis-benchmark (package redis-tools)"),
        (benchmark("./absent --fast"), "./absent"),
    ]:
        result = machine.run("check", machine.plan(PTI_MATRIX + table), status=1, env=fake_tools(machine))
        assert named in result.stderr
    machine.run("check", machine.plan(PTI_MATRIX + benchmark("./absent", init="make absent")))


def test_a_program_off_the_path_is_found_in_its_newest_directory(machine):
    for version in (9, 15):
        tool = machine.work / f"opt/{version}/tool"
        tool.parent.mkdir(parents=True)
        tool.write_text(f"#!/bin/sh\necho score {version}\n")
        tool.chmod(0o755)
    table = benchmark("tool") + 'requires = [{ program = "tool", directories = ["opt/*"] }]\n'
    assert rows(tried(machine, table).stdout) == {"score": 15}


def test_the_list_says_what_is_missing(machine):
    text = machine.run("benchmarks", env=fake_tools(machine, fio="")).stdout
    lines = {line.split()[0]: line for line in text.splitlines() if line.startswith("  ")}
    assert set(lines) == set(PRESETS)
    assert "Needs hackbench (package rt-tests)" in lines["hackbench"]
    assert "params.source" in lines["compile"]
    assert "Needs" not in lines["fio"] + lines["syscall"]
    assert tomllib.loads(machine.run("benchmarks", "fio").stdout) == PRESETS["fio"]
    machine.run("benchmarks", "absent", status=2)


def test_quick_is_the_built_ins(machine):
    assert benchmarks_of(machine, use("quick", timeout="1ms")) == sorted(BUILT_IN)
    assert "second" in tried(machine, use("quick", {"second": 1}), status=2).stderr


def test_pti_is_the_installed_presets_and_gives_way_to_a_listed_one(machine):
    tools = fake_tools(machine, hackbench="", ebizzy='echo "$2$4 records/s"')
    suite = use("pti", {"seconds": 7}, copies=3, timeout="1s", ready_timeout="1ms")
    names = benchmarks_of(machine, suite, env=tools)
    assert set(names) - {"cryptsetup", "go"} == {"ebizzy", "hackbench"}  # those two are found off the PATH
    assert rows(tried(machine, suite + use("ebizzy", copies=5), status=1, env=tools).stdout)["records"] == 510
    assert rows(tried(machine, suite, status=1, env=tools).stdout)["records"] == 37


@pytest.mark.parametrize("table, message", [
    (use("redis", copies=2), "takes no 'copies'"),
    (use("fio", copies=0), "'copies' must be"),
    (use("quick", command="true"), "a suite takes no 'command'"),
    (use("quick") * 2, "two benchmarks are named"),
    (benchmark(error="("), "not valid"),
    (benchmark(metric="metric = [{ name = '{a}', regex = '(1)', better = 'lower' }]"), "captures {a}"),
    (benchmark(metric="metric = [{ regex = '(1)(?P<unit>s)', better = 'lower' }]"), "one to convert to"),
])
def test_a_bad_table_is_explained(machine, table, message):
    assert message in machine.run("check", machine.plan(PTI_MATRIX + table), status=2).stderr


def test_a_run_with_errors_gives_no_sample_after_a_reboot(machine):
    command = 'echo score 5; if grep -qw pti "$ROOT/proc/cpuinfo"; then echo "3 errors" >&2; fi'
    report = machine.finish(PTI_MATRIX + benchmark(command, error="[1-9] errors"))
    assert [len(config["samples"]) for config in report["configs"]] == [1, 0]
    assert "3 errors" in str(report)


def test_a_bisection_takes_a_name_that_comes_from_the_output(machine):
    def bisection(name):
        return f'[bisect]\nover = "flags"\ngood = ""\nbad = "a=1 b=1"\nbenchmark = "{name}"\n' + benchmark(
            'case $BOOTSIFT_FLAGS in *b=1*) echo Get 50;; *) echo Get 100;; esac; echo Set 7',
            metric="metric = [{ name = '{op}-rate', regex = '(?P<op>\\w+) (\\d+)', better = 'higher' }]\n")

    for vague in ("work", "work.get"):
        assert "which metric" in machine.run("check", machine.plan(bisection(vague)), status=2).stderr
    mistyped = machine.run("try", machine.plan(bisection("work.got-rate")), status=1)
    assert "get-rate, set-rate" in mistyped.stderr
    assert machine.finish(bisection("work.get-rate"))["bisect"]["culprits"] == ["b=1"]


def test_pgbench_can_be_read_only_and_takes_server_settings(machine):
    params = {"clients": 2, "copies": 1, "scale": 1, "seconds": 1, "port": free_port(), "read_only": True}
    result = tried(machine, use("pgbench", params | {"settings": "synchronous_commit=off"}), status=None)
    if "not on the PATH" in result.stderr:
        pytest.skip(result.stderr)
    assert set(rows(result.stdout)) == {"select-only-x1", "select-only-x2"}
    assert "nonsense" in tried(machine, use("pgbench", params | {"settings": "nonsense=1"}), status=1).stderr


def test_netperf_refuses_a_test_that_it_could_not_read(machine):
    tools = fake_tools(machine, netperf="", netserver="")
    assert "SCTP_RR" in tried(machine, use("netperf", {"tests": "SCTP_RR"}), status=1, env=tools).stderr


# Stands in for the suite: it keeps settings as the real one does, and notes them whenever it could post.
PHORONIX = r"""
config=$HOME/.phoronix-test-suite/user-config.xml
case $1 in
user-config-set)
    sed -i "s|<${2%=*}>[A-Z]*|<${2%=*}>${2#*=}|" "$config"
    echo "New user configuration file written: $config"
    ;;
list-installed-tests) cat "$HOME/installed" ;;
*) grep -c TRUE "$config" >>"$HOME/allowed" || true ;;
esac
"""


@pytest.mark.parametrize("installed, complaint", [("pts/c-ray", "no result"), ("", "did not install")])
def test_phoronix_runs_with_uploads_off(machine, installed, complaint):
    keys = ("AnonymousUsageReporting", "AllowResultUploadsToOpenBenchmarking")
    config = machine.work / ".phoronix-test-suite/user-config.xml"
    config.parent.mkdir()
    config.write_text(owners := "".join(f"<{key}>TRUE</{key}>\n" for key in keys))
    (machine.work / "installed").write_text(installed)
    tools = fake_tools(machine, **{"phoronix-test-suite": PHORONIX})
    table = use("phoronix", {"profile": "pts/c-ray"}) + f'env.HOME = "{machine.work}"\n'
    result = tried(machine, table, status=1, env={"PATH": tools["PATH"] + ":/usr/bin:/bin"})
    assert complaint in result.stderr
    assert set(machine.lines("allowed")) == {"0"}
    assert config.read_text() == owners
