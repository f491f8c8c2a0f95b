import os

import pytest
from faults import OWN_MOUNTS, can_mount, wrapped
from history import Repository, bisection, panics
from machine import benchmark, snapshot


@pytest.fixture
def repo(machine):
    return Repository(machine)


def found(report):
    assert (report["state"], report["bisect"]["outcome"]) == ("done", "found"), report["bisect"]
    return report["bisect"]["culprits"]


def statuses(report):
    return {point["label"]: point["status"] for point in report["bisect"]["points"]}


def test_a_culprit_on_a_merged_branch_is_named_and_git_replays_the_log(grub_machine):
    machine, repo = grub_machine, Repository(grub_machine)
    repo.pad(3)
    repo.git("checkout", "-q", "-b", "side")
    repo.pad(2)
    culprit = repo.commit("slow")
    repo.pad(2)
    repo.git("checkout", "-q", "main")
    repo.pad(4)
    repo.git("merge", "-q", "--no-edit", "side")
    repo.pad(2)
    repo.git("tag", "bad")
    before = snapshot(repo.path), snapshot(machine.root / "boot")

    report = machine.finish(bisection())

    assert found(report) == [culprit] and report["bisect"]["confidence"] >= 0.99
    low, high = report["bisect"]["step_interval_percent"]
    assert -21 < low <= report["bisect"]["step_percent"] <= high < -19
    built = [line.split()[0] for line in machine.lines("builds")]
    assert len(built) == len(set(built)) == report["bisect"]["builds"] <= 8
    assert machine.at_home() and before == (snapshot(repo.path), snapshot(machine.root / "boot"))
    text = machine.run("report").stdout
    assert text.startswith(f'Found: {culprit[:12]} ("change 7")') and "Test <test@example.org>" in text
    assert f"\n#regzbot introduced: {culprit}\n" in text
    assert max(map(len, text.splitlines())) <= 80
    log = machine.root / "var/lib/bootsift/runs/1/bisect.log"
    assert text.endswith(log.read_text())
    assert f"{culprit} is the first bad commit" in repo.git("bisect", "replay", log).replace("'bad'", "bad")


def test_commits_that_do_not_build_or_boot_are_stepped_round(machine, repo):
    repo.pad(2)
    broken = [repo.commit("broken"), *repo.pad(4)]
    repo.commit(remove="broken")
    culprit = repo.commit("slow")
    dead = [repo.commit("panics"), *repo.pad(2)]
    repo.commit(remove="panics")
    repo.git("tag", "bad")
    machine.start(bisection())
    report = machine.run_to_end(panics)

    assert found(report) == [culprit]
    assert {statuses(report).get(commit) for commit in broken} - {None} == {"unbuildable"}
    assert {statuses(report).get(commit) for commit in dead} - {None} == {"failed-to-boot"}
    # A plain compile error is believed at once.
    tries = [line.split()[:2] for line in machine.lines("builds") if line.split()[0] in broken]
    assert len(dict(tries)) == len(tries) and {clean for _, clean in tries} == {"clean="}
    assert any("expected ';'" in warning for warning in report["warnings"])


def test_unbuildable_commits_round_the_culprit_give_a_range(machine, repo):
    repo.pad(2)
    hidden = [repo.commit("broken"), repo.commit("slow"), repo.commit(remove="broken")]
    repo.pad(2)
    repo.git("tag", "bad")
    bisect = machine.finish(bisection())["bisect"]
    assert (bisect["outcome"], sorted(bisect["culprits"])) == ("range", sorted(hidden))


def test_equal_ends_are_no_regression(machine, repo):
    repo.around("harmless")
    report = machine.finish(bisection())
    assert (report["bisect"]["outcome"], report["bisect"]["culprits"]) == ("no-regression", [])
    assert report["bisect"]["builds"] == 2 and report["boots"] <= 17


def test_two_steps_are_both_named_and_reverted_together(machine, repo):
    repo.pad(2)
    first = repo.commit("slow")
    second = repo.around("worse", before=6, after=2)
    report = machine.finish(bisection())
    assert sorted(found(report)) == sorted([first, second])
    assert (report["bisect"]["rest"], report["bisect"]["revert"]) == ([], "fixes")
    assert machine.run("report").stdout.startswith("Found: each of")


def test_an_improvement(machine, repo):
    repo.commit("slow")
    repo.git("tag", "-f", "good")
    repo.pad(2)
    cure = repo.commit(remove="slow")
    repo.around("harmless", 1, 1)
    report = machine.finish(bisection(direction="better"))
    assert found(report) == [cure] and report["bisect"]["step_percent"] > 20
    assert "regzbot" not in machine.run("report").stdout


def test_a_kernel_that_does_not_boot(machine, repo):
    culprit = repo.around("panics")
    machine.start(bisection("", benchmark=None))
    assert found(machine.run_to_end(panics)) == [culprit]


IS_SLOW = 'grep -q slow "$ROOT/proc/sys/kernel/osrelease"'


@pytest.mark.parametrize("test", [f"! {IS_SLOW}", f"! {IS_SLOW} || [ $((BOOTSIFT_BOOT * 7 % 11)) -lt 4 ]"])
def test_a_test_that_fails_always_or_now_and_then(machine, repo, test):
    culprit = repo.around("slow", 3, 3)
    assert found(machine.finish(bisection("", benchmark=None, test=test))) == [culprit]


def test_status_125_skips_and_128_stops_the_search(machine, repo):
    repo.around("slow")
    machine.start(bisection("", benchmark=None, test="exit 125"))
    report = machine.run_to_failure()
    assert report["bisect"]["outcome"] == "inconclusive" and "ends" in report["bisect"]["notes"][0]
    machine.start(bisection("", benchmark=None, test="exit 200"))
    machine.step()
    machine.step(status=1)
    assert machine.at_home() and "status 200" in machine.report()["reason"]


def test_a_hang_is_bad_unless_the_plan_says_skip(machine, repo):
    culprit = repo.around("slow", 1, 1)
    command = f"if {IS_SLOW}; then sleep 60; fi; echo score $((1000 + BOOTSIFT_BOOT % 3))"
    hangs = benchmark(command, timeout="1s")
    assert found(machine.finish(bisection(hangs))) == [culprit]
    assert machine.finish(bisection(hangs, on_timeout="skip"))["bisect"]["outcome"] == "inconclusive"


@pytest.mark.parametrize("base_is_bad", [False, True])
def test_a_good_commit_that_is_no_ancestor(machine, repo, base_is_bad):
    base = repo.commit("slow" if base_is_bad else None)
    repo.git("checkout", "-q", "-b", "stable")
    repo.commit(remove="slow" if base_is_bad else None)
    repo.git("tag", "-f", "good")
    repo.git("checkout", "-q", "main")
    culprit = repo.around("harmless" if base_is_bad else "slow", 0, 3)
    bisect = machine.finish(bisection())["bisect"]
    if base_is_bad:
        assert bisect["culprits"] == [] and f"merge base {base} is already bad" in bisect["notes"][0]
    else:
        assert bisect["culprits"] == [culprit]


def test_paths_narrow_the_search_and_patches_reach_every_build(machine, repo):
    repo.commit("broken", text="x\n")
    repo.git("tag", "-f", "good")
    touching = [repo.commit("mm/a"), *[repo.pad(3) and repo.commit(name) for name in ("slow", "mm/b")]]
    repo.around("harmless")
    (machine.work / "fix.patch").write_text("--- a/broken\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n")
    machine.start(bisection(paths=["mm/", "slow"], build={"patches": ["fix.patch"]}))
    (machine.work / "fix.patch").unlink()
    report = machine.run_to_end()
    assert found(report) == [touching[1]]
    assert set(statuses(report)) <= {*touching, repo.git("rev-parse", "good"), repo.git("rev-parse", "bad")}


def test_the_cap_is_inconclusive_and_continue_finishes_even_after_clean(machine, repo):
    culprit = repo.around("slow", 9, 9)
    report = machine.finish(bisection(revert=False), max_reboots=9)
    assert (report["state"], report["bisect"]["outcome"], report["boots"]) == ("done", "inconclusive", 9)
    assert report["bisect"]["suspects"] and machine.at_home()
    machine.run("clean")
    while report["bisect"]["outcome"] == "inconclusive" and report["boots"] < 60:
        machine.run("continue")
        report = machine.run_to_end()
    assert found(report) == [culprit]
    assert "nothing left" in machine.run("continue", status=1).stderr


def test_a_deadline_cuts_a_build_short_without_blaming_it(machine, repo):
    repo.around("slow")
    plan = machine.plan(bisection(build={"command": "sleep 60"}), deadline="2s")
    machine.run("start", plan, "--yes", status=1)
    report = machine.report()
    assert (report["state"], report["bisect"]["outcome"]) == ("failed", "inconclusive")
    assert "deadline" in report["reason"] and "unbuildable" not in statuses(report).values()


@can_mount
@pytest.mark.parametrize("limit, command", [
    ("size=1m", 'cat /dev/zero > "$TMPDIR/out"'),
    ("size=1m", 'cat /dev/zero > "$TMPDIR/out"; sleep 1; rm "$TMPDIR/out"; false'),
    ("nr_inodes=8", 'cd "$TMPDIR" && touch $(seq 20)'),
], ids=["blocks", "output removed", "inodes"])
def test_a_full_disk_gives_no_verdict(machine, repo, limit, command):
    repo.around("slow")
    disk = machine.work / "small"
    disk.mkdir()
    mount = f'mount -t tmpfs -o {limit} none "$0" && exec "$@"'
    with_disk = wrapped(machine, *OWN_MOUNTS, "sh", "-c", mount, disk)
    plan = machine.plan(bisection(build={"command": command}), env={"TMPDIR": str(disk)})
    assert "disk filled up" in machine.run("start", plan, "--yes", status=1, **with_disk).stderr
    assert "unbuildable" not in statuses(machine.report()).values() and machine.at_home()


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to give the repository away")
def test_the_repository_may_be_an_ordinary_users(machine, repo):
    repo.around("slow")
    repo.git("config", "core.repositoryformatversion", "1")
    repo.git("config", "extensions.worktreeConfig", "true")
    for path in [repo.path, *repo.path.rglob("*")]:
        os.chown(path, 65534, 65534)
    machine.start(bisection())
    assert machine.armed()


@pytest.mark.parametrize("keys, complaint", [
    ({"good": "v9"}, "no revision 'v9'"),
    ({"good": "bad", "bad": "good"}, 'direction = "better"'),
    ({"paths": ["nowhere"]}, "neither end has 'nowhere'"),
    ({"benchmark": "work.speed"}, "It has: score"),
    ({"test": "true"}, "Remove one"),
    ({"confidence": 99}, "from 0.5"),
])
def test_bad_bisections_are_refused(machine, repo, keys, complaint):
    repo.around("slow", 1, 0)
    assert complaint in machine.run("check", machine.plan(bisection(**keys)), status=2).stderr
