"""Debian's kconfig through the Kconfig of Debian's source. No kernel is compiled."""

import shutil
import subprocess
from pathlib import Path

import pytest
from history import SCORE, bisection
from vm import debian, linux

pytestmark = pytest.mark.slow

# The goals that would compile are stood in for. The kernel's own Makefile does the rest.
MAKEFILE = """
ifneq ($(filter all image_name kernelrelease modules_install,$(MAKECMDGOALS)),)
all: ; cp $(O)/.config $(O)/bzImage
image_name: ; @echo bzImage
kernelrelease: ; @echo 6.1$(LOCALVERSION)$(shell grep -q HZ_100=y $(O)/.config && echo -slow)
modules_install: ; mkdir -p $(INSTALL_MOD_PATH)/kernel
else
{}
endif
"""


def kernel_code(directory, names):
    return [] if "scripts" in Path(directory).parts else [n for n in names if n.endswith((".c", ".h", ".S"))]


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    path = shutil.copytree(linux.source(), tmp_path_factory.mktemp("real") / "linux", ignore=kernel_code)
    (path / "Makefile").write_text(MAKEFILE.format((path / "Makefile").read_text()))
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for arguments in (["init", "-q", "-b", "main"], ["add", "-Af"], ["commit", "-qm", "Linux"]):
        subprocess.run(["git", *identity, *arguments], cwd=path, check=True)
    return str(path)


@pytest.fixture(scope="module")
def stock():
    (package,) = (name for name in debian.kernel_packages() if name.startswith("linux-image-6.1."))
    (file,) = debian.unpacked(package).glob("boot/config-*")
    return file.read_text()


def test_a_choice_takes_effect_and_trim_keeps_what_a_line_depends_on(machine, repo, stock):
    (machine.work / "stock").write_text(stock)
    machine.write("proc/modules", "xfs 4096 1 - Live 0x0\n")
    lines = '["stock", "CONFIG_HZ_100=y", "CONFIG_NFT_CT=m"]'

    machine.finish(f'[build]\nrepo = "{repo}"\ntrim = true\n[[config]]\nkconfig = {lines}\n{SCORE}')

    (file,) = machine.root.glob("var/lib/bootsift/kernels/*/config")
    built = file.read_text()
    for line in ("HZ=100", "NFT_CT=m", "NF_TABLES=m", "XFS_FS=m", "VFAT_FS=m", "DEBUG_INFO_NONE=y"):
        assert f"\nCONFIG_{line}\n" in built
    assert built.count("=m\n") < stock.count("=m\n") / 20


def test_a_bisection_from_hz_250_to_100_names_the_choice(machine, repo, stock):
    good = linux.with_options(stock, {"DEBUG_INFO_BTF": "n"})
    (machine.work / "good").write_text(good)
    changes = {"HZ_250": "n", "HZ_100": "y", "HZ": "100", "XFS_FS": "n"}
    (machine.work / "bad").write_text(linux.with_options(good, changes))
    found = machine.finish(bisection(over="kconfig", repo=repo, build={"command": None}))["bisect"]
    assert found["culprits"] == ["CONFIG_HZ_100=y"]
