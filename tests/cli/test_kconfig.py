"""Kconfig lines, kconfig bisections, `trim`, and what `check` says of builds, with a stand-in for make."""

import re
import shutil

import pytest
from history import SCORE, Repository, bisection
from machine import benchmark, toml_keys

KCONFIG = """
config EXPERT
\tbool "Expert"
config RT
\tbool "Real time"
\tdepends on EXPERT
config FAST
\tbool "Fast"
\tdefault y
"""
# FAST has its default, RT is lost without EXPERT, and a module has the name of its option.
MAKEFILE = """
-include $(O)/.config
olddefconfig:
\tgrep -q CONFIG_FAST $(O)/.config || echo CONFIG_FAST=y >> $(O)/.config
\tgrep -q EXPERT=y $(O)/.config || sed -i /CONFIG_RT/d $(O)/.config
localmodconfig:
\ttr a-z A-Z < $$LSMOD | sed 's/.*/CONFIG_&=m/' > $(O)/.config
all: $(subst ",,$(CONFIG_EFI_SBAT_FILE) $(CONFIG_SYSTEM_TRUSTED_KEYS))
\tcp $(O)/.config $(O)/bzImage
image_name: ; @echo bzImage
kernelrelease: ; @echo 7.0$(LOCALVERSION)$(if $(CONFIG_FAST),,-slow)
"""
DISTRIBUTION = "CONFIG_DEBUG_INFO=y\nCONFIG_DEBUG_INFO_BTF=y\n" + "".join(
    f"CONFIG_DRIVER_{number}=m\n" for number in range(4000)
)


def plan(machine, base, lines=(), benchmarks=SCORE, **build):
    """One built kernel, from `base` and `lines`, against the running one."""
    (machine.work / "base").write_text(base)
    settings = toml_keys({"repo": "linux", "kconfig": ["base", *lines]} | build)
    return f'[build]\n{settings}[[config]]\nkernel = "running"\n[[config]]\nref = "main"\n{benchmarks}'


@pytest.fixture(autouse=True)
def source(machine):
    repository = Repository(machine)
    repository.commit("Kconfig", text=KCONFIG)
    repository.commit("Makefile", text=MAKEFILE)
    return repository


def built_kconfig(machine):
    (file,) = machine.root.glob("var/lib/bootsift/kernels/*/config")
    return file.read_text().splitlines()


def check(machine, body, status=0):
    done = machine.run("check", machine.plan(body), status=status)
    return " ".join((done.stdout + done.stderr).split())


def load(machine, *modules, taint=""):
    machine.write("proc/modules", "".join(f"{name} 4096 0 - Live 0x0 {taint}\n" for name in modules))


def path_with(machine, *programs):
    """A [build] env whose PATH has these programs and no others."""
    directory = machine.work / "bin"
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir()
    for program in programs:
        (directory / program).symlink_to("/bin/true")
    return f'[build.env]\nPATH = "{directory}"\n'


@pytest.mark.parametrize(
    "line, reason",
    [
        ("CONFIG_RT=y", "it depends on EXPERT (but CONFIG_EXPERT=n)"),
        ("# CONFIG_RTT is not set", "this revision has no such option. Did you mean 'CONFIG_RT'?"),
    ],
)
def test_a_line_that_did_not_take_is_named_and_not_measured(machine, line, reason):
    machine.run("start", "--yes", machine.plan(plan(machine, "CONFIG_A=y\n", [line])))
    machine.run_to_end(status=None)
    row = machine.report()["configs"][1]
    assert row["status"] == "mismatch"
    assert row["problem"] == f"'{line}' did not take: {reason}"
    assert not any(release.startswith("7.0") for release, _ in machine.history)


def test_a_distributions_files_are_dropped_and_the_plans_own_are_kept(machine, source):
    source.commit("mine.pem")
    base = 'CONFIG_EFI_SBAT_FILE="kernel.sbat"\nCONFIG_SYSTEM_TRUSTED_KEYS="certs/rhel.pem"\n'
    machine.finish(plan(machine, base, ['CONFIG_SYSTEM_TRUSTED_KEYS="mine.pem"']))
    assert {'CONFIG_EFI_SBAT_FILE=""', 'CONFIG_SYSTEM_TRUSTED_KEYS="mine.pem"'} <= set(built_kconfig(machine))


def test_a_line_that_bootsift_would_overrule_is_refused(machine):
    said = check(machine, plan(machine, "CONFIG_A=y\n", ["CONFIG_LOCALVERSION_AUTO=y"]), status=1)
    assert "CONFIG_LOCALVERSION_AUTO=y cannot take effect" in said


def test_a_fragments_line_that_kconfig_would_ignore_is_an_error(machine):
    (machine.work / "fragment").write_text("CONFIG_EXPERT=y\nRT=y\n")
    said = check(machine, plan(machine, "CONFIG_A=y\n", ["fragment"]), status=2)
    assert "fragment: the line 'RT=y' would be ignored" in said


def bisect_kconfig(machine, good, bad, **build):
    (machine.work / "good").write_text(good)
    (machine.work / "bad").write_text(bad)
    return machine.finish(bisection(over="kconfig", build={"command": None} | build))["bisect"]


def test_a_bisection_compares_its_ends_as_they_were_completed(machine):
    found = bisect_kconfig(machine, "CONFIG_A=y\n", "CONFIG_A=y\nCONFIG_B=y\n# CONFIG_FAST is not set\n")
    assert found["culprits"] == ["# CONFIG_FAST is not set"]


def test_ends_that_are_completed_alike_are_no_regression(machine):
    found = bisect_kconfig(machine, "CONFIG_A=y\n", "CONFIG_A=y\nCONFIG_FAST=y\n")
    assert (found["outcome"], found["culprits"]) == ("no-regression", [])
    assert "Both ends came out as the same kernel" in found["notes"][0]


def test_an_option_that_a_command_leaves_to_its_default_can_be_the_culprit(machine):
    command = """grep -q CONFIG_FAST "$BOOTSIFT_KCONFIG" || slow=-slow; cd "$BOOTSIFT_OUT"
        echo "7.0$BOOTSIFT_LOCALVERSION$slow" | tee release > vmlinuz"""
    found = bisect_kconfig(machine, "# CONFIG_FAST is not set\n", "CONFIG_B=y\n", command=command)
    assert found["culprits"] == ["# CONFIG_FAST is left out"]


def test_trim_keeps_what_is_loaded_built_in_asked_for_or_loaded_under_try(machine):
    loads = benchmark(
        setup='echo "driver_2 1 0 - Live 0x0" >> "$ROOT/proc/modules"',
        teardown='sed -i /driver_2/d "$ROOT/proc/modules"',
    )
    load(machine, "driver_1")
    machine.write(f"lib/modules/{machine.home[0]}/modules.builtin", "kernel/fs/driver-3.ko\n")
    machine.write("etc/fstab", "/dev/sdb /data driver_4 noauto 0 0\n")
    body = plan(machine, DISTRIBUTION, ["CONFIG_DRIVER_5=m"], loads, trim=True)
    assert "Not tried yet: work" in check(machine, body)
    machine.run("try", machine.plan(body))
    assert "Not tried" not in check(machine, body)

    machine.start(body)

    kept = {line for line in built_kconfig(machine) if not line.startswith("#")}
    assert kept == {"CONFIG_FAST=y", *(f"CONFIG_DRIVER_{number}=m" for number in range(1, 6))}


def test_trim_keeps_btf_for_a_bpf_tool(machine):
    body = plan(machine, DISTRIBUTION, benchmarks=benchmark(setup="true bpftrace"), trim=True)
    machine.start(body + '[build.env]\nPAHOLE = "true"\n')
    assert "CONFIG_DEBUG_INFO_BTF=y" in built_kconfig(machine)


def test_trim_says_when_no_module_is_loaded(machine):
    assert "/proc/modules lists nothing" in check(machine, plan(machine, "CONFIG_A=m\n", trim=True))


def test_missing_tools_are_named_unless_the_build_is_not_made_with_them(machine):
    base = "CONFIG_DEBUG_INFO_BTF=y\nCONFIG_KERNEL_ZSTD=y\n"
    said = check(machine, plan(machine, base) + path_with(machine, "make", "gcc", "ld") + 'LLVM = "-19"\n', 1)
    assert re.findall(r"needs? (\S+), which is not on", said) == ["clang-19", "ld.lld-19", "pahole", "zstd"]

    check(machine, plan(machine, base, trim=True) + path_with(machine, "make", "gcc", "ld", "perl", "zstd"))
    check(machine, plan(machine, base, command="true") + path_with(machine))


def test_out_of_tree_modules_are_named_and_refused_for_the_root_file_system(machine):
    load(machine, "zfs", "nvidia", taint="(POE)")
    body = plan(machine, "CONFIG_A=y\n")
    assert "the out-of-tree modules zfs, nvidia are loaded now" in check(machine, body)
    machine.write("proc/mounts", "pool/root / zfs rw 0 0\n")
    assert "the root file system is zfs" in check(machine, body, status=1)


def test_a_long_build_is_counted_and_trim_is_suggested(machine):
    said = check(machine, plan(machine, DISTRIBUTION.replace("DEBUG_INFO", "OTHER"), jobs=1))
    assert re.search(r"Time about 3h.* with 3h.* for 1 build \(guessed from the kconfig\)", said)
    assert "With [build] trim = true" in said
    assert "trim = true" not in check(machine, plan(machine, "CONFIG_A=y\n", jobs=1))


def test_an_earlier_build_is_the_estimate_and_flags_add_no_build(machine):
    (machine.work / "base").write_text("CONFIG_A=y\n")
    matrix = '[matrix]\nkernels = [{ ref = "main" }]\n[matrix.flags]\npti = ["pti=on", "pti=off"]\n'
    body = f'[build]\nrepo = "linux"\nkconfig = "base"\n{matrix}{SCORE}'
    machine.finish(body)
    assert "for 1 build (as in an earlier run)" in check(machine, body)
