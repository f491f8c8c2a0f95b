"""What the owner tells a bisection: in the plan, with `mark`, and by judging each kernel."""

import pytest
from history import Repository, bisection


@pytest.fixture
def repo(machine):
    return Repository(machine)


def built(machine):
    return [line.split()[0] for line in machine.lines("builds")]


def steered(**keys):
    return bisection(revert=False, **keys)


def test_skip_and_further_good_revisions_are_never_built(machine, repo):
    old, skipped = repo.pad(6), repo.pad(4)
    culprit = repo.around("slow", 1, 1)
    answer = machine.finish(steered(good=["good", old[-1]], skip=[f"{old[-1]}..{skipped[-1]}"]))["bisect"]
    assert answer["culprits"] == [culprit] and not set(built(machine)) & {*old, *skipped}


@pytest.mark.parametrize("by_path", [True, False])
def test_a_right_suspect_saves_builds(machine, repo, by_path):
    culprit = repo.around("slow", 22, 9)
    answer = machine.finish(steered(suspects=["slow" if by_path else culprit[:10]]))["bisect"]
    assert answer["culprits"] == [culprit] and answer["builds"] <= 5


def test_a_git_bisect_log_is_carried_on(machine, repo):
    early = repo.pad(8)
    culprit = repo.commit("slow")
    late = repo.pad(8)
    repo.git("bisect", "start", "HEAD", "good")
    repo.git("bisect", "good", early[-2])
    repo.git("bisect", "bad", late[0])
    (machine.work / "log").write_text(repo.git("bisect", "log").replace("\n", "\r\n"))
    answer = machine.finish(steered(good=None, bad=None, log="log"))["bisect"]
    assert answer["culprits"] == [culprit] and not set(built(machine)) & {*early[:-2], *late[1:-1]}

    (machine.work / "log").write_text("git bisect start\nrm -rf /\n")
    assert "log:2: this is no line" in machine.run("check", machine.plan(steered(log="log")), status=2).stderr


def test_a_mark_in_mid_run_narrows_the_search(machine, repo):
    early = repo.pad(12)
    culprit = repo.around("slow", 1, 1)
    machine.start(steered())
    machine.step()
    machine.run("mark", "good", early[-1][:9])
    assert "leaves no suspect" in machine.run("mark", "bad", early[3], status=2).stderr
    assert machine.run_to_end()["bisect"]["culprits"] == [culprit] and not set(built(machine)) & set(early)


def test_a_mark_against_the_measurements_is_questioned_and_can_be_undone(machine, repo):
    culprit = repo.around("slow", 1, 2)
    answer = machine.finish(steered())["bisect"]
    said = " ".join(machine.run("mark", "good", culprit).stderr.split())
    assert "contradicts the measurements" in said and "mark undo" in said
    marked = machine.report()["bisect"]
    assert marked["culprits"] != [culprit] and any("contradicts" in note for note in marked["notes"])

    machine.run("mark", "undo")
    assert machine.report()["bisect"] == answer
    assert "no mark to take back" in machine.run("mark", "undo", status=2).stderr


def judge(machine, is_bad):
    """Marks each kernel that is booted, and gives what was asked."""
    asked = []
    while machine.reboot_requests():
        machine.step()
        if "waiting for you to judge" in machine.status()["activity"]:
            assert not machine.reboot_requests()
            asked.append(machine.booted)
            machine.run("mark", "bad" if is_bad(*machine.booted) else "good")
    return asked


def test_a_person_is_asked_once_about_each_kernel_and_no_more_often_than_by_git(machine, repo):
    culprit = repo.around("slow", 10, 5)
    machine.start(bisection("", benchmark=None, judge="hand"))
    asked = judge(machine, lambda release, line: "slow" in release)

    answer = machine.report()["bisect"]
    assert (answer["outcome"], answer["culprits"], answer["confidence"]) == ("found", [culprit], None)
    assert len(set(asked)) == len(asked) == answer["builds"] <= 4 and machine.at_home()


def test_a_reboot_while_waiting_asks_again_and_blames_nothing(machine, repo):
    repo.around("slow", 2, 1)
    machine.write("etc/motd.d/.keep", "")
    machine.start(bisection("", benchmark=None, judge="hand"))
    machine.step()
    first, question = machine.booted[0], machine.status()["activity"]
    notices = [file.read_text() for file in machine.root.glob("**/motd.d/*")]
    assert any(question in notice for notice in notices)
    for _ in range(5):
        machine.step()
        machine.step()
        assert (machine.booted[0], machine.status()["activity"]) == (first, question)
    assert machine.status()["failures"] == []


def test_flags_can_be_judged_by_hand(machine):
    machine.start('[bisect]\nover = "flags"\ngood = ""\nbad = "nosmt nokaslr pti=on"\njudge = "hand"\n')
    asked = judge(machine, lambda release, line: "nokaslr" in line)
    flags = [line.split(" bootsift.trial")[0] for _, line in asked]
    assert machine.report()["bisect"]["culprits"] == ["nokaslr"] and len(set(flags)) == len(flags)
