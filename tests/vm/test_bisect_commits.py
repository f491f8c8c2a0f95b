"""Finds the commit that slows a system call, past commits that do not compile and commits that panic.

The guest's repository is thin: it holds only the files that the history touches. The host lays what
bootsift checked out over the rest of Debian's source, and compiles that.
"""

from collections import Counter

import bisection
import pytest
from vm import guest, history, linux
from vm.build_server import BUILD_TABLE

pytestmark = pytest.mark.slow

PLAN = f"""
name = "commits"

[bisect]
over = "commits"
repo = "linux"
good = "good"
bad = "bad"
benchmark = "syscall"
revert = false
{BUILD_TABLE}kconfig = "small.config"
{bisection.QUICK_SYSCALL}"""


def test_finds_the_slow_commit_past_broken_ones(image, tmp_path):
    made = history.create(tmp_path / "linux")
    files = guest.plan_runner(PLAN)
    files.copy(f"{guest.PLAN_DIRECTORY}/linux", made.repository)
    with linux.workshop() as workshop:
        kconfig = workshop.bootable_kconfig()
        workshop.warm_up(kconfig)
        files.write(f"{guest.PLAN_DIRECTORY}/small.config", kconfig)
        finished = bisection.run(image, files, workshop)

    culprit = made.commits[history.CULPRIT]
    bisection.assert_found(finished, culprit)
    assert history.SUBJECTS[history.CULPRIT] in finished.text
    assert f"#regzbot introduced: {culprit[:12]}" in finished.text

    # The search met both kinds of broken commit, and called each commit what it is.
    points = {point["label"]: point for point in finished.report["bisect"]["points"]}
    statuses = {made.commits.index(commit): point["status"] for commit, point in points.items()}
    assert statuses == {number: planted_status(number) for number in statuses}
    assert set(statuses.values()) == {"measured", "unbuildable", "failed-to-boot"}
    assert {history.CULPRIT - 1, history.CULPRIT} < statuses.keys()

    # The compiler and the console agree. Nothing is built twice, not even after a plain compile error.
    def with_status(status):
        return [commit for commit, point in points.items() if point["status"] == status]

    failed = Counter(build.commit for build in finished.builds if not build.release)
    assert failed == dict.fromkeys(with_status("unbuildable"), 1)
    built = {build.release: build.commit for build in finished.builds if build.release}
    assert len(built) + failed.total() == len(finished.builds)
    assert sorted(built.values()) == sorted(with_status("measured") + with_status("failed-to-boot"))
    panics = [line for line in finished.console if f"not syncing: {history.PANIC_MESSAGE}" in line]
    assert len(panics) == 2 * len(with_status("failed-to-boot"))
    booted = Counter(built[trial.release] for trial in finished.trials)
    assert booted == {commit: points[commit]["boots"] for commit in with_status("measured")}

    # The user's repository was only read.
    copy = finished.disk.copy_out(f"{guest.PLAN_DIRECTORY}/linux", tmp_path / "after")
    assert contents(copy) == contents(made.repository)


def planted_status(number):
    if number in history.DO_NOT_COMPILE:
        return "unbuildable"
    return "failed-to-boot" if number in history.PANIC else "measured"


def contents(directory):
    return {path.relative_to(directory): path.read_bytes() for path in directory.rglob("*") if path.is_file()}
