"""Patches in the forms that people have them, with git as the judge of what they make."""

import base64
import gzip
import quopri

import pytest
from checkouts import checkouts, files_in, rows, said, shell
from history import BUILD, SCORE, Repository, bisection
from machine import toml_keys

SERIES = """
seq 30 > a.c; printf 'one\\r\\ntwo\\r\\n' > dos.txt; git add .; git commit -qm base; git tag base
sed -i 's/^9$/x = "é";/' a.c; printf 'one\\r\\n2\\r\\n' > dos.txt; git commit -qam 'mm/slab: edit'
git mv a.c b.c; printf '\\0\\1\\2' > blob; chmod +x file-1; git add .; git commit -qm 'move'
sed -i 's/^x.*/y/' b.c; git commit -qam 'edit again'; git tag top
git format-patch -q --cover-letter --interdiff=base~1 -v2 -o ../series base
git format-patch --stdout base > ../series.mbox
"""
ADD_SLOW = b"--- /dev/null\n+++ b/slow\n@@ -0,0 +1 @@\n+x\n"


@pytest.fixture
def repo(machine):
    repo = Repository(machine)
    shell(repo.path, SERIES)
    return repo


def patched(machine, patches, ref="base"):
    machine.start(rows({"ref": ref, "patches": patches}))
    return checkouts(machine)[-1]


def mail(subject, body, encoding="8bit"):
    head = f"From: A <a@example.org>\nSubject: {subject}\nContent-Transfer-Encoding: {encoding}\n\n"
    return b"From mboxrd@z Thu Jan  1 00:00:00 1970\n" + head.encode() + body + b"\n"


@pytest.mark.parametrize("patches, script", [
    ("series.mbox", ":"),
    ("series", ":"),
    ("series/*.patch", ":"),
    ("all.diff", "git diff --binary base top > ../all.diff"),
    ("shown/*", "mkdir ../shown; for n in 0 1 2; do git show --binary top~$n > ../shown/$((11 - n)); done"),
    ("series", "cd ../series; ls *000[123]* | sed 's/$/ -p1 # why/' > series; echo junk > left-out.patch"),
])
def test_every_form_of_a_series_gives_the_tree_that_it_was_made_from(machine, repo, patches, script):
    shell(repo.path, script)
    assert patched(machine, [patches]) == files_in(repo.path)


def test_a_diff_of_two_directories(machine, repo):
    shell(machine.work, "mkdir a; cp linux/* a; cp -r a b; echo 31 >> b/b.c; echo new > b/new; rm b/file-1\n"
                        "diff -ruN a b > all.diff || :")
    assert patched(machine, ["all.diff"], "top") == files_in(machine.work / "b")


def test_encoded_mail_is_decoded_and_replies_are_passed_over(machine, repo):
    first, second, third = (shell(repo.path, f"git diff --binary top~{n + 1} top~{n}") for n in (2, 1, 0))
    (machine.work / "b4.mbx").write_bytes(
        mail("[PATCH v2 00/03] cover", b"Interdiff:\n" + ADD_SLOW)
        + mail("[PATCH v2 01/03] one", base64.encodebytes(b"Why.\n---\n" + first), "base64")
        + mail("Re: [PATCH v2 01/03] one", b"".join(b"> " + line for line in first.splitlines(True)))
        + mail("[PATCH v2 02/03] two", b">From here on.\n---\n" + second)
        + mail("Re: [PATCH v2 02/03] two", b"Or this?\n\n" + ADD_SLOW)
        + mail("[PATCH v2 03/03] three", quopri.encodestring(b"---\n" + third), "quoted-printable")
    )
    assert patched(machine, ["b4.mbx"]) == files_in(repo.path)


@pytest.mark.parametrize("command", ["git format-patch --stdout base", "git diff --binary base top"])
def test_a_file_saved_on_windows_gives_the_same_tree(machine, repo, command):
    (machine.work / "saved").write_bytes(b"\xef\xbb\xbf" + shell(repo.path, command).replace(b"\n", b"\r\n"))
    assert patched(machine, ["saved"]) == files_in(repo.path)


@pytest.mark.parametrize("content, cause", [
    (ADD_SLOW.decode().encode("utf-16"), "UTF-16"),
    (gzip.compress(ADD_SLOW, mtime=0), "gunzip"),
    (b"<html>Not found</html>", "neither a mail nor a unified diff"),
    (b"", "neither a mail nor a unified diff"),
    (ADD_SLOW + b"Binary files a/blob and b/blob differ\n", "git diff --binary"),
    (ADD_SLOW.replace(b"+1 @@", b"+1,5 @@"), "corrupt patch"),
], ids=["utf-16", "gzip", "html", "empty", "binary", "cut-short"])
def test_a_file_that_is_no_patch_is_refused_even_beside_good_ones(machine, repo, content, cause):
    (machine.work / "odd.patch").write_bytes(content)
    text = said(machine, rows({"ref": "base", "patches": ["series.mbox", "odd.patch"]}), status=2)
    assert "odd.patch" in text and cause in text


def test_check_names_the_patch_and_the_file_that_fails(machine, repo):
    shell(repo.path, "git checkout -q base; sed -i s/^7$/seven/ a.c; git commit -qam other")
    text = said(machine, rows({"ref": "HEAD", "patches": ["series.mbox"]}), status=1)
    assert "patch 1/3 mm/slab: edit (series.mbox) does not apply" in text and "a.c:6" in text


@pytest.mark.parametrize("ref, held", [("top", 3), ("top~1", 2), ("top~2", 1)])
def test_what_a_commit_holds_of_a_series_is_passed_over(machine, repo, ref, held):
    assert said(machine, rows({"ref": ref, "patches": ["series.mbox"]})).count("already holds") == held
    assert patched(machine, ["series.mbox"], ref) == files_in(repo.path)


@pytest.mark.parametrize("before, after", [
    ("1 2 3 4 5 6 - 1 2 3 4 5 6 -", "1 2 3 new 4 5 6 - 1 2 3 4 5 6 -"),
    ("1 2 3 new 4 5 6 - 1 2 3 4 5 6 -", "1 2 3 new 4 5 6 - 1 2 3 new 4 5 6 -"),
    ("0 1 2 3 4 5 6 7", "0 1 2 3 4 5 6 new 4 5 6 7"),
    ("0 nop nop nop end", "0 nop nop nop nop end"),
    ("0 1 2 3 4 5 6 old 4 5 6 7", "0 1 2 3 4 5 6 7"),
])
def test_a_patch_that_fits_both_ways_is_applied_once(machine, repo, before, after):
    for text in (before, after):
        repo.commit("twice.c", text=text.replace(" ", "\n") + "\n")
    shell(repo.path, "git show > ../fix.patch")
    machine.start(rows({"ref": "HEAD~1"}, {"ref": "HEAD"}, patches=["fix.patch"]))
    machine.run_to_end()
    assert checkouts(machine) == [files_in(repo.path)] * 2


def test_a_line_is_added_among_its_likes(machine, repo):
    repo.commit("pad.S", text="nop\n" * 20)
    old = repo.git("rev-parse", "--short", "HEAD:pad.S")
    head = f"diff --git a/pad.S b/pad.S\nindex {old}..1234567 100644\n--- a/pad.S\n+++ b/pad.S\n"
    (machine.work / "pad.patch").write_text(head + "@@ -5,2 +5,3 @@\n nop\n+nop\n nop\n")
    assert patched(machine, ["pad.patch"], "HEAD")["pad.S"] == (b"nop\n" * 21, False)


def test_the_objects_of_patched_trees_do_not_pile_up(machine, repo):
    pile = "mkdir -p .git/objects/00; test ! -e .git/objects/00/pile; truncate -s 300M .git/objects/00/pile"
    report = machine.finish(rows({"ref": "base", "patches": ["series.mbox"]}, {"ref": "base"}, after=pile))
    assert [config["status"] for config in report["configs"]] == ["measured"] * 2
    assert not any("clean=1" in line for line in machine.lines("builds"))


def test_a_patch_that_fails_in_mid_range_is_named_plainly(machine, repo):
    shell(repo.path, "git tag -f good; sed -i s/^20$/x/ b.c; git diff > ../fix.patch; git checkout -q b.c")
    repo.commit("b.c", text="rewritten\n")
    shell(repo.path, "git checkout -q good b.c")
    repo.around("slow", 0, 0)
    machine.start(bisection(patches=["fix.patch"]))
    assert machine.run_to_end()["bisect"]["outcome"] == "range"
    assert ": patch 1/1 fix.patch does not apply" in machine.run("report", "--format", "json").stdout


def test_each_patch_measures_every_prefix(machine, repo):
    report = machine.finish(rows({"ref": "base", "patches": ["series.mbox"], "each_patch": True}))
    assert [(config["name"], config["status"]) for config in report["configs"]] == [
        (name, "measured") for name in
        ("base", "base + 1/3 mm/slab: edit", "base + 2/3 move", "base + 3/3 edit again")
    ]
    for revision in ("base", "top~2", "top~1", "top"):
        repo.git("checkout", "-q", revision)
        assert files_in(repo.path) in checkouts(machine)


def test_a_bisection_over_patches_names_the_patch(machine, repo):
    repo.around("slow", 1, 2)
    shell(repo.path, "git format-patch --stdout base > ../series.mbox")
    machine.start(bisection(over="patches", good="base", bad="series.mbox"))
    assert machine.run_to_end()["bisect"]["culprits"] == ["5/7 change 3"]
    text = machine.run("report").stdout
    assert text.startswith("Found: 5/7 change 3 ") and "#regzbot" not in text and "git bisect" not in text


def test_built_kernels_cross_with_flags(machine, repo):
    report = machine.finish(
        '[matrix]\nkernels = ["latest", { ref = "base" }, { ref = "base", patches = ["series.mbox"] }]\n'
        f'flags = ["pti=off", "pti=on"]\n[build]\n{toml_keys({"repo": "linux", "command": BUILD})}{SCORE}'
    )
    assert [config["status"] for config in report["configs"]] == ["measured"] * 6
    trials = {(release, "pti=on" in line) for release, line in machine.history[:-1]}
    assert len(trials) == 6 and ("6.12.0", True) in trials and len(machine.lines("builds")) == 2
