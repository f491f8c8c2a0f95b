"""Small kernels, packed by the tools that pack real ones."""

import random
import struct
import subprocess
import tempfile
from pathlib import Path

KCONFIG = "CONFIG_X86_64=y\nCONFIG_MODULES=y\nCONFIG_DUMMY=m\n"


def image(release, build="", signed=False):
    """The least 64-bit bzImage. Its padding does not compress, so that there is something to damage."""
    head = bytearray(0x400)
    struct.pack_into("<4sH6xH", head, 0x202, b"HdrS", 0x20F, 0x100)
    struct.pack_into("<HI", head, 0x236, 1, 2047)
    struct.pack_into("<I", head, 0x1F4, 1000)
    struct.pack_into("128s", head, 0x300, f"{release} (a@b) {build}".encode())
    if signed:
        struct.pack_into("<2s58xI4sH18xH106xI32xII", head, 0, b"MZ", 0x40, b"PE", 0x8664, 0x20B, 6, 1, 1)
    return bytes(head) + random.Random(1).randbytes(20_000)


def arm64_image(release):
    return bytes(0x38) + b"ARM\x64" + bytes(1000) + f"Linux version {release} (a@b)".encode()


def module(release, score=1000):
    return f"vermagic={release} SMP\nscore {score}\n"


def image_files(release, build="", signed=False):
    return {f"boot/vmlinuz-{release}": image(release, build, signed)}


def module_files(release, score=1000, lib="lib"):
    return {
        f"boot/config-{release}": KCONFIG,
        f"{lib}/modules/{release}/kernel/drivers/dummy.ko": module(release, score),
        f"{lib}/modules/{release}/modules.order": "kernel/drivers/dummy.ko\n",
        f"{lib}/modules/{release}/build": Path("/usr/src/linux"),
    }


def kernel_files(release, score=1000, lib="lib"):
    return image_files(release, str(score)) | module_files(release, score, lib)


def lay_out(directory, files):
    """A Path stands for a link to it."""
    for name, content in files.items():
        file = directory / name
        file.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            file.symlink_to(content)
        else:
            file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return directory


def pack(path, files, command):
    """`command` makes the words that pack a directory."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        top = lay_out(Path(scratch, "top"), files)
        subprocess.run(command(top), check=True, capture_output=True)
    return path


def deb(path, files, version="1", compression="gzip"):
    control = f"Package: linux\nVersion: {version}\nArchitecture: all\nMaintainer: a <a@b>\nDescription: c\n"

    def command(top):
        (top / "DEBIAN").chmod(0o755)
        (top / "DEBIAN/postinst").chmod(0o755)
        return ["dpkg-deb", f"-Z{compression}", "--build", top, path]

    scripts = {"DEBIAN/control": control, "DEBIAN/postinst": f"#!/bin/sh\ntouch {path}.script-ran\n"}
    return pack(path, files | scripts, command)


def tarball(path, files, *options):
    return pack(path, files, lambda top: ["tar", "-C", top, *options, "-caf", path, "."])


def rpm(path, files, payload="w3.zstdio", install=""):
    def command(top):
        spec = top.with_name("kernel.spec")
        spec.write_text(
            "Name: kernel\nVersion: 1\nRelease: 1\nSummary: a\nLicense: b\nAutoReqProv: no\n%description\nc\n"
            f"%install\ncp -a {top}/. %{{buildroot}}\ncd %{{buildroot}}\n{install}\n%files\n/*\n"
        )
        macros = {
            "_topdir": top.parent, "_dbpath": top.parent, "_rpmdir": path.parent, "_rpmfilename": path.name,
            "_binary_payload": payload, "__os_install_post": "%{nil}", "_rpmformat": 4,
        }
        return ["rpmbuild", "-bb", *(f"--define={name} {value}" for name, value in macros.items()), spec]

    return pack(path, files, command)


def build_tree(directory, release, score=1000, line="drivers/dummy.o"):
    return lay_out(directory, {
        ".config": KCONFIG,
        "Makefile": "all:\n\ttouch make-ran\n",
        "include/config/kernel.release": f"{release}\n",
        "arch/x86/boot/bzImage": image(release, str(score)),
        "vmlinux": "not the image",
        "modules.order": f"{line}\n",
        "modules.builtin": "kernel/fs/ext4/ext4.ko\n",
        "drivers/dummy.ko": module(release, score),
        "drivers/stale.ko": "from an earlier kconfig",
    })
