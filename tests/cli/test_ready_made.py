"""Kernels that were built elsewhere: packages, tarballs, build trees, and images with their modules."""

import gzip
import io
import json
import os
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest
from machine import KERNELS, benchmark, snapshot
from packages import (
    KCONFIG, arm64_image, build_tree, deb, image, image_files, kernel_files, lay_out, module, module_files,
    rpm, tarball,
)

R = "6.8.0-1"
# The score is in a module, so it shows whose modules a trial had.
SHOW_MODULE = (
    'read -r release <"$ROOT/proc/sys/kernel/osrelease"; '
    'cat "$ROOT/lib/modules/$release/kernel/drivers/dummy.ko"'
)
SCORE = benchmark(f"{SHOW_MODULE} | tee -a seen")


def matrix(*kernels):
    return f"[matrix]\nkernels = {json.dumps(kernels)}\n{SCORE}"


def row(kernel, **keys):
    lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in {"kernel": kernel, **keys}.items())
    return f"[[config]]\n{lines}{SCORE}"


def refusal(machine, body, status=2):
    plan = machine.plan(body)
    before = snapshot(machine.root.parent)
    said = machine.run("check", plan, status=status).stderr
    assert snapshot(machine.root.parent) == before
    return " ".join(said.split())


def outcomes(report):
    return [(config["name"], config["status"]) for config in report["configs"]]


def scores_seen(machine):
    return sorted({int(line.split()[1]) for line in machine.lines("seen") if line.startswith("score")})


def kept_images(machine):
    return sorted(file.read_bytes() for file in machine.root.glob("var/lib/bootsift/kernels/*/vmlinuz"))


def assert_measured_and_cleaned(machine, body, **start):
    machine.run("start", machine.plan(body), "--yes", **start)
    assert outcomes(machine.run_to_end()) == [(R, "measured")]
    assert scores_seen(machine) == [1000]
    assert kept_images(machine) == [image(R, "1000")]
    modules = set(snapshot(machine.root / "lib/modules" / R))
    machine.run("clean")
    assert [path for path in snapshot(machine.root) if R in path or "kernels/" in path] == []
    return modules


def fedoras_core():
    return {f"lib/modules/{R}/vmlinuz": image(R, "1000"), f"lib/modules/{R}/config": KCONFIG}


def with_vmlinux(top=""):
    files = kernel_files(R) | {f"boot/vmlinux-{R}": "not the image"}
    return {top + name: content for name, content in files.items()}


KINDS = {
    **{f"deb-{how}": lambda path, how=how: deb(path, kernel_files(R), compression=how)
       for how in ("gzip", "xz", "zstd", "none")},
    "deb-usr": lambda path: deb(path, kernel_files(R, lib="usr/lib")),
    "deb-beside": lambda path: deb(
        path, module_files(R, lib="usr/lib") | {f"usr/lib/modules/{R}/vmlinuz": image(R, "1000")}),
    "rpm-zstd": lambda path: rpm(path, module_files(R) | fedoras_core()),
    "rpm-gzip": lambda path: rpm(path, kernel_files(R), "w6.gzdio"),
    "rpm-linked": lambda path: rpm(
        path, kernel_files(R), "w2.xzdio", install=f"ln boot/vmlinuz-{R} lib/modules/{R}/vmlinuz"),
    **{f"tar{how}": lambda path, how=how: tarball(path, with_vmlinux(), *filter(None, [how]))
       for how in ("", "--gzip", "--bzip2", "--xz", "--zstd")},
    "tar-of-a-kept-kernel": lambda path: tarball(
        path, kernel_files(R) | {f"lib/modules/{R}/built-by-bootsift": "another machine's mark"}),
    "tar-in-a-folder": lambda path: tarball(path, with_vmlinux("tär-install/"), "--format=pax"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_archive_is_told_by_its_content_measured_and_cleaned(machine, kind):
    KINDS[kind](machine.work / "kernel")
    modules = assert_measured_and_cleaned(machine, matrix("kernel"))
    assert "modules.dep.bin" in modules and not {"vmlinuz", "build"} & modules
    assert not (machine.work / "kernel.script-ran").exists()


@pytest.mark.parametrize("line", ["drivers/dummy.o", "drivers/dummy.ko", "kernel/drivers/dummy.ko"])
def test_a_build_tree_is_only_read_and_gives_the_modules_in_its_order(machine, line):
    tree = build_tree(machine.work / "objects", R, line=line)
    before = snapshot(tree)
    modules = assert_measured_and_cleaned(machine, row("objects"))
    assert {name for name in modules if name.endswith(".ko")} == {"kernel/drivers/dummy.ko"}
    assert {"modules.order", "modules.builtin"} <= modules
    assert snapshot(tree) == before


@pytest.mark.parametrize("missing", ["drivers/dummy.ko", "arch/x86/boot/bzImage", "modules.order"])
def test_an_unfinished_build_tree_is_refused(machine, missing):
    (build_tree(machine.work / "objects", R) / missing).unlink()
    assert f"is not finished: {missing} is missing. Run `make` there" in refusal(machine, row("objects"))


@pytest.mark.parametrize("files, words", [
    ({"drivers/dummy.ko": module("6.7.0")}, "its modules are 6.7.0"),
    ({"arch/x86/boot/bzImage": image("6.7.0")}, "its image is still 6.7.0"),
    ({".config": KCONFIG + "CONFIG_MODULE_SIG_FORCE=y\n"}, "loads only signed modules"),
])
def test_a_build_tree_whose_modules_would_not_load_is_refused(machine, files, words):
    lay_out(build_tree(machine.work / "objects", R), files)
    assert words in refusal(machine, row("objects"))


@pytest.mark.parametrize("modules", ["out", "out/lib/modules", f"out/lib/modules/{R}", "~/out"])
def test_an_image_takes_the_modules_that_are_named(machine, modules):
    lay_out(machine.work / "out", kernel_files(R))
    body = row(f"out/boot/vmlinuz-{R}", modules=modules)
    assert_measured_and_cleaned(machine, body, env={"HOME": str(machine.work)})


@pytest.mark.parametrize("modules", ["out", "out/lib/modules/6.7.0"])
def test_modules_of_another_release_are_refused(machine, modules):
    lay_out(machine.work / "out", image_files(R) | module_files("6.7.0"))
    assert "its " in refusal(machine, row(f"out/boot/vmlinuz-{R}", modules=modules)).split("Name")[1]


def split_packages(directory, release, score=1000, version="1"):
    extra = {f"lib/modules/{release}/kernel/extra.ko": module(release)}
    parts = {
        "image": image_files(release, str(score)), "modules": module_files(release, score), "extra": extra,
    }
    for name, files in parts.items():
        deb(directory / f"{name}-{release}_{version}.deb", files, version)
    return [f"{name}-{release}_{version}.deb" for name in parts]


def test_a_list_of_packages_makes_one_kernel(machine):
    names = split_packages(machine.work, R)
    assert "kernel/extra.ko" in assert_measured_and_cleaned(machine, row(names[::-1]))


def test_fedoras_core_and_modules_make_one_kernel(machine):
    rpm(machine.work / "core.rpm", fedoras_core())
    rpm(machine.work / "modules.rpm", module_files(R))
    assert_measured_and_cleaned(machine, matrix("*.rpm"))


def test_parts_that_make_no_kernel_are_refused(machine):
    one, other = split_packages(machine.work, R), split_packages(machine.work, "6.9.0")
    again = split_packages(machine.work, R, 900, version="2")
    assert "List the packages of one kernel" in refusal(machine, row([one[0], other[1]]))
    assert "not the parts of one kernel" in refusal(machine, row([one[0], again[0]]))
    assert "not the parts of one kernel" in refusal(machine, row([one[0], one[1], again[1]]))
    assert "no kernel image" in refusal(machine, row(one[1]))
    assert "none of its modules" in refusal(machine, row(one[0]), status=1)


def test_a_glob_groups_packages_keeps_builds_apart_and_passes_over_the_rest(machine):
    debs = machine.work / "debs"
    split_packages(debs, "6.10.0", 700)
    first, second = split_packages(debs, R, 800)[0], split_packages(debs, R, 900, version="2")[0]
    deb(debs / "headers.deb", {f"usr/src/linux-headers-{R}/.config": KCONFIG})
    deb(debs / "dbg.deb", {f"usr/lib/debug/{name}": content for name, content in kernel_files(R).items()})
    deb(debs / "libc-dev.deb", {"usr/include/linux/types.h": "types"})
    lay_out(debs, {"linux.changes": "Format: 1.8"})
    report = machine.finish(matrix("debs/*"))
    assert outcomes(report) == [(first, "measured"), (second, "measured"), ("6.10.0", "measured")]
    assert scores_seen(machine) == [700, 800, 900]


def test_files_of_one_name_and_release_are_told_apart_by_their_paths(machine):
    paths = [deb(machine.work / f"{score}/k.deb", kernel_files(R, score)) for score in (800, 900)]
    assert "Name its files, such as" in refusal(machine, row("*/k.deb"))
    assert outcomes(machine.finish(matrix("*/k.deb"))) == [(str(path), "measured") for path in paths]
    assert scores_seen(machine) == [800, 900]


def test_a_plans_directory_is_no_glob(machine):
    machine.work = machine.work.rename(machine.work.with_name("work [1]"))
    deb(machine.work / "a.deb", kernel_files(R))
    assert outcomes(machine.finish(matrix("*.deb"))) == [(R, "measured")]


@pytest.mark.parametrize("kind", ["deb-gzip", "deb-xz", "deb-zstd", "rpm-gzip", "tar--gzip", "tar--bzip2"])
@pytest.mark.parametrize("harm", ["half", "end", "byte"])
def test_a_damaged_archive_is_refused(machine, kind, harm):
    path = KINDS[kind](machine.work / "kernel")
    whole = bytearray(path.read_bytes())
    if harm == "byte":
        whole[-10_000] ^= 1
    path.write_bytes(whole[:{"half": len(whole) // 2, "end": -3, "byte": None}[harm]])
    assert f"{path} is damaged or cut short" in refusal(machine, matrix("kernel"))


def test_an_rpm_of_format_6_is_not_called_damaged(machine):
    (machine.work / "k.rpm").write_bytes(b"\xed\xab\xee\xdb\4".ljust(4096, b"\0"))
    assert "rpm2archive" in refusal(machine, matrix("k.rpm"))


def test_a_tarball_that_is_cut_between_two_files_is_refused(machine):
    path = tarball(machine.work / "k.tar", kernel_files(R))
    with tarfile.open(path) as archive:
        last = archive.getmembers()[-1].offset
    os.truncate(path, last)
    assert "damaged or cut short" in refusal(machine, matrix("k.tar"))


@pytest.mark.parametrize("content", ["", "<html>Not found</html>"])
def test_a_failed_download_is_no_image_and_is_not_passed_over(machine, content):
    deb(machine.work / "a.deb", kernel_files(R))
    lay_out(machine.work, {"b.deb": content})
    for name in ("b.deb", "*.deb"):
        assert "b.deb is damaged" in refusal(machine, matrix(name))


@pytest.mark.parametrize("files, words", [
    ({"usr/include/a.h": "a"}, "has no kernel"),
    ({f"boot/vmlinuz-{R}": arm64_image(R)}, "another architecture: aarch64, and this machine is x86_64"),
    ({f"boot/vmlinuz-{R}": gzip.compress(arm64_image(R))}, "another architecture: aarch64"),
    ({f"boot/vmlinux-{R}": "ELF", f"boot/config-{R}": "CONFIG_PPC=y\n"}, "another architecture: ppc"),
    ({f"boot/vmlinuz-{R}": image(R)[:5000]}, "is cut short"),
    (image_files(R) | module_files("6.9.0"), "holds parts of two kernels"),
], ids=["empty", "arm64", "gzipped", "ppc", "short", "two"])
def test_a_package_without_a_kernel_for_this_machine_is_refused(machine, files, words):
    machine.write("proc/sys/kernel/arch", "x86_64\n")
    path = deb(machine.work / "k.deb", files)
    said = refusal(machine, matrix("k.deb"))
    assert words in said and str(path) in said


def append(path, *entries):
    """Each entry is the attributes of a TarInfo."""
    with tarfile.open(path, "a") as archive:
        for attributes in entries:
            entry = tarfile.TarInfo()
            for name, value in attributes.items():
                setattr(entry, name, value)
            archive.addfile(entry, io.BytesIO())


@pytest.mark.parametrize("way", ["dots", "absolute", "symlink", "over-symlink", "hard", "hard-to-symlink"])
def test_a_path_that_leaves_the_archive_is_refused(machine, way):
    outside = str(machine.work / "outside")
    link = {"name": "link", "type": tarfile.SYMTYPE, "linkname": outside}
    append(tarball(machine.work / "k.tar", kernel_files(R)), *{
        "dots": [{"name": "boot/../../outside"}],
        "absolute": [{"name": outside}],
        "symlink": [link, {"name": "link/file"}],
        "over-symlink": [link, {"name": "./link"}],
        "hard": [{"name": "hard", "type": tarfile.LNKTYPE, "linkname": outside}],
        "hard-to-symlink": [link, {"name": "hard", "type": tarfile.LNKTYPE, "linkname": "link"}],
    }[way])
    assert "k.tar has a path that leaves it" in refusal(machine, matrix("k.tar"))


def test_a_name_that_no_file_system_takes_is_refused(machine):
    append(tarball(machine.work / "k.tar", kernel_files(R)), {"name": "n" * 256})
    assert "too long to unpack" in refusal(machine, matrix("k.tar"))


def with_huge_module(path, release, size):
    top = lay_out(path.with_name("top"), kernel_files(release))
    os.truncate(top / f"lib/modules/{release}/kernel/drivers/dummy.ko", size)
    subprocess.run(["tar", "-C", top, "--sparse", "-cf", path, "."], check=True)
    shutil.rmtree(top)


def test_an_archive_past_the_limit_is_refused(machine):
    with_huge_module(machine.work / "k.tar", R, 33 << 30)
    assert "k.tar unpacks to more than the limit of 32 GiB" in refusal(machine, matrix("k.tar"))


def test_kernels_that_the_disk_cannot_hold_are_refused(machine):
    size = 31 << 30
    for number in range(shutil.disk_usage(machine.root).free // size + 1):
        with_huge_module(machine.work / f"{number}.tar", f"7.{number}.0", size)
    assert "MiB free, and the ready-made kernels need about" in refusal(machine, matrix("*.tar"), status=1)


def test_unpacked_files_are_this_users_and_have_plain_modes(machine):
    path = tarball(machine.work / "k.tar", kernel_files(R), "--owner=1234", "--group=1234", "--mode=6777")
    append(path, {"name": f"lib/modules/{R}/pipe", "type": tarfile.FIFOTYPE})
    machine.start(matrix("k.tar"))
    files = [*machine.root.glob(f"lib/modules/{R}/**/*"), *machine.root.glob("var/lib/bootsift/kernels/*/*")]
    assert {"dummy.ko", "vmlinuz"} <= {file.name for file in files} and "pipe" not in {f.name for f in files}
    assert {(file.stat().st_uid, file.stat().st_mode & 0o6022) for file in files} == {(os.getuid(), 0)}


@pytest.mark.parametrize("change", ["replaced", "removed", "rebuilt"])
def test_a_kernel_that_changes_before_its_turn_is_not_measured(machine, change):
    deb(machine.work / "k.deb", kernel_files(R))
    build_tree(machine.work / "objects", R)
    machine.start(name="first")
    machine.start(matrix("objects" if change == "rebuilt" else "k.deb"), file="second.toml")
    deb(machine.work / "k.deb", kernel_files(R, 900))
    lay_out(machine.work, {"objects/drivers/dummy.ko": module(R, 900)})
    if change == "removed":
        (machine.work / "k.deb").unlink()
    (config,) = machine.run_to_end(status=None)["configs"]
    assert config["status"] == "mismatch" and "since the run was started" in config["problem"]
    assert kept_images(machine) == [] and not (machine.root / "lib/modules" / R).exists()


@pytest.mark.parametrize("release, words", [
    (KERNELS[-1], "as is the running kernel"), (KERNELS[0], "as is an installed kernel"),
    (R, "holds files that bootsift did not put there"),
])
def test_a_release_that_is_the_owners_is_refused(machine, release, words):
    machine.write(f"lib/modules/{R}/modules.dep", "the owner's")
    deb(machine.work / "k.deb", kernel_files(release))
    said = refusal(machine, matrix("k.deb"), status=1)
    assert words in said and "LOCALVERSION" in said


def test_a_plain_image_does_not_borrow_an_installed_kernels_modules_unless_told_to(machine):
    lay_out(machine.root, kernel_files(R))
    lay_out(machine.work, {"copy": image(R, "1000"), "other": image(R, "other")})
    machine.run("check", machine.plan(row("copy")))
    assert f'modules = "/lib/modules/{R}"' in refusal(machine, row("other"), status=1)
    before = snapshot(machine.root / "lib")
    assert outcomes(machine.finish(row("other", modules=f"/lib/modules/{R}"))) == [(R, "measured")]
    assert snapshot(machine.root / "lib") == before and kept_images(machine) == []


def test_a_plain_image_does_not_borrow_a_packages_modules(machine):
    deb(machine.work / "k.deb", kernel_files(R))
    lay_out(machine.work, {"other": image(R, "other")})
    assert "would boot with the modules of" in refusal(machine, matrix("k.deb", "other"), status=1)
    machine.finish(matrix("k.deb"))
    assert "would boot with that kernel's modules" in refusal(machine, matrix("other"), status=1)


@pytest.mark.parametrize("initrd", ["mine.img", ""])
def test_an_initrd_is_not_ignored(machine, initrd):
    deb(machine.work / "k.deb", kernel_files(R))
    assert "remove 'initrd'" in refusal(machine, row("k.deb", initrd=initrd), status=1)


def test_out_of_tree_modules_that_it_lacks_are_named(machine):
    machine.write("proc/modules", "zfs 1 0 - Live 0x0 (PO)\ndummy 1 0 - Live 0x0 (O)\n")
    deb(machine.work / "k.deb", kernel_files(R))
    said = machine.run("check", machine.plan(matrix("k.deb")))
    assert f"kernel {R} lacks the out-of-tree modules zfs, which" in " ".join(said.stderr.split())


def test_secure_boot_needs_a_signed_image_or_post(machine):
    machine.write("sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c", b"\6\0\0\0\1")
    deb(machine.work / "k.deb", kernel_files(R))
    deb(machine.work / "signed.deb", module_files(R) | image_files(R, signed=True))
    assert "would reject the unsigned kernel" in refusal(machine, matrix("k.deb"), status=1)
    machine.run("check", machine.plan(matrix("signed.deb")))
    machine.run("check", machine.plan(matrix("k.deb") + '[build]\npost = "true"\n'))


@pytest.fixture
def no_compiler(machine, monkeypatch):
    tools = machine.work / "tools"
    lay_out(tools, {name: Path(shutil.which(name)) for name in ("cat", "tee", "rm", "sh", "grep")})
    return lambda: monkeypatch.setenv("PATH", str(tools))


def bisection(**ends):
    keys = "".join(f"{end} = {json.dumps(value)}\n" for end, value in ends.items())
    test = f'{{ {SHOW_MODULE}; }} | grep -q "score 1000"'
    return f'[bisect]\nover = "kernels"\ncandidates = ["debs/*.deb"]\ntest = {json.dumps(test)}\n{keys}'


@pytest.mark.parametrize("ends", [
    {}, {"good": "7.8.0", "bad": "7.11.*"}, {"good": "debs/image-7.8.0_1.deb", "bad": "modules-7.11.0_1.deb"},
], ids=["left out", "releases", "files"])
def test_packages_are_bisected_with_no_compiler(machine, no_compiler, ends):
    for minor in range(7, 13):
        split_packages(machine.work / "debs", f"7.{minor}.0", 1000 if minor < 10 else 900)
    no_compiler()
    assert culprits(machine.finish(bisection(**ends))) == ["7.10.0"]
    booted = {release for release, _ in machine.history}
    assert ({"7.7.0", "7.12.0"} <= booted) if not ends else not {"7.7.0", "7.12.0"} & booted


def test_builds_of_one_release_are_bisected_by_their_files(machine):
    for version in (8, 9, 10, 11):
        deb(machine.work / f"debs/k_{version}.deb", image_files(R, str(version))
            | module_files(R, 1000 if version < 10 else 900), str(version))
    assert "matches 4 candidates" in refusal(machine, bisection(good=R))
    assert culprits(machine.finish(bisection())) == ["k_10.deb"]


def culprits(report):
    return report["bisect"]["culprits"]
