"""bootsift removes and replaces only what it made."""

import shlex

import loaders
import pytest
from faults import OWN_MOUNTS, STATE, assert_ends_well, can_mount, wrapped
from history import BUILD, Repository
from machine import PTI_MATRIX, Machine, benchmark, snapshot, toml_keys

UNITS = "etc/systemd/system"


def with_systemd(machine):
    for directory in ("run/systemd/system", f"{UNITS}/multi-user.target.wants"):
        (machine.root / directory).mkdir(parents=True)


@can_mount
@pytest.mark.parametrize("place", ["", "/deep/data"])
def test_try_leaves_what_setup_mounted(machine, place):
    (machine.work / "data").mkdir()
    (machine.work / "data/precious").write_text("kept")
    mount = f'mkdir -p "$BOOTSIFT_SCRATCH{place}" && mount --bind data "$BOOTSIFT_SCRATCH{place}"'
    machine.run("try", machine.plan(PTI_MATRIX + benchmark(setup=mount)), **wrapped(machine, *OWN_MOUNTS))
    assert snapshot(machine.work / "data") == {"precious": b"kept"}


@can_mount
@pytest.mark.parametrize("place, command", [
    ("runs/1/scratch/1-work/data", ["abort"]),
    ("runs/1/output/data", ["clean", "--keep-runs", "0"]),
    ("build/0123456789abcdef/data", ["clean"]),
    ("kernels/0123456789abcdef/data", ["clean"]),
    ("build", ["clean"]),
])
def test_no_removal_crosses_a_mount(machine, place, command):
    machine.start()
    machine.step()
    if command != ["abort"]:
        machine.run_to_end()
    data, point = machine.work / "data", machine.root / STATE / place
    data.mkdir()
    (data / "precious").write_text("kept")
    point.mkdir(parents=True)
    mount = shlex.join(["mount", "--bind", str(data), str(point)])
    machine.run(*command, **wrapped(machine, *OWN_MOUNTS, "sh", "-c", f'{mount} && exec "$@"', "sh"))
    assert snapshot(data) == {"precious": b"kept"}


def test_scratch_goes_and_what_its_links_lead_to_stays(machine):
    (machine.work / "data").mkdir()
    (machine.work / "data/precious").write_text("kept")
    setup = 'cd "$BOOTSIFT_SCRATCH" && ln -sfn "$OLDPWD/data" link && mkdir -p a/b && chmod 500 a'
    machine.finish(PTI_MATRIX + benchmark(setup=setup))
    assert not (machine.root / STATE / "runs/1/scratch").exists()
    assert snapshot(machine.work / "data") == {"precious": b"kept"}


@pytest.mark.parametrize("ending", ["done", "abort"])
def test_the_owners_own_start_up_outlives_a_run(machine, ending):
    with_systemd(machine)
    for name in (f"{UNITS}/bootsift.service", f"{UNITS}/bootsift-guard.timer", "etc/init.d/bootsift"):
        machine.write(name, "# the owner's\n")
    (machine.root / "etc/rc2.d").mkdir()
    (machine.root / "etc/rc2.d/S99bootsift").symlink_to("../init.d/bootsift")
    (machine.root / UNITS / "multi-user.target.wants/bootsift.service").symlink_to("../bootsift.service")
    before = snapshot(machine.root / "etc")
    assert 'service = "none"' in machine.run("start", machine.plan(), "--yes", status=1).stderr
    machine.start(boot={"service": "none"})
    machine.run_to_end() if ending == "done" else machine.run("abort")
    assert snapshot(machine.root / "etc") == before


def test_the_owners_link_and_empty_directory_outlive_the_service(machine):
    with_systemd(machine)
    (machine.root / UNITS / "rescue.target.wants").mkdir()
    link = machine.root / UNITS / "multi-user.target.wants/bootsift.service"
    link.symlink_to("/lib/systemd/system/bootsift.service")
    before = snapshot(machine.root / "etc")
    machine.finish()
    assert snapshot(machine.root / "etc") == before


def test_a_unit_that_the_owner_has_edited_is_theirs(machine):
    with_systemd(machine)
    machine.start()
    unit = machine.root / UNITS / "bootsift.service"
    edited = unit.read_text().replace("[Service]", "[Service]\nNice=-5")
    unit.write_text(edited)
    machine.run_to_end()
    assert unit.read_text() == edited and not (machine.root / UNITS / "bootsift-guard.timer").exists()


def test_the_owners_files_among_the_copies_stay(grub_machine):
    machine = grub_machine
    machine.write("boot/bootsift/kernel", "kernel 7.0.0")
    machine.write("boot/bootsift/notes", "the owner's")
    (machine.work / "bzImage").write_text("kernel 8.0.0")
    before = snapshot(machine.root / "boot")
    machine.run("abort")
    machine.finish('[matrix]\nkernels = ["/boot/bootsift/kernel", "./bzImage"]\n' + benchmark())
    assert [release for release, _ in machine.history] == ["7.0.0", "8.0.0", "6.12.0"]
    assert snapshot(machine.root / "boot") == before


@pytest.mark.parametrize("kind, file", [
    (loaders.Grub, "boot/grub/bootsift.cfg"), (loaders.SystemdBoot, "efi/loader/entries/-bootsift.conf"),
])
def test_the_owners_file_in_the_place_of_the_entry_stays(tmp_path, kind, file):
    machine = kind(tmp_path)
    machine.write(file, "# the owner's\n")
    assert "Move it away" in machine.run("start", machine.plan(), "--yes", status=1).stderr
    machine.run("abort")
    assert (machine.root / file).read_text() == "# the owner's\n"


def with_built_modules(directory):
    machine = Machine(directory)
    Repository(machine)
    build = BUILD + 'mkdir -p "$BOOTSIFT_OUT/modules/kernel"; echo ours > "$BOOTSIFT_OUT/modules/kernel/a.ko"'
    table = "[build]\n" + toml_keys({"repo": "linux", "command": build})
    machine.finish(table + '[[config]]\nref = "main"\n' + benchmark())
    [modules] = (machine.root / "lib/modules").iterdir()
    return machine, modules


OWNERS_DOINGS = {
    "installs the image": lambda machine, modules: machine.write(f"boot/vmlinuz-{modules.name}", "kernel"),
    "replaces a module": lambda machine, modules: (modules / "kernel/a.ko").write_text("theirs"),
    "adds a module": lambda machine, modules: (modules / "kernel/zfs.ko").write_text("theirs"),
}


@pytest.mark.parametrize("doing", OWNERS_DOINGS)
def test_clean_leaves_modules_that_have_become_the_owners(tmp_path, doing):
    machine, modules = with_built_modules(tmp_path)
    OWNERS_DOINGS[doing](machine, modules)
    before = snapshot(modules / "kernel")
    assert "is yours" in machine.run("clean").stderr
    assert snapshot(modules / "kernel") == before and [path.name for path in modules.iterdir()] == ["kernel"]


def test_clean_removes_its_own_modules_though_depmod_has_run(tmp_path):
    machine, modules = with_built_modules(tmp_path)
    (modules / "modules.dep").write_text("kernel/a.ko:\n")
    machine.run("clean")
    assert not modules.exists()
    machine.start()
    assert_ends_well(machine)
