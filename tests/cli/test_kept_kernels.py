"""When a kernel is reused, whose modules it boots with, and who is blamed for a failure."""

import gzip
import os

import pytest
from history import BUILD, SCORE, Repository, bisection
from machine import benchmark, toml_keys
from make_tree import add_makefile, compilations


@pytest.fixture
def repo(machine):
    repo = Repository(machine)
    add_makefile(machine, repo)
    return repo


def matrix(*refs, more="", benchmarks=SCORE, **build):
    rows = "".join(f'[[config]]\nref = "{ref}"\n' for ref in refs)
    return f"{rows}[build]\n{toml_keys({'repo': 'linux'} | build)}{more}{benchmarks}"


def script(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def test_a_kernel_is_reused_only_if_all_that_went_into_it_is_the_same(machine, repo):
    tools = machine.work / "bin"
    for path in (tools / "gcc", tools / "ld", machine.work / "sign"):
        script(path, "echo 1")

    def compiles(more="", env=None):
        before = len(compilations(machine.root))
        body = matrix("good", more=more, post='"$BOOTSIFT_PLAN_DIR/sign"')
        machine.finish(body, env={"PATH": f"{tools}:{os.environ['PATH']}"} | (env or {}))
        return len(compilations(machine.root)) > before

    assert compiles() and not compiles()
    assert compiles(env={"KCFLAGS": "-O3"})
    assert compiles('env = { KCFLAGS = "-Os" }\n')
    assert compiles('kconfig = ["running", "CONFIG_A=y"]\n')
    assert not compiles()
    for path in (tools / "gcc", tools / "ld", machine.work / "sign"):
        script(path, "echo 1 # the same version, but another program")
        assert compiles(), path


@pytest.mark.parametrize("changed, times", [
    ("main.c", 1), ("README", 1), ("sub/Kconfig", 2), ("sub/Makefile", 2), ("scripts/cc-version.c", 2),
])
def test_kconfig_runs_again_only_if_it_could_answer_otherwise(machine, repo, changed, times):
    def configurations():
        (file,) = machine.root.rglob("objects/configurations")
        return len(file.read_text().splitlines())

    repo.commit(changed)
    machine.finish(matrix("good", "HEAD"))
    assert configurations() == times
    machine.finish(matrix("HEAD"))
    assert configurations() == times + 1, "a later run may have other tools"


@pytest.mark.parametrize("env, compiler", [
    ('CC = "cc -m64"', "cc -m64"), ('LLVM = "-19"', "clang-19"), ('CROSS_COMPILE = "arm-"', "arm-gcc"),
])
def test_the_compiler_of_build_env_is_the_one_that_make_gets(machine, repo, env, compiler):
    tools = machine.work / "bin"
    for name in ("ccache", "cc", "clang-19", "ld.lld-19", "arm-gcc", "arm-ld"):
        script(tools / name, "true")
    machine.finish(matrix("good", more=f"env = {{ {env} }}\n"), env={"PATH": f"{tools}:{os.environ['PATH']}"})
    assert compilations(machine.root) == [f"compiled with ccache {compiler} "]


def test_kernels_of_one_release_each_boot_with_their_own_modules(machine, repo):
    repo.commit("main.c", text="changed\n")
    repo.git("tag", "changed")
    repo.commit(remove="main.c")
    command = """echo 7.0 > "$BOOTSIFT_OUT/release"; echo $BOOTSIFT_COMMIT > "$BOOTSIFT_OUT/vmlinuz"
    [ ! -e main.c ] || install -D main.c "$BOOTSIFT_OUT/modules/a.ko" """
    witness = benchmark('echo $BOOTSIFT_CONFIG $(cat "$ROOT"/lib/modules/7.0/*.ko) >> seen; echo score 1')
    machine.finish(matrix("good", "changed", "HEAD", command=command, benchmarks=witness), boots=3)

    assert sorted(machine.lines("seen")) == sorted(["good main", "changed changed", "HEAD"] * 3)
    machine.run("clean")
    assert not (machine.root / "lib/modules/7.0").exists()


def changing(repo, name):
    """Six commits that each rewrite one file, and with the fourth of which it says that it is slow."""
    commits = [repo.commit(name, text=f"{number} {'slow' * (number > 3)}\n") for number in range(1, 7)]
    repo.git("tag", "bad")
    return commits[3]


MODULE_SCORE = benchmark(
    'grep -q slow "$ROOT/lib/modules/$(cat "$ROOT/proc/sys/kernel/osrelease")/kernel/main.ko" '
    "&& echo score 800 || echo score 1000"
)


@pytest.mark.parametrize("post", [None, "true"])
def test_points_that_differ_only_in_c_files_share_a_release_and_keep_their_modules(machine, repo, post):
    culprit = changing(repo, "main.c")
    answer = machine.finish(bisection(MODULE_SCORE, {"command": None, "post": post}, revert=False))["bisect"]
    assert answer["culprits"] == [culprit] and len(answer["points"]) > 3
    booted = len({release for release, _ in machine.history[:-1]})
    assert booted == (len(answer["points"]) if post else 2)


def test_a_changed_header_means_another_release(machine, repo):
    changing(repo, "main.h")
    repo.commit("slow.c")
    repo.git("tag", "-f", "bad")
    answer = machine.finish(bisection(build={"command": None}, revert=False))["bisect"]
    assert len({release for release, _ in machine.history[:-1]}) == len(answer["points"]) > 2


def test_another_build_of_the_same_release_is_not_measured(machine, repo):
    changing(repo, "main.c")
    machine.write(
        "proc/sys/kernel/version", "#1 SMP\n"
    )  # as if the loader always took the first of a release
    machine.start(bisection(MODULE_SCORE, {"command": None, "layouts": False}, revert=False))
    report = machine.run_to_end(status=None)
    good, bad, *between = report["configs"]
    assert (good["status"], bad["status"]) == ("measured", "measured") and between
    assert all(point["boots"] == 0 and "booted instead" in point["problem"] for point in between)


def test_a_commit_that_changes_no_built_file_costs_no_boot(machine, repo):
    repo.commit("drivers/main.c")
    repo.git("tag", "-f", "good")
    for name in ("Documentation/a.rst", "drivers/main.c", "MAINTAINERS"):
        repo.commit(name)
    culprit = repo.commit("slow.c")
    for name in ("drivers/main.c", "README"):
        repo.commit(name)
    repo.git("tag", "bad")
    answer = machine.finish(bisection(build={"command": None}, revert=False))["bisect"]

    assert (answer["outcome"], answer["culprits"]) == ("found", [culprit])
    between = answer["points"][1:-1]
    assert {(point["status"], point["boots"]) for point in between} == {("duplicate", 0)}
    assert len({release for release, _ in machine.history[:-1]}) == 2


@pytest.mark.parametrize("changed, status", [
    ("drivers/other.c", "skipped"), ("main.h", "measured"), ("sub/Makefile", "measured"),
])
def test_two_rows_that_are_one_kernel_are_not_compared(machine, repo, changed, status):
    repo.commit(changed)
    first, second = machine.finish(matrix("good", "HEAD"))["configs"]
    assert (first["status"], second["status"]) == ("measured", status)
    assert status == "measured" or "the same kernel as 'good'" in second["problem"]


def test_one_kernel_that_is_asked_for_twice_is_a_control(machine, repo):
    report = machine.finish(matrix("good", "good"))
    assert [config["status"] for config in report["configs"]] == ["measured"] * 2


def test_a_compile_error_costs_neither_a_reboot_nor_the_objects(machine, repo):
    repo.commit("broken.c")
    for _ in range(4):
        repo.commit("main.c")
    repo.commit("main.c", remove="broken.c")
    culprit = repo.around("slow.c", 0, 0)
    answer = machine.finish(bisection(build={"command": None}))["bisect"]

    assert answer["culprits"] == [culprit]
    assert "unbuildable" in {point["status"] for point in answer["points"]}
    assert machine.history.count(machine.home) == 1
    assert len(compilations(machine.root)) == len(answer["points"])


def test_a_trial_kernel_that_breaks_the_compiler_blames_no_commit(machine, repo):
    culprit = repo.around("slow", 3, 3)
    crash = """if grep -q slow "$ROOT/proc/sys/kernel/osrelease"; then
    echo "a.c:1:1: internal compiler error: Segmentation fault" >&2; exit 2; fi"""
    answer = machine.finish(bisection(build={"command": crash + BUILD}))["bisect"]
    assert answer["culprits"] == [culprit] and {point["status"] for point in answer["points"]} == {"measured"}


@pytest.mark.parametrize("status", [255, 126, 127])
def test_a_command_that_could_not_run_is_not_the_commits_fault(machine, repo, status):
    command = f'[ -e "$BOOTSIFT_PLAN_DIR/mended" ] || exit {status}{BUILD}'
    machine.start(matrix("good", command=command, patience="0s"))
    report = machine.report()
    assert (report["state"], report["configs"][0]["status"]) == ("paused", "pending")
    (machine.work / "mended").touch()
    machine.run("continue")
    assert machine.run_to_end()["configs"][0]["status"] == "measured"
    assert "clean=1" not in machine.lines("builds")[0]


def test_a_gzipped_image_is_unpacked_so_that_any_loader_can_boot_it(machine, repo):
    (machine.work / "Image.gz").write_bytes(gzip.compress(b"kernel 7.0"))
    command = 'cd "$BOOTSIFT_OUT"; echo 7.0 > release; cp "$BOOTSIFT_PLAN_DIR/Image.gz" vmlinuz'
    machine.finish(matrix("good", command=command))
    (image,) = machine.root.glob("var/lib/bootsift/kernels/*/vmlinuz")
    assert image.read_bytes() == b"kernel 7.0"
