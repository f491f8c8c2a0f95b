"""bootsift, built for another architecture against Debian's libraries for it."""

import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from . import foreign
from .host import CHECKOUT, VmError, run, tool


@dataclass(frozen=True)
class Target:
    processor: str  # as `uname -m` and the compiler's name have it
    libraries: str  # the directory below /usr/lib
    loader: str
    emulator: str


TARGETS = {
    "i386": Target("i686", "i386-linux-gnu", "/lib/ld-linux.so.2", "qemu-i386"),
    "arm64": Target("aarch64", "aarch64-linux-gnu", "/lib/ld-linux-aarch64.so.1", "qemu-aarch64"),
}


def system_root(architecture: str) -> Path:
    """The libraries that the host's own build needs, for this architecture."""
    packages = run(str(CHECKOUT / "scripts/install-deps"), "--list", "build").stdout.split()
    return foreign.system_root(architecture, [name for name in packages if name.endswith("-dev")])


def build(architecture: str, cmake_options: Sequence[str] = ()) -> Path:
    """Brings build-ARCHITECTURE/bootsift up to date, with warnings as errors."""
    target, root = TARGETS[architecture], system_root(architecture)
    directory = CHECKOUT / f"build-{architecture}"
    libraries = f"{root}/usr/lib/{target.libraries}"
    # CMake remembers where it found each library, so another root needs a fresh start.
    cache = directory / "CMakeCache.txt"
    if cache.exists() and str(root) not in cache.read_text():
        cache.unlink()
    settings = {
        "CMAKE_SYSTEM_NAME": "Linux",
        "CMAKE_SYSTEM_PROCESSOR": target.processor,
        "CMAKE_CXX_COMPILER": tool(f"{target.processor}-linux-gnu-g++"),
        "CMAKE_SYSROOT": root,
        "CMAKE_LIBRARY_ARCHITECTURE": target.libraries,
        # Debian's cross compilers would otherwise prefer their own copy of the C library.
        "CMAKE_EXE_LINKER_FLAGS": f"-B{libraries} -L{libraries} "
        f"-Wl,-rpath-link,{libraries}:{root}/lib/{target.libraries}",
        "CMAKE_SKIP_RPATH": "ON",
        **{f"CMAKE_FIND_ROOT_PATH_MODE_{kind}": "ONLY" for kind in ("LIBRARY", "INCLUDE", "PACKAGE")},
        "CMAKE_FIND_ROOT_PATH_MODE_PROGRAM": "NEVER",
        "BOOTSIFT_WERROR": "ON",
        "BOOTSIFT_TESTS": "OFF",
    }
    environment = os.environ | {
        "PKG_CONFIG_SYSROOT_DIR": str(root),
        "PKG_CONFIG_LIBDIR": f"{libraries}/pkgconfig:{root}/usr/share/pkgconfig",
        "PKG_CONFIG_PATH": "",
    }
    options = [f"-D{name}={value}" for name, value in settings.items()]
    for arguments in (
        ["-S", str(CHECKOUT), "-B", str(directory), "-G", "Ninja", *options, *cmake_options],
        ["--build", str(directory), "--parallel", str(len(os.sched_getaffinity(0)))],
    ):
        if subprocess.run([tool("cmake"), *arguments], env=environment).returncode != 0:
            raise VmError(f"bootsift does not build for {architecture}")
    return directory / "bootsift"


def emulator(architecture: str) -> list[str]:
    """The words to put before a program of that architecture in order to run it here."""
    return [tool(TARGETS[architecture].emulator), "-L", str(system_root(architecture))]
