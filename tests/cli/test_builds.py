import pytest
from history import BUILD, SCORE, Repository, bisection
from machine import HOLD, toml_keys

ROWS = '[[config]]\nref = "good"\n[[config]]\nref = "good"\npatches = ["slow.patch"]\n'
WITH_MODULES = BUILD + 'mkdir "$BOOTSIFT_OUT/modules"; echo code > "$BOOTSIFT_OUT/modules/a.ko"'


@pytest.fixture
def repo(machine):
    (machine.work / "slow.patch").write_text("--- /dev/null\n+++ b/slow\n@@ -0,0 +1 @@\n+x\n")
    return Repository(machine)


def matrix(**build):
    return f"{ROWS}[build]\n{toml_keys({'repo': 'linux', 'command': BUILD} | build)}{SCORE}"


def test_a_patch_is_measured_against_its_base_and_a_later_run_runs_the_command_again(machine, repo):
    machine.write("lib/modules/6.12.0/owners.ko", "")
    post = 'test -e "$ROOT/lib/modules/$BOOTSIFT_RELEASE/a.ko" -a -e "$BOOTSIFT_KERNEL"'
    body = matrix(command=WITH_MODULES, post=post)
    report = machine.finish(body, boots=3)
    (comparison,) = report["comparisons"]
    assert (comparison["config"], comparison["verdict"]) == ("good + slow.patch", "worse")
    assert len({config["build"] for config in report["configs"]} - {None, ""}) == 2
    assert len(machine.lines("builds")) == 2
    machine.finish(body)
    assert len(machine.lines("builds")) == 4 and len(list(machine.root.glob("lib/modules/*/a.ko"))) == 4

    machine.run("clean")
    assert [path.name for path in machine.root.glob("lib/modules/*")] == ["6.12.0"]
    assert not list(machine.root.glob("var/lib/bootsift/kernels/*")) and machine.report("1")["comparisons"]
    machine.run("clean", "--keep-runs", "1")
    machine.run("report", "1", status=2)
    assert machine.report()["run"] == 2


def test_anothers_module_directory_is_never_written(machine, repo):
    machine.write("lib/modules/6.1.0/owners.ko", "")
    plan = machine.plan(matrix(command=WITH_MODULES + '; echo 6.1.0 > "$BOOTSIFT_OUT/release"'))
    assert "belongs to another kernel" in machine.run("start", plan, "--yes", status=1).stderr
    assert [path.name for path in machine.root.glob("lib/modules/6.1.0/*")] == ["owners.ko"]


def test_status_follows_a_build_and_a_cut_build_is_made_again_from_scratch(machine, repo):
    command = f'echo "  CC mm/slab.o"; (cd "$BOOTSIFT_PLAN_DIR"; sleep 0.2; {HOLD}){BUILD}'
    with machine.held("start", machine.plan(matrix(command=command)), "--yes"):
        activity = machine.status()["activity"]
        assert "building good" in activity and "CC mm/slab.o" in activity
        assert "a run is going" in machine.run("clean", status=1).stderr
    machine.step()
    assert any("clean=1" in line for line in machine.lines("builds"))
    assert {config["status"] for config in machine.run_to_end()["configs"]} == {"measured"}


def test_secure_boot_is_refused_before_any_build(machine, repo):
    repo.around("slow", 1, 0)
    machine.write("sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c", b"\6\0\0\0\1")
    machine.write("boot/config-6.12.0", "CONFIG_A=y\n")
    refusal = machine.run("check", machine.plan(bisection(build={"command": None})), status=1).stderr
    assert "Secure Boot" in refusal and "[build] post" in refusal
