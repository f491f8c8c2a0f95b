"""The tools that the other tests judge with must be able to see a change. No guest is booted."""

import pytest
from vm import guest
from vm.disk import Disk
from vm.host import VmError
from vm.tree import File, Link, Tree


def grubenv(text):
    return f"# GRUB Environment Block\n{text}".ljust(1024, "#")


@pytest.fixture
def disk(image, tmp_path):
    tree = Tree()
    tree.write("/boot/kernel", "one")
    tree.write("/boot/grubenv", grubenv("a=1\nb=2\n"))
    tree.write("/usr/lib/own", "the guest's")
    tree.add("/lib", Link("usr/lib"))
    tree.create(tmp_path / "root")
    return Disk.format(image, 16, tmp_path / "root")


def test_files_go_in_and_come_out(disk):
    awkward = '/new dir/<2> "quoted"'
    tree = Tree()
    tree.write(awkward, "text")
    tree.write("/boot/kernel", "two")
    tree.add("/lib/own", File(b"the host's", 0o755, replaces=False))
    tree.add("/lib/other", File(b"the host's", 0o755, replaces=False))
    disk.copy_in(tree)

    disk.check()
    assert disk.read(awkward) == b"text"
    assert disk.read("/boot/kernel") == b"two"
    assert disk.read("/usr/lib/own") == b"the guest's"
    assert disk.list_directory("/usr/lib") == ["other", "own"]


def test_a_missing_file_is_an_error(disk):
    assert disk.exists("/boot/kernel")
    assert not disk.exists("/boot/absent")
    with pytest.raises(VmError, match="not found"):
        disk.read("/boot/absent")
    with pytest.raises(VmError, match="not found"):
        guest.snapshot(disk, "/absent")


@pytest.mark.parametrize(
    "path, text, mode, changed",
    [
        ("/boot/kernel", "one", 0o644, False),
        ("/boot/kernel", "two", 0o644, True),
        ("/boot/kernel", "one", 0o600, True),
        ("/boot/custom.cfg", "", 0o644, True),
        ("/boot/grubenv", grubenv("b=2\na=1\n"), 0o644, False),
        ("/boot/grubenv", grubenv("a=1\nb=2\nleft=\n"), 0o644, True),
        ("/boot/grubenv", grubenv("a=1\n"), 0o644, True),
    ],
    ids=["same", "content", "mode", "new", "reordered", "variable-left", "variable-lost"],
)
def test_a_snapshot_sees_changes(disk, path, text, mode, changed):
    before = guest.snapshot(disk, "/boot")
    tree = Tree()
    tree.write(path, text, mode)
    disk.copy_in(tree)
    found = guest.differences(before, guest.snapshot(disk, "/boot"))
    assert [line.split(":")[0] for line in found] == ([path] if changed else [])
