"""A culprit is proved on fresh boots and fresh layouts, and then reverted."""

import pytest
from history import BUILD, SCORE, Repository, bisection
from machine import benchmark, toml_keys

# The image holds its seed, so that a benchmark can tell which layout was booted.
WITH_LAYOUT = BUILD + 'echo "$BOOTSIFT_LAYOUT" >> "$BOOTSIFT_OUT/vmlinuz"; test -x "$BOOTSIFT_LD"'
NOTE_IMAGE = {"arm": """printf '%s\\n' "$BOOTSIFT_RELEASE" "$BOOTSIFT_CMDLINE" > one-shot
                        cat "$BOOTSIFT_KERNEL" >> images"""}


@pytest.fixture
def repo(machine):
    return Repository(machine)


def boots_of(report):
    return {config["name"]: config["boots"] for config in report["configs"]}


def test_a_culprit_is_proved_and_its_revert_fixes_it(machine, repo):
    culprit = repo.around("slow", 2, 2)
    report = machine.finish(bisection())

    answer = report["bisect"]
    assert (answer["culprits"], answer["proved"], answer["revert"]) == ([culprit], True, "fixes")
    assert answer["confidence"] == pytest.approx(0.99)
    boots, parent = boots_of(report), repo.git("rev-parse", f"{culprit}^")
    assert boots[culprit[:12]] + boots[parent[:12]] >= 2 + 8
    assert boots[f"{repo.git('rev-parse', 'bad')[:12]} - {culprit[:12]}"] >= 2
    mail = " ".join(machine.run("report").stdout.split("For a regression report")[1].split())
    assert "Reverting it on the bad end fixes it." in mail and f"#regzbot introduced: {culprit}" in mail


def test_a_revert_that_conflicts_is_said_to_and_can_be_declined(machine, repo):
    culprit = repo.commit("slow")
    repo.around("slow", 0, 0)
    answer = machine.finish(bisection())["bisect"]
    assert (answer["culprits"], answer["revert"]) == ([culprit], "conflicts")
    assert machine.finish(bisection(revert=False))["bisect"]["revert"] is None


def test_when_the_revert_does_not_help_the_search_goes_on_without_the_culprit(machine, repo):
    repo.pad(1)
    first = repo.commit("slow")
    second = repo.around("worse", 0, 1)
    either = benchmark(
        'case $(cat "$ROOT/proc/sys/kernel/osrelease") in *-slow* | *-worse*) echo score 800;; '
        "*) echo score 1000;; esac"
    )
    answer = machine.finish(bisection(either))["bisect"]
    assert (answer["culprits"], answer["revert"]) == ([first, second], "fixes")


def test_a_commit_is_tested_against_its_parent_outside_the_range(machine, repo):
    fork = repo.git("rev-parse", "HEAD")
    repo.pad(1)
    repo.git("tag", "-f", "good")
    repo.git("checkout", "-q", "-b", "topic", fork)
    culprit = repo.commit("slow")
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "--no-edit", "topic")
    repo.git("tag", "bad")
    report = machine.finish(bisection(revert=False))
    assert report["bisect"]["culprits"] == [culprit] and boots_of(report)[fork[:12]] > 0


def test_every_measured_boot_of_a_bisection_has_a_layout_of_its_own(machine, repo):
    culprit = repo.around("slow", 1, 0)
    build = {"command": WITH_LAYOUT, "layouts": True, "post": 'echo signed >> "$BOOTSIFT_KERNEL"'}
    answer = machine.finish(bisection(build=build, revert=False), boot=NOTE_IMAGE)["bisect"]

    images, signatures = machine.lines("images")[::2], machine.lines("images")[1::2]
    assert answer["culprits"] == [culprit] and answer["builds"] == 3
    assert len(set(images)) == len(images) == len(machine.history) - 1 and set(signatures) == {"signed"}
    assert len(list(machine.root.glob("var/lib/bootsift/kernels/*/vmlinuz-*"))) <= 3


def test_a_matrix_of_built_kernels_has_layouts_and_a_row_can_revert(machine, repo):
    culprit = repo.around("slow", 0, 1)
    rows = f'[[config]]\nref = "bad"\n[[config]]\nref = "bad"\nrevert = ["{culprit[:8]}"]\n'
    build = toml_keys({"repo": "linux", "command": WITH_LAYOUT, "layouts": True})
    (comparison,) = machine.finish(f"{rows}[build]\n{build}{SCORE}", boots=3, boot=NOTE_IMAGE)["comparisons"]
    assert (comparison["config"], comparison["verdict"]) == (f"bad + revert {culprit[:8]}", "better")
    assert len(set(machine.lines("images"))) == 6


def test_the_report_says_why_a_point_was_bad(machine, repo):
    repo.around("slow", 0, 0)
    test = 'if grep -q slow "$ROOT/proc/sys/kernel/osrelease"; then echo "3 of 9 cases failed"; exit 1; fi'
    report = machine.finish(bisection("", benchmark=None, test=test, revert=False))
    assert report["bisect"]["points"][-1]["why_bad"] == "the test exited with status 1: 3 of 9 cases failed"
    assert "3 of 9 cases failed" in " ".join(machine.run("report").stdout.split())
