"""The manual, the man page and the completion say what the program does."""

import os
import re
import subprocess
from pathlib import Path

import packages
import pytest
from machine import BOOTSIFT, PTI_MATRIX, Machine, benchmark

TOP = Path(__file__).parents[2]
PAGES = [TOP / "README.md", *sorted(TOP.glob("docs/*.md"))]
PLANS = {path.name: path.read_text() for path in sorted(TOP.glob("examples/*.toml"))} | {
    f"{page.name}-{number}": text
    for page in PAGES
    for number, text in enumerate(re.findall(r"```toml\n(.*?)```", page.read_text(), re.S), 1)
}


def printed(*arguments):
    return subprocess.check_output([BOOTSIFT, *arguments], text=True)


def completions(*words):
    script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _bootsift; echo "${COMPREPLY[*]}"'
    command = ["bash", "-c", script, TOP / "share/bootsift.bash", BOOTSIFT, *words]
    return subprocess.check_output(command, text=True).split()


def add_repository(directory):
    git = ["git", "-C", directory, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    directory.mkdir()
    (directory / "Makefile").write_text("olddefconfig:\n")
    subprocess.run([*git, "init", "--quiet"], check=True)
    subprocess.run([*git, "add", "Makefile"], check=True)
    for tag in ("v6.6", "v6.7", "v6.12"):
        subprocess.run([*git, "commit", "--quiet", "--allow-empty", "-m", tag], check=True)
        subprocess.run([*git, "tag", tag], check=True)


def add_ready_made_kernels(directory):
    for release in ("6.13.0", "6.14.0"):
        packages.deb(directory / f"debs/linux-image-{release}_1_amd64.deb", packages.kernel_files(release))
    packages.deb(directory / "ubuntu/image.deb", packages.image_files("6.15.0"))
    packages.deb(directory / "ubuntu/modules.deb", packages.module_files("6.15.0"))
    loose = {"bzImage": packages.image("6.16.0")} | packages.module_files("6.16.0")
    packages.lay_out(directory / "out", loose)


@pytest.mark.parametrize("name", PLANS)
def test_every_plan_is_understood(tmp_path, name):
    machine = Machine(tmp_path, method="grub")
    machine.write("boot/config-6.12.0", "CONFIG_HZ_250=y\n")
    machine.write("proc/sys/vm/swappiness", "60\n")
    add_repository(tmp_path / "linux")
    for file in ("load", "mail.sh", "my-benchmark"):
        (machine.work / file).touch(0o755)
    (machine.work / "series.mbox").write_text("--- /dev/null\n+++ b/new\n@@ -0,0 +1 @@\n+x\n")
    for file, hertz in (("old.config", 250), ("new.config", 1000)):
        (machine.work / file).write_text(f"CONFIG_HZ_{hertz}=y\n")
    add_ready_made_kernels(machine.work)
    # The builders of these plans do not exist, and must not be looked for.
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/ssh").symlink_to("/bin/true")
    (tmp_path / "bin/perf").symlink_to("/bin/true")
    # A page may show only the part that it explains.
    text = PLANS[name]
    text += "" if re.search(r"^\[*(matrix|config|bisect)", text, re.M) else PTI_MATRIX
    text += "" if re.search(r"^\[*(benchmark|bisect)", text, re.M) else benchmark()
    (machine.work / "plan.toml").write_text(text)
    machine.run("check", machine.work / "plan.toml", env={"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"})


def test_every_command_and_option_is_in_the_man_page_and_the_manual():
    man = (TOP / "share/bootsift.1").read_text().replace("\\-", "-")
    manual = "".join(page.read_text() for page in PAGES)
    commands = re.findall(r"^  ([a-z]+) ", printed("--help"), re.M)
    assert len(commands) > 10
    for command in commands:
        assert re.search(rf"^\.B[RI]? {command}\b", man, re.M) and f"| `{command}" in manual
        for option in set(re.findall(r"--[a-z-]+", printed(command, "--help"))) - {"--help", "--service"}:
            assert option in man and option in manual


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def test_every_test_that_the_safety_page_cites_exists():
    cited = re.findall(r"\b(cli|vm): ((?:`\w+`(?:, )?)+)", (TOP / "docs/safety.md").read_text())
    assert len(cited) > 20
    for kind, names in cited:
        source = "".join(file.read_text() for file in TOP.glob(f"tests/{kind}/test_*.py"))
        for name in re.findall(r"\w+", names):
            assert re.search(rf"^def test_\w*{name}", source, re.M), name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_path_in_the_source_tree_exists(page):
    paths = re.findall(r"`((?:src|tests)/[\w./-]+)`", page.read_text())
    assert [path for path in paths if "NAME" not in path and not (TOP / path).exists()] == []


def test_completion(machine):
    machine.finish()
    assert completions("co") == ["continue", "compare"]
    assert completions("start", "--y") == ["--yes"]
    assert completions("report", "--format", "h") == ["html"]
    assert completions("benchmarks", "pg") == ["pgbench"]
    assert completions("--root", machine.root, "report", "") == ["1"]
    assert completions("check", "") == []


def test_an_install_has_every_part_and_its_unit_names_its_binary(tmp_path):
    if not (BOOTSIFT.parent / "cmake_install.cmake").exists():
        pytest.skip("needs the binary's build directory")
    install = ["cmake", "--install", BOOTSIFT.parent, "--prefix", "/opt/b"]
    subprocess.run(install, check=True, env=os.environ | {"DESTDIR": str(tmp_path)})
    parts = "bin/bootsift share/man/man1/bootsift.1 share/bash-completion/completions/bootsift"
    for part in f"{parts} share/bootsift/presets/redis.toml share/doc/bootsift/examples/pti.toml".split():
        assert (tmp_path / "opt/b" / part).is_file()
    unit = (tmp_path / "opt/b/lib/systemd/system/bootsift.service").read_text()
    assert 'ExecStart="/opt/b/bin/bootsift" resume' in unit
