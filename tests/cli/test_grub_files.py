"""What the grub loader writes, and that it leaves nothing behind."""

import subprocess

import pytest
from machine import benchmark, snapshot


def test_grubs_own_tools_accept_what_is_armed(grub_machine):
    grub = grub_machine.root / "boot/grub"
    menu = (grub / "grub.cfg").read_bytes()
    grub_machine.start('[matrix]\nkernels = ["6.1.0", "6.6.0"]\n' + benchmark())
    for name in ("custom.cfg", "bootsift.cfg"):
        subprocess.run(["grub-script-check", grub / name], check=True)
    listed = subprocess.check_output(["grub-editenv", grub / "grubenv", "list"], text=True)
    assert sorted(listed.split()) == ["bootsift_next=1", "owners_variable=kept"]
    assert "initrd /boot/initrd.img-6.1.0" in (grub / "bootsift.cfg").read_text()
    assert "menuentry" not in (grub / "custom.cfg").read_text()
    assert (grub / "grub.cfg").read_bytes() == menu


def test_quoted_values_and_grub_syntax_stay_text(grub_machine):
    flags = 'dyndbg="file a.c +p" x=$root;reboot y={#}'
    grub_machine.start(f"[matrix]\nflags = ['{flags}', '']\n" + benchmark())
    entry = grub_machine.root / "boot/grub/bootsift.cfg"
    subprocess.run(["grub-script-check", entry], check=True)
    assert "'dyndbg=file a.c +p' 'x=$root;reboot' 'y={#}'" in entry.read_text()
    assert [config["status"] for config in grub_machine.run_to_end()["configs"]] == ["measured"] * 2


@pytest.mark.parametrize("custom", [None, b"", b"set a=1\n\n", b"# caf\xe9\r\nset b=2"])
def test_boot_is_as_it_was_afterwards(grub_machine, custom):
    if custom is not None:
        grub_machine.write("boot/grub/custom.cfg", custom)
    before = snapshot(grub_machine.root / "boot")
    grub_machine.start()
    assert (grub_machine.root / "boot/grub/custom.cfg").read_bytes().startswith(custom or b"")
    assert grub_machine.run_to_end()["state"] == "done"
    assert snapshot(grub_machine.root / "boot") == before


def test_abort_removes_a_staged_kernel_and_keeps_the_owners_new_lines(grub_machine):
    (grub_machine.work / "bzImage").write_text("kernel 7.0.0")
    before = snapshot(grub_machine.root / "boot")
    grub_machine.start('[matrix]\nkernels = ["./bzImage", "running"]\n' + benchmark())
    assert grub_machine.armed()[0] == "7.0.0"
    assert len(list(grub_machine.root.glob("boot/vmlinuz-*"))) == 3
    with open(grub_machine.root / "boot/grub/custom.cfg", "a") as custom:
        custom.write("set added=1\n")
    grub_machine.run("abort")
    assert snapshot(grub_machine.root / "boot") == before | {"grub/custom.cfg": b"set added=1\n"}


@pytest.mark.parametrize(
    "file, text, reason",
    [
        ("grubenv", "rubbish", "grub-editenv"),
        ("custom.cfg", "if true; then\n", "custom.cfg"),
        ("grub.cfg", "menuentry a {\n  linux /boot/vmlinuz-6.12.0\n}\n", "does not read custom.cfg"),
    ],
)
def test_a_set_up_that_cannot_work_is_refused_untouched(grub_machine, file, text, reason):
    grub_machine.write(f"boot/grub/{file}", text)
    before = snapshot(grub_machine.root)
    assert reason in grub_machine.run("check", grub_machine.plan(), status=1).stderr
    assert reason in grub_machine.run("start", grub_machine.plan(), "--yes", status=1).stderr
    assert snapshot(grub_machine.root) == before
