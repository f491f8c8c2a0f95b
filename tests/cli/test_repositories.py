"""Checkouts, working trees and kinds of clone, with git as the judge."""

import re

import pytest
from checkouts import checkouts, files_in, rows, said, shell
from history import Repository, bisection
from machine import snapshot

FILES = """
mkdir -p mm/deep; for name in edited hidden gone mode linked same; do seq 20 > mm/$name.c; done
echo x > mm/deep/file; ln -s mm/same.c link; echo '*.o' > .gitignore; printf '\\0\\1' > blob
git add .; git commit -qm files
"""
LITTER = """
echo more >> mm/edited.c; rm mm/gone.c; chmod +x mm/mode.c; echo object > mm/left.o
cp -p mm/hidden.c t; tr 1 2 < t > mm/hidden.c; touch -r t mm/hidden.c
ln -sf same.c mm/linked.c; rm link; mkdir link; touch link/inner
rm -r mm/deep; ln -s "$BOOTSIFT_PLAN_DIR/series" mm/deep
git init -q nested; git init -q mm; git config core.autocrlf true; touch .git/index.lock
"""


@pytest.fixture
def repo(machine):
    repo = Repository(machine)
    shell(repo.path, FILES)
    return repo


def culprits(machine, **keys):
    machine.start(bisection(**keys))
    return machine.run_to_end()["bisect"]["culprits"]


def advised(machine, body):
    """The git command that `check` gives when it refuses."""
    return re.findall("`(git .*?)`", said(machine, body, status=2))[0]


def replayed(machine, directory):
    log = machine.root / "var/lib/bootsift/runs/1/bisect.log"
    return shell(directory, f"git bisect replay {log}").decode()


@pytest.mark.parametrize("damage", ["", "echo junk > .git/index; : > .git/HEAD", "rm -rf .git"])
def test_a_checkout_is_exact_whatever_the_last_build_left(machine, repo, damage):
    (machine.work / "series").mkdir()
    (machine.work / "series/add.patch").write_text("--- /dev/null\n+++ b/added\n@@ -0,0 +1 @@\n+x\n")
    machine.finish(rows({"ref": "HEAD", "patches": ["series"]}, {"ref": "HEAD"}, after=LITTER + damage))
    clean = files_in(repo.path)
    assert checkouts(machine) == [clean | {"added": (b"x\n", False)}, clean]
    assert len({copy.stat().st_mtime_ns for copy in machine.work.glob("checkout-*/mm/same.c")}) == 1
    assert list(files_in(machine.work / "series")) == ["add.patch"]


def test_the_users_git_settings_do_not_reach_a_checkout(machine, repo):
    repo.commit("id.c", text="$Id$\n")
    repo.commit(".gitattributes", text="*.c text eol=crlf ident filter=upper\n")
    committed = files_in(repo.path)
    shell(repo.path, """
        git replace $(git rev-parse HEAD:id.c) $(git rev-parse HEAD:mm/same.c); git sparse-checkout set other
        git config core.autocrlf true; git config filter.upper.smudge 'tr a-z A-Z'
    """)
    machine.start(rows({"ref": "HEAD"}, after='test -z "$(git status --porcelain)"'))
    assert checkouts(machine) == [committed]


def test_worktree_is_the_working_tree_as_it_was_at_start(machine, repo):
    shell(repo.path, """
        echo staged >> mm/edited.c; git add mm; echo unstaged >> mm/edited.c; rm mm/gone.c; chmod +x mm/mode.c
        git mv mm/hidden.c mm/moved.c; git rm -q --cached mm/same.c; ln -sf same.c mm/linked.c
        ln -sf blob link
        printf '\\0\\2' > blob; printf '\\0' > 'new blob'; touch empty; printf 'a\\r\\nb' > 'né w*.c'
        rm -r mm/deep; echo file > mm/deep; mkdir -p new/deep; echo x > new/deep/file; ln -s nowhere new/link
        echo x > forced.o; git add -f forced.o; echo x > brief; git add brief; rm brief
        git config diff.noprefix true
    """)
    wanted = files_in(repo.path)
    (repo.path / "new/ignored.o").write_text("x")
    before = snapshot(repo.path)
    first = machine.start(rows({"ref": "good"}))
    machine.start(rows({"ref": "worktree"}))
    assert snapshot(repo.path) == before and len(checkouts(machine)) == 1, first
    shell(repo.path, "git add -A; git commit -qm later; echo later > mm/edited.c")
    machine.run_to_end()
    assert checkouts(machine)[-1] == wanted


def test_worktree_of_a_sparse_checkout_is_whole(machine, repo):
    (repo.path / "file-1").write_text("edited\n")
    wanted = files_in(repo.path)
    repo.git("sparse-checkout", "set", "other")
    machine.start(rows({"ref": "worktree"}))
    assert checkouts(machine) == [wanted]


def test_too_much_uncommitted_is_refused(machine, repo):
    shell(repo.path, "truncate -s 40M perf.data")
    assert "The largest is perf.data" in said(machine, rows({"ref": "worktree"}), status=2)


def test_only_tracked_changes_are_said_to_be_left_out(machine, repo):
    shell(repo.path, "touch plan.toml fix.patch report.html; git branch other")
    assert "uncommitted" not in said(machine, rows({"ref": "HEAD"}))
    shell(repo.path, "echo more >> mm/edited.c")
    for ref, is_said in {"HEAD": True, "main": True, "other": False, "worktree": False}.items():
        assert ("uncommitted changes, which" in said(machine, rows({"ref": ref}))) == is_said


def merged_history(repo):
    """A branch from before `good` that holds the culprit, merged among commits that change mm too."""
    repo.git("branch", "side")
    repo.git("tag", "old")
    repo.pad(2)
    repo.git("tag", "-f", "good")
    for number in range(6):
        repo.commit(f"mm/main-{number}")
    repo.git("checkout", "-q", "side")
    first = repo.commit("mm/side")
    culprit = repo.commit("slow")
    repo.commit("mm/side")
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "--no-edit", "side")
    repo.pad(2)
    repo.git("tag", "bad")
    return first, culprit


def clone(machine, options):
    shell(machine.work, f"git -C linux config uploadpack.allowFilter true\n"
                        f"git clone -q {options} file://$PWD/linux clone")
    return machine.work / "clone"


@pytest.mark.parametrize("options", ["--depth 12", "--shallow-exclude old", "--shallow-since 2020-01-01"])
def test_a_shallow_clone_that_holds_the_range_is_searched(machine, repo, options):
    shell(repo.path, "GIT_COMMITTER_DATE=2010-01-01T00:00 git commit -q --amend --no-edit; git tag old")
    repo.pad(3)
    repo.git("tag", "-f", "good")
    culprit = repo.around("slow")
    assert (clone(machine, options) / ".git/shallow").exists()
    assert culprits(machine, repo="clone") == [culprit]


def test_a_shallow_clone_with_a_branch_from_before_good(machine, repo):
    _, culprit = merged_history(repo)
    clone(machine, "--shallow-exclude old")
    assert culprits(machine, repo="clone") == [culprit]


def test_the_commit_at_a_cut_is_not_blamed_for_what_lies_behind_it(machine, repo):
    repo.git("checkout", "-q", "-b", "side")
    repo.commit("slow")
    side = repo.pad(6)
    repo.git("checkout", "-q", "main")
    repo.commit()
    repo.git("tag", "-f", "good")
    repo.git("merge", "-q", "--no-edit", "side")
    repo.git("tag", "bad")
    clone(machine, "--depth 4")
    assert sorted(culprits(machine, repo="clone")) == sorted(side[2:4])
    assert "that the shallow clone lacks" in " ".join(machine.run("report").stdout.split())


@pytest.mark.parametrize("options, then", [
    ("--depth 2", ":"),
    ("--depth 2", "git fetch -q --depth 1 origin tag good"),
    ("--filter blob:none", ":"),
    ("--filter tree:0", ":"),
])
def test_a_clone_that_lacks_the_range_is_refused_with_a_command_that_mends_it(machine, repo, options, then):
    culprit = repo.around("slow", 2, 2)
    directory = clone(machine, options)
    shell(directory, then)
    shell(directory, advised(machine, bisection(repo="clone")))
    assert culprits(machine, repo="clone") == [culprit]


@pytest.mark.parametrize("script", [
    "git clone -qs linux middle; git clone -qs middle clone\n"
    "echo ../../../linux/.git/objects > middle/.git/objects/info/alternates\n"
    "echo ../../../middle/.git/objects > clone/.git/objects/info/alternates",
    "git -C linux worktree add -q ../clone; echo 'gitdir: ../linux/.git/worktrees/clone' > clone/.git\n"
    "echo ../../../../clone/.git > linux/.git/worktrees/clone/gitdir\n"
    "git -C linux config core.repositoryFormatVersion 1\n"
    "git -C linux config extensions.relativeWorktrees true",
    "git clone -q --bare linux clone",
    "git clone -q linux clone; git -C clone update-index --split-index",
], ids=["relative-alternates", "relative-worktree", "bare", "split-index"])
def test_other_layouts_are_built(machine, repo, script):
    shell(machine.work, script)
    (machine.work / "add.patch").write_text("--- /dev/null\n+++ b/added\n@@ -0,0 +1 @@\n+x\n")
    machine.start(rows({"ref": "HEAD", "patches": ["add.patch"]}, repo="clone"))
    assert checkouts(machine) == [files_in(repo.path) | {"added": (b"x\n", False)}]


def test_sha256_is_refused_with_a_command_that_mends_it(machine):
    shell(machine.work, "git init -q --object-format=sha256 -b main linux; cd linux\n" + FILES)
    shell(machine.work / "linux", advised(machine, rows({"ref": "main"})))
    machine.start(rows({"ref": "main"}, repo="copy"))
    assert checkouts(machine) == [files_in(machine.work / "linux")]


def test_reftable_is_refused(machine, repo):
    shell(repo.path, "git config core.repositoryFormatVersion 1; git config extensions.refStorage reftable")
    assert "git refs migrate --ref-format=files" in said(machine, rows({"ref": "HEAD"}), status=2)


def test_the_built_in_build_needs_a_kernel_tree(machine, repo):
    machine.write("boot/config-6.12.0", "CONFIG_A=y\n")
    repo.commit("Makefile", text="all:\n")
    assert "is no kernel tree" in said(machine, rows({"ref": "HEAD"}, command=None), status=1)
    repo.commit("Makefile", text="%config: FORCE\n")
    assert "is no kernel tree" not in said(machine, rows({"ref": "HEAD"}, command=None), status=None)


@pytest.mark.parametrize("paths", [None, ["mm/", "slow"]])
@pytest.mark.parametrize("good", ["good", "aside"])
def test_git_replays_a_log_whose_good_commits_are_no_ancestors_of_the_culprit(machine, repo, paths, good):
    _, culprit = merged_history(repo)
    shell(repo.path, "git checkout -qb aside good; echo x > mm/aside; git add .; git commit -qm aside")
    assert culprits(machine, paths=paths, good=good) == [culprit]
    assert f"{culprit} is the first bad commit" in replayed(machine, repo.path).replace("'bad'", "bad")
