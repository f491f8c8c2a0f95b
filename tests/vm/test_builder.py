"""Kernels from the built-in build, booted. The guest has them compiled by the host, over real ssh."""

import json
import time

import bisection
import promises
import pytest
from vm import full, guest, history, linux, small
from vm.builder_link import BuilderLink
from vm.qemu import Machine
from vm.sshd import Sshd

pytestmark = pytest.mark.slow

# The first build is silent, and long if the ccache is cold.
PATIENCE = 3600

ONE_KERNEL = """
name = "one"
config = [{ name = "built", ref = "good" }]
benchmark = [{ name = "witness", command = "./witness >witnessed" }]
measure = { boots = 1, samples = 1, warmup = 0, settle = "0s" }
boot = { grace = "0s", panic = 1 }
"""

WITNESS = """
set -e
ls -d /run/initramfs
modprobe crc8
cut -d ' ' -f 1 /proc/modules
modinfo -F filename crc8
cat /proc/version
"""

BISECTION = f"""
name = "remote"
{bisection.QUICK_SYSCALL}
[bisect]
over = "commits"
good = "good"
bad = "bad"
benchmark = "syscall"
revert = false
"""

# A lower confidence takes fewer boots, each of which is a link and a reboot under emulation. A longer
# execution keeps the program's own start, which is slow there too, small in the profile.
PROOF = f"""
name = "proof"
{bisection.QUICK_SYSCALL.replace("seconds = 0.1", "seconds = 1")}
[bisect]
over = "commits"
good = "good"
bad = "bad"
benchmark = "syscall"
confidence = 0.8

[hooks]
after_benchmark = "echo $(uname -r) $(grep -w -e __do_sys_getppid -e vfs_read /proc/kallsyms) >>addresses"
"""

RECORD_BUILD = 'echo "$BOOTSIFT_COMMIT $BOOTSIFT_RELEASE $(uname -r)" >>"$BOOTSIFT_PLAN_DIR/built"'


@pytest.fixture
def workshop():
    with linux.workshop() as held:
        yield held


@pytest.fixture
def link(tmp_path, workshop):
    """The builder's directory outlives the test, as the workshop's do, so that builds are short."""
    with Sshd(tmp_path / "sshd") as server:
        (workshop.directory / "builder").mkdir(exist_ok=True)
        server.cache.symlink_to(workshop.directory / "builder")
        yield BuilderLink(server, tmp_path)


def guest_files(
    plan, link, made, workshop, build="layouts = false", kconfig='["kconfig"]', post=RECORD_BUILD
):
    env = "".join(f"{name} = {json.dumps(value)}\n" for name, value in linux.shared_ccache().items())
    files = guest.plan_runner(
        f'{plan}\n[build]\nrepo = "linux"\nkconfig = {kconfig}\nhost = "{link.host}"\n{build}\n'
        f"post = '{post}'\n\n[build.env]\n{env}"
    )
    files.copy(f"{guest.PLAN_DIRECTORY}/linux", made.repository)
    files.write(f"{guest.PLAN_DIRECTORY}/kconfig", workshop.networked_kconfig())
    return files


def builds(disk):
    """For each, its commit, its release, and the release that the guest ran meanwhile."""
    return [line.split() for line in disk.read(f"{guest.PLAN_DIRECTORY}/built").decode().splitlines()]


def test_a_built_kernel_starts_from_its_initrd_and_loads_its_module(image, tmp_path, link, workshop):
    made = history.create_whole(tmp_path / "linux")
    files = guest_files(ONE_KERNEL, link, made, workshop)
    files.update(link.files_for_full())
    files.script(f"{guest.PLAN_DIRECTORY}/witness", WITNESS)
    files.script(guest.AFTER_RUN, "bootsift clean")
    files.write("/etc/initramfs-tools/conf.d/quick", "COMPRESSLEVEL=1\n")
    disk = full.create(image, files)
    before, owners_modules = promises.boot_set_up(disk), disk.list_directory("/lib/modules")

    with Machine(disk, extra_args=link.qemu_arguments()) as machine:
        machine.wait_for_power_off(timeout=2 * PATIENCE, patience=PATIENCE)

    assert disk.exists(f"{guest.RUNS}/1/report.json"), machine.console.failure("no report")
    assert promises.finished_configs(disk)["built"]["status"] == "measured"
    home, trial, _ = boots = guest.boots(machine.console.lines)
    assert builds(disk) == [[made.commits[0], trial.release, home.release]]
    assert "-bootsift-" in trial.release
    # Only an initrd can find a root by its file system's UUID.
    assert any(word.startswith("root=UUID=") for word in trial.words)
    witnessed = set(disk.read(f"{guest.PLAN_DIRECTORY}/witnessed").decode().split())
    module = f"/lib/modules/{trial.release}/kernel/lib/crc8.ko"
    assert {"/run/initramfs", "crc8", module, trial.release, "(bootsift@bootsift)"} <= witnessed

    promises.assert_came_home(boots, disk, before)
    assert disk.list_directory("/lib/modules") == owners_modules


def test_a_bisection_outlasts_its_builder_being_stopped(image, tmp_path, link, workshop):
    commits = history.planted((0, history.CULPRIT, history.CULPRIT + 1))
    made = history.create_whole(tmp_path / "linux", commits)
    files = guest_files(BISECTION, link, made, workshop)
    files.update(link.files_for_small())
    disk = small.create(image, files, cmdline=f"{small.CMDLINE} random.trust_cpu=on", megabytes=2560)
    before = promises.boot_set_up(disk)

    with Machine(disk, extra_args=link.qemu_arguments()) as machine:
        machine.console.wait_for(r"guest: boot .* bootsift\.trial=", timeout=PATIENCE)
        link.server.stop()
        # bootsift cannot tell this from a trial kernel with no network, so it soon goes home to try there.
        machine.console.wait_for(r"guest: boot (?!.* bootsift\.trial=)", timeout=PATIENCE)
        refused_in_trial = link.refusals()
        wait_until(lambda: link.refusals() > refused_in_trial)
        link.server.start()
        machine.wait_for_power_off(timeout=2 * PATIENCE, patience=PATIENCE)

    finished = bisection.Finished(disk, machine.console.lines, builds(disk))
    print(finished.text)
    assert refused_in_trial > 1
    assert finished.report["state"] == "done"
    bisection.assert_found(finished, made.commits[1])
    promises.assert_came_home(guest.boots(finished.console), disk, before)

    # No commit took the blame, and each was built once, and booted as often as the report says.
    points = finished.report["bisect"]["points"]
    assert {point["status"] for point in points} == {"measured"}
    assert sorted(commit for commit, _, _ in finished.builds) == sorted(point["label"] for point in points)
    commit_of = {release: commit for commit, release, _ in finished.builds}
    booted = [commit_of[trial.release] for trial in finished.trials]
    assert [booted.count(point["label"]) for point in points] == [point["boots"] for point in points]
    # A built kernel has itself reached the builder, through its own virtio_net module.
    assert any(running in commit_of for _, _, running in finished.builds)


def test_kernels_that_share_a_release_each_boot_as_themselves(image, tmp_path, link, workshop):
    made = history.create_whole(
        tmp_path / "linux", history.planted((0, history.CULPRIT, history.CULPRIT + 1))
    )
    files = guest_files(BISECTION, link, made, workshop, post="")
    files.update(link.files_for_small())
    disk = small.create(image, files, cmdline=f"{small.CMDLINE} random.trust_cpu=on", megabytes=2560)

    with Machine(disk, extra_args=link.qemu_arguments()) as machine:
        machine.wait_for_power_off(timeout=2 * PATIENCE, patience=PATIENCE)

    finished = bisection.Finished(disk, machine.console.lines, [])
    bisection.assert_found(finished, made.commits[1])
    assert len({trial.release for trial in finished.trials}) == 2
    assert len({config["kernel_build"] for config in finished.report["configs"]}) == 3


def test_the_planted_commit_is_found_with_layouts_proved_reverted_and_profiled(
    image, tmp_path, link, workshop
):
    made = history.create_whole(tmp_path / "linux", history.planted((0, history.CULPRIT)))
    files = guest_files(PROOF, link, made, workshop, build="", kconfig='["kconfig", "CONFIG_KALLSYMS=y"]')
    files.update(guest.perf())
    files.update(link.files_for_small())
    disk = small.create(image, files, cmdline=f"{small.CMDLINE} random.trust_cpu=on", megabytes=2560)
    before = promises.boot_set_up(disk)

    with Machine(disk, extra_args=link.qemu_arguments()) as machine:
        machine.wait_for_power_off(timeout=2 * PATIENCE, patience=PATIENCE)

    finished = bisection.Finished(disk, machine.console.lines, builds(disk))
    print(finished.text)
    answer = finished.report["bisect"]
    assert (answer["outcome"], answer["culprits"], answer["proved"]) == ("found", [made.commits[1]], True)
    assert answer["revert"] == "fixes"
    promises.assert_came_home(guest.boots(finished.console), disk, before)

    [profile] = finished.report["profiles"]
    first = profile["functions"][0]
    assert (first["name"], first["module"], first["touched"]) == (history.SLOW_FUNCTION, "kernel", True)

    # These kernels have no KASLR, so only a layout moves a function. The revert is the good end's kernel.
    addresses = disk.read(f"{guest.PLAN_DIRECTORY}/addresses").decode().splitlines()
    print(*addresses, sep="\n")
    assert len(addresses) == len(finished.trials) and all("vfs_read" in line for line in addresses)
    # The two boots for profiles take the last layouts again.
    assert len(set(addresses[:-2])) >= len(addresses[:-2]) - 1


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(1)
