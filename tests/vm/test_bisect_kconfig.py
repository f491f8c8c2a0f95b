"""Finds the PTI option among those that differ between two real kernel configurations.

The host runs olddefconfig and the compiler on Debian's source; the guest's repository is a thin one.
"""

import bisection
import pytest
from vm import guest, history, linux
from vm.build_server import BUILD_TABLE

pytestmark = pytest.mark.slow

PLAN = f"""
name = "kconfig"

[bisect]
over = "kconfig"
repo = "linux"
good = "good.config"
bad = "bad.config"
benchmark = "syscall"
{BUILD_TABLE}{bisection.QUICK_SYSCALL}"""

# Each adds a file or two and changes no common header. The XZ filters depend on XZ_DEC, and some
# ciphers select hidden options, so olddefconfig has work to do.
ONLY_IN_BAD = """
CRC_CCITT CRC_ITU_T CRC4 CRC7 CRC64 CORDIC PRIME_NUMBERS
XZ_DEC XZ_DEC_X86 XZ_DEC_POWERPC XZ_DEC_IA64 XZ_DEC_ARM XZ_DEC_ARMTHUMB XZ_DEC_SPARC
CRYPTO_MD4 CRYPTO_MD5 CRYPTO_RMD160 CRYPTO_MICHAEL_MIC CRYPTO_SHA1 CRYPTO_SHA256 CRYPTO_SHA512 CRYPTO_SHA3
CRYPTO_CRC32 CRYPTO_XXHASH CRYPTO_BLOWFISH CRYPTO_CAST5 CRYPTO_CAST6 CRYPTO_AES CRYPTO_DES
""".split()
ONLY_IN_GOOD = ["CRC8", "PACKING"]

CULPRIT = f"CONFIG_{linux.PTI}=y"


def enabled(kconfig):
    return frozenset(line for line in kconfig.splitlines() if line.startswith("CONFIG_"))


def test_finds_the_pti_option_among_thirty(image, tmp_path):
    files = guest.plan_runner(PLAN)
    files.copy(f"{guest.PLAN_DIRECTORY}/linux", history.create(tmp_path / "linux", length=0).repository)
    with linux.workshop() as workshop:
        base = workshop.bootable_kconfig()
        good, bad = (
            workshop.configure(linux.with_options(base, dict.fromkeys(options, "y")))
            for options in (ONLY_IN_GOOD, [*ONLY_IN_BAD, linux.PTI])
        )
        chosen = {f"CONFIG_{name}=y" for name in [*ONLY_IN_GOOD, *ONLY_IN_BAD, linux.PTI]}
        assert chosen <= enabled(good) ^ enabled(bad)
        assert len(chosen) >= 30
        for name, kconfig in (("good", good), ("bad", bad)):
            workshop.warm_up(kconfig)
            files.write(f"{guest.PLAN_DIRECTORY}/{name}.config", kconfig)
        finished = bisection.run(image, files, workshop)

    bisection.assert_found(finished, CULPRIT)

    # Judged by what the compiler really used, no configuration was built twice.
    built = {build.release: enabled(build.kconfig) for build in finished.builds}
    assert None not in built
    assert len(set(built.values())) == len(finished.builds) == finished.report["bisect"]["builds"]
    assert len(built) < len(chosen) / 2
    assert {trial.release for trial in finished.trials} == built.keys()
    for trial in finished.trials:
        assert trial.pti == (CULPRIT in built[trial.release])
