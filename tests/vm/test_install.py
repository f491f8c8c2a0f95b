"""Installed bootsift, in a Debian that has never seen the checkout or the build."""

import os
import shutil

import promises
import pytest
from vm import full, guest, packages
from vm.host import CHECKOUT, run
from vm.qemu import Machine
from vm.tree import GUEST_FILES, Tree

pytestmark = pytest.mark.slow

PLAN = """
matrix = { flags = ["pti=off", "pti=on"] }
benchmark = [{ use = "syscall", params = { seconds = 0.2 } }]
measure = { boots = 1, settle = "0s" }
boot = { grace = "0s" }
"""
# A second run is left armed, with its service waiting out the grace, when the package goes.
REMOVAL = """
set -e
sed 's/grace = "0s"/grace = "1h"/' plan.toml >second.toml
bootsift start --yes second.toml &
until grub-editenv list | grep -q bootsift_next=1; do sleep 1; done
dpkg --purge bootsift
echo "guest: removed"
"""
# Without systemd, `bootsift start` writes one. It cannot be an override, since only Debian 12 knows this tag.
NO_INIT_SCRIPT = "package-supports-alternative-init-but-no-init.d-script"
LIBRARIES = (
    "libarchive13 libboost-filesystem1.74.0 libcsv3 libfmt9 libgit2-1.5 libpugixml1v5 libre2-9 "
    "libsqlite3-0 libtomlplusplus3 libutf8proc2"
).split()


def owner_who_installs(depends):
    """Files with which the guest installs all of /root/packages, and then runs the plan."""
    files = Tree()
    files.copy(guest.BOOT_SCRIPT, GUEST_FILES / "guest")
    files.write(f"{guest.PLAN_DIRECTORY}/plan.toml", PLAN)
    files.copy("/root/packages", packages.lacking_in_full_machine(depends))
    files.script(guest.BEFORE_START, "dpkg --install /root/packages/*.deb >/dev/null")
    return files


def run_matrix(image, files):
    disk = full.create(image, files)
    before = guest.snapshot(disk, "/boot") | guest.snapshot(disk, "/etc/systemd")
    with Machine(disk) as machine:
        machine.wait_for_power_off()
    configs = promises.finished_configs(disk).values()
    assert [(config["status"], config["pti"]) for config in configs] == [
        ("measured", False),
        ("measured", True),
    ]
    assert b"Details: each boot" in disk.read(f"{guest.RUNS}/1/report.html")
    home, *trials, last = guest.boots(machine.console.lines)
    assert (len(trials), last) == (2, home)
    assert (
        guest.differences(before, guest.snapshot(disk, "/boot") | guest.snapshot(disk, "/etc/systemd")) == []
    )
    return disk, "\n".join(machine.console.lines)


def test_the_package_is_clean_runs_a_matrix_and_its_removal_disarms(image, tmp_path):
    package = run(str(CHECKOUT / "scripts/package"), tmp_path).stdout.strip()
    findings = run("lintian", "--allow-root", "--display-info", "--fail-on", "none", package).stdout
    assert [line for line in findings.splitlines() if NO_INIT_SCRIPT not in line] == []
    assert "/usr/share/doc/bootsift/CHANGELOG.md" in run("dpkg-deb", "--contents", package).stdout
    files = owner_who_installs(run("dpkg-deb", "--field", package, "Depends").stdout.strip().split(", "))
    files.copy("/root/packages/bootsift.deb", tmp_path / package)
    files.script(guest.AFTER_RUN, REMOVAL)

    disk, console = run_matrix(image, files)

    assert "guest: removed" in console and not disk.exists("/usr/bin/bootsift")
    assert guest.saved_report(disk, 2)["state"] == "aborted" and disk.exists("/var/lib/bootsift/state.db")


def test_an_install_from_a_clone_outlives_its_source_and_build(image, tmp_path):
    source, build, staged = tmp_path / "source", tmp_path / "build", tmp_path / "staged"
    run("git", "clone", CHECKOUT.as_uri(), source)
    run("cmake", "-S", source, "-B", build, "-DBOOTSIFT_TESTS=OFF")
    run("cmake", "--build", build, "--parallel", str(os.cpu_count()))
    run("env", f"DESTDIR={staged}", "cmake", "--install", build)
    shutil.rmtree(source)
    shutil.rmtree(build)
    files = owner_who_installs(LIBRARIES)
    for file in filter(os.path.isfile, staged.rglob("*")):
        files.copy(f"/{file.relative_to(staged)}", file)

    disk, _ = run_matrix(image, files)

    assert b'"/usr/local/bin/bootsift"' in disk.read("/usr/local/lib/systemd/system/bootsift.service")
