"""`adopt` and its undo. update-grub does not run under --root: tests/vm covers that."""

import subprocess

import loaders
import pytest
from loaders import MACHINE_ID, boot_setup
from machine import PTI_MATRIX, benchmark, snapshot

HOME = "root=UUID=1234 ro nopti quiet"
MATRIX = '[matrix]\nkernels = ["6.6.0", "running"]\nflags = ["pti=off", "pti=on"]\n' + benchmark()
DEFAULTS = 'GRUB_DEFAULT=0\n# GRUB_CMDLINE_LINUX="nopti"\nGRUB_CMDLINE_LINUX_DEFAULT="nopti quiet"  # mine\n'


def measured(kind, directory, body=MATRIX):
    machine = kind(directory, home_line=HOME)
    machine.write("etc/default/grub", DEFAULTS)
    machine.finish(body)
    return machine


def shell_value(machine, name):
    script = f'for f in "$0"/grub "$0"/grub.d/*.cfg; do [ -e "$f" ] && . "$f"; done; printf %s "${name}"'
    return subprocess.check_output(["sh", "-c", script, machine.root / "etc/default"], text=True)


@pytest.mark.parametrize("kind", [loaders.Grub, loaders.Bls, loaders.SystemdBoot])
def test_it_shows_the_change_first_and_undo_restores_every_byte(tmp_path, kind):
    machine = measured(kind, tmp_path)
    before, everything = boot_setup(machine), snapshot(machine.root)
    unasked = machine.run("adopt", "6.6.0 pti=on", status=1)
    assert "pti=on" in unasked.stdout and "--yes" in unasked.stderr and snapshot(machine.root) == everything
    machine.run("adopt", "6.6.0 pti=on", "--yes")
    between = boot_setup(machine)
    machine.run("adopt", "6.12.0 pti=off", "--yes")
    assert before != between != boot_setup(machine)
    for expected in (between, before):
        machine.run("adopt", "--undo", "--yes")
        assert boot_setup(machine) == expected
    assert "nothing to undo" in machine.run("adopt", "--undo", "--yes", status=1).stderr


@pytest.mark.parametrize("kind", [loaders.Bls, loaders.SystemdBoot])
def test_the_default_entry_becomes_the_config(tmp_path, kind):
    machine = measured(kind, tmp_path)
    machine.write("etc/kernel/cmdline", HOME + "\n")
    machine.run("adopt", "6.6.0 pti=on", "--yes")
    table, *entries = machine.run("kernels").stdout.split("\n\n")
    assert [row.split()[0] for row in table.splitlines() if "home" in row] == ["6.6.0"]
    assert 'args="ro quiet pti=on"' in entries[1]
    assert (machine.root / "etc/kernel/cmdline").read_text() == "root=UUID=1234 ro quiet pti=on\n"
    assert "already" in machine.run("adopt", "6.6.0 pti=on").stderr


@pytest.mark.parametrize(
    "override",
    [
        None,
        "GRUB_CMDLINE_LINUX_DEFAULT='quiet nopti'",
        "export GRUB_CMDLINE_LINUX_DEFAULT=quiet\n",
        'GRUB_CMDLINE_LINUX_DEFAULT="$GRUB_CMDLINE_LINUX_DEFAULT \\\n  pti=auto"\n',
    ],
)
def test_the_shell_reads_the_adopted_flags_as_text(tmp_path, override):
    flags = 'pti=on memmap=4G$8G x=`id` acpi_osi="Windows 2020"'
    machine = measured(
        loaders.Grub,
        tmp_path,
        f"[[config]]\nname = 'odd'\nkernel = '6.6.0'\nflags = '{flags}'\n" + benchmark(),
    )
    if override:
        machine.write("etc/default/grub.d/50-cloud.cfg", override)
    assert "then: grub-mkconfig -o /boot/grub/grub.cfg" in machine.run("adopt", "odd", "--yes").stdout
    expected = "quiet pti=on 'memmap=4G$8G' 'x=`id`' 'acpi_osi=Windows 2020'"
    assert shell_value(machine, "GRUB_CMDLINE_LINUX_DEFAULT") == expected
    assert shell_value(machine, "GRUB_DEFAULT") == "Linux 6.6.0"
    assert '# GRUB_CMDLINE_LINUX="nopti"\n' in (machine.root / "etc/default/grub").read_text()


def test_a_saved_default_stays_saved_and_undo_keeps_what_boots_wrote(tmp_path):
    machine = measured(loaders.Grub, tmp_path)
    machine.write("etc/default/grub", "GRUB_DEFAULT=saved\n")
    machine.run("adopt", "6.6.0 pti=on", "--yes")
    assert (shell_value(machine, "GRUB_DEFAULT"), machine.grub_variables()["saved_entry"]) == (
        "saved",
        "Linux 6.6.0",
    )
    subprocess.run(["grub-editenv", machine.root / "boot/grub/grubenv", "set", "boot_success=1"], check=True)
    machine.run("adopt", "--undo", "--yes")
    assert "saved_entry" not in machine.grub_variables() and machine.grub_variables()["boot_success"] == "1"


def test_undo_does_not_lose_a_later_edit(tmp_path):
    machine = measured(loaders.Grub, tmp_path)
    machine.run("adopt", "6.12.0 pti=on", "--yes")
    machine.write("etc/default/grub", "GRUB_TIMEOUT=9\n")
    assert "edited since" in machine.run("adopt", "--undo", "--yes", status=1).stderr
    assert shell_value(machine, "GRUB_TIMEOUT") == "9"


def test_a_change_that_does_not_take_is_rolled_back(tmp_path):
    machine = measured(loaders.Bls, tmp_path)
    config = machine.root / "boot/grub2/grub.cfg"
    config.write_text(config.read_text().replace('tuned_params=""', "tuned_params=nopti"))
    before = boot_setup(machine)
    assert "still has 'nopti'" in machine.run("adopt", "6.6.0 pti=on", "--yes", status=1).stderr
    assert boot_setup(machine) == before


def test_what_cannot_be_adopted(tmp_path):
    machine = loaders.SystemdBoot(tmp_path)
    machine.start(PTI_MATRIX + benchmark())
    assert "not over" in machine.run("adopt", "6.12.0 pti=off", "--yes", status=1).stderr
    machine.run_to_end(lambda release, line: "dies" if "pti=on" in line else "boots")
    assert "did not boot" in machine.run("adopt", "6.12.0 pti=on", "--yes", status=1).stderr
    assert "Did you mean '6.12.0 pti=off'" in machine.run("adopt", "6.12.0 pti=offf", status=2).stderr
    machine.run("adopt", status=2)
    (machine.root / f"efi/loader/entries/{MACHINE_ID}-6.12.0.conf").unlink()
    assert "not in the boot menu" in machine.run("adopt", "6.12.0 pti=off", "--yes", status=1).stderr


def test_a_snapshots_entry_is_neither_chosen_nor_changed(tmp_path):
    machine = measured(loaders.Bls, tmp_path)
    snapshot_entry = "linux /vmlinuz-6.6.0\noptions root=/dev/vg/snap\n"
    machine.write("boot/loader/entries/snapshot.conf", snapshot_entry)
    machine.run("adopt", "6.6.0 pti=on", "--yes")
    assert machine.grub_variables()["saved_entry"] == f"{MACHINE_ID}-6.6.0"
    assert (machine.root / "boot/loader/entries/snapshot.conf").read_text() == snapshot_entry


def test_an_entry_that_lacks_an_inherited_word_is_not_made_the_default(tmp_path):
    machine = measured(loaders.Bls, tmp_path)
    machine.add_entry("6.6.0", "root=UUID=1234 ro")
    before = boot_setup(machine)
    assert "lacks 'quiet'" in machine.run("adopt", "6.6.0 pti=on", "--yes", status=1).stderr
    assert boot_setup(machine) == before


def test_undo_names_a_newer_kernel_that_took_over_the_flags(tmp_path):
    machine = measured(loaders.SystemdBoot, tmp_path)
    machine.run("adopt", "6.12.0 pti=on", "--yes")
    entries = machine.root / "efi/loader/entries"
    (entries / f"{MACHINE_ID}-6.13.0.conf").write_text((entries / f"{MACHINE_ID}-6.12.0.conf").read_text())
    assert "-6.13.0.conf" in machine.run("adopt", "--undo", "--yes", status=1).stderr


def test_a_value_that_runs_a_command_is_added_to_and_not_rewritten(tmp_path):
    machine = measured(loaders.Grub, tmp_path)
    machine.write("etc/default/grub", 'GRUB_CMDLINE_LINUX_DEFAULT="a=$(echo "b c") quiet"\n')
    machine.run("adopt", "6.12.0 pti=on", "--yes")
    assert shell_value(machine, "GRUB_CMDLINE_LINUX_DEFAULT") == "a=b c quiet pti=on"


def test_a_config_with_an_initrd_of_its_own_is_refused(tmp_path):
    row = '[[config]]\nname = "other"\nkernel = "running"\ninitrd = "/boot/initrd.img-6.6.0"\n'
    machine = measured(loaders.Grub, tmp_path, row + benchmark())
    assert "another initrd" in machine.run("adopt", "other", "--yes", status=1).stderr


def test_a_variable_that_is_commented_out_does_not_get_the_flags(tmp_path):
    machine = measured(loaders.Grub, tmp_path)
    machine.write("etc/default/grub", '#GRUB_CMDLINE_LINUX_DEFAULT="splash"\nGRUB_CMDLINE_LINUX="quiet"\n')
    machine.run("adopt", "6.6.0 pti=on", "--yes")
    assert shell_value(machine, "GRUB_CMDLINE_LINUX") == "quiet pti=on"
    assert shell_value(machine, "GRUB_CMDLINE_LINUX_DEFAULT") == ""
