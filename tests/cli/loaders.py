"""A fake machine for each loader. Each plays its loader's part from the files that bootsift wrote."""

import struct

from machine import Machine, snapshot

MACHINE_ID = "0123456789abcdef0123456789abcdef"
EFI_VARIABLES = "sys/firmware/efi/efivars"


def boot_setup(machine):
    """Every file that a run must leave as it was."""
    return {
        f"{top}/{name}": content
        for top in ("boot", "dev", "efi", "etc", EFI_VARIABLES)
        for name, content in snapshot(machine.root / top).items()
        if content is not None or "bootsift" in name or name == "kernel"
    }


def loader_variable(machine, name):
    return machine.root / EFI_VARIABLES / f"{name}-4a67b082-0a4c-41cf-b6c7-440b29bb8c4f"


def set_loader_variable(machine, name, text):
    machine.write(loader_variable(machine, name), b"\7\0\0\0" + f"{text}\0".encode("utf-16-le"))


def turn_on_secure_boot(machine):
    machine.write(f"{EFI_VARIABLES}/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c", b"\6\0\0\0\1")


def unified_image(release, line=None, **more):
    """The least PE file with a unified kernel image's sections."""
    sections = {".linux": b"kernel", ".uname": release.encode()}
    sections |= {f".{name}": content for name, content in more.items()}
    if line:
        sections[".cmdline"] = line.encode()
    head = b"MZ".ljust(0x3C, b"\0") + struct.pack("<I4sHH12xHH", 0x40, b"PE", 0x8664, len(sections), 0, 0)
    for index, (name, content) in enumerate(sections.items(), 1):
        head += struct.pack("<8sIIII16x", name.encode(), len(content), 512 * index, 512, 512 * index)
    return b"".join(part.ljust(512, b"\0") for part in (head, *sections.values()))


class Grub(Machine):
    def __init__(self, directory, **options):
        super().__init__(directory, "grub", **options)


class GrubOnBtrfs(Grub):
    def _install(self, kernels):
        super()._install(kernels)
        self.write("boot/efi/EFI/debian/grub.cfg", "search.fs_uuid 1234 root\nconfigfile $prefix/grub.cfg\n")
        self.write("proc/mounts", "/dev/sda2 / btrfs rw 0 0\n/dev/sda1 /boot/efi vfat rw 0 0\n")

    def _requests(self):
        return list(self.root.glob("boot/efi/EFI/bootsift/*"))

    def armed(self):
        assert "bootsift_next" not in self.grub_variables()
        pending = any("bootsift_next=1\n" in file.read_text() for file in self._requests())
        return self._grub_trial() if pending else None

    def _use_up_one_shot(self):
        [file] = self._requests()
        file.write_text(file.read_text().replace("bootsift_next=1\n", "bootsift_next=\n#"))


class GrubWithEnvBlock(Grub):
    """btrfs and no ESP, as openSUSE is under a BIOS. The partition's start is a plain file."""

    BLOCK = slice(256 * 1024, 256 * 1024 + 512)

    def _install(self, kernels):
        super()._install(kernels)
        menu = self.root / self.grub / "grub.cfg"
        header = 'load_env\nif [ "${env_block}" ]; then\n  set env_block="(${root})${env_block}"\nfi\n'
        menu.write_text(menu.read_text().replace("load_env\n", header))
        self._write_grubenv({"env_block": "512+1"})
        self.write("proc/mounts", "/dev/sda2 / btrfs rw 0 0\n")
        block = b"# GRUB Environment Block\nsaved_entry=kept\n".ljust(512, b"#")
        self.write("dev/sda2", b"\xaa" * self.BLOCK.start + block + b"\xbb" * 4096)

    def armed(self):
        assert "bootsift_next" not in self.grub_variables()
        pending = b"bootsift_next=1\n" in (self.root / "dev/sda2").read_bytes()[self.BLOCK]
        return self._grub_trial() if pending else None

    def _use_up_one_shot(self):
        partition = self.root / "dev/sda2"
        partition.write_bytes(partition.read_bytes().replace(b"bootsift_next=1\n", b"bootsift_next=\n#"))


class Bls(Machine):
    """As RHEL 8 is laid out: a separate /boot, and the command line in grubenv."""

    grub = "boot/grub2"
    grub_top = "boot"

    def __init__(self, directory, **options):
        super().__init__(directory, "bls", **options)

    def _install(self, kernels):
        self.write(
            "boot/grub2/grub.cfg",
            'load_env\nset default="${saved_entry}"\nset timeout=5\nset tuned_params=""\n'
            "search --fs-uuid --set=root 1234\ninsmod blscfg\nblscfg\nsource $prefix/custom.cfg\n",
        )
        self._write_grubenv({"saved_entry": f"{MACHINE_ID}-{kernels[-1]}", "kernelopts": self.home[1]})
        for release in kernels:
            self.add_entry(release, "$kernelopts $tuned_params")

    def add_entry(self, release, options):
        self.write(
            f"boot/loader/entries/{MACHINE_ID}-{release}.conf",
            f"title Linux ({release})\nlinux /vmlinuz-{release}\ninitrd /initrd.img-{release} $tuned_initrd\n"
            f"options {options}\ngrub_users $grub_users\ngrub_arg --unrestricted\n",
        )


class SystemdBoot(Machine):
    """As Debian lays it out: the ESP holds copies of the files in /boot."""

    def __init__(self, directory, **options):
        super().__init__(directory, "systemd-boot", **options)

    def _install(self, kernels):
        set_loader_variable(self, "LoaderInfo", "systemd-boot 252.39-1")
        self.write("efi/loader/loader.conf", "timeout 3\n")
        for release in kernels:
            self.write(f"efi/{MACHINE_ID}/{release}/linux", f"kernel {release}")
            self.write(f"efi/{MACHINE_ID}/{release}/initrd", f"initrd {release}")
            self.write(
                f"efi/loader/entries/{MACHINE_ID}-{release}.conf",
                f"title Linux\nversion {release}\noptions    {self.home[1]}\n"
                f"linux /{MACHINE_ID}/{release}/linux\ninitrd /{MACHINE_ID}/{release}/initrd\n",
            )

    def trial_entry(self):
        """The keys of the entry that the one-shot names."""
        variable = loader_variable(self, "LoaderEntryOneShot").read_bytes()
        assert variable[:4] == b"\7\0\0\0" and variable[-2:] == b"\0\0"
        [file] = self.root.glob(f"*/loader/entries/{variable[4:-2].decode('utf-16-le')}")
        return dict(line.split(" ", 1) for line in file.read_text().splitlines())

    def armed(self):
        if not loader_variable(self, "LoaderEntryOneShot").exists():
            return None
        entry = self.trial_entry()
        return (self.root / f"efi{entry['linux']}").read_text().removeprefix("kernel "), entry["options"]

    def _use_up_one_shot(self):
        loader_variable(self, "LoaderEntryOneShot").unlink()


class Kexec(Machine):
    def __init__(self, directory, **options):
        super().__init__(directory, "kexec", **options)

    def arguments(self):
        request = self.root / "run/bootsift/kexec"
        return request.read_text().splitlines() if request.exists() else None

    def armed(self):
        if not (arguments := self.arguments()):
            return None
        with open(arguments[3]) as image:
            return image.read().removeprefix("kernel "), arguments[4].removeprefix("--command-line=")

    def _use_up_one_shot(self):
        """A boot empties /run."""


class GrubDefault(Machine):
    def __init__(self, directory, **options):
        super().__init__(directory, "grub-default", **options)

    def armed(self):
        return self._grub_trial() if (self.root / "boot/grub/custom.cfg").exists() else None

    def _use_up_one_shot(self):
        """It is no one-shot. A trial that "dies" is a person choosing the old entry."""


class Efi(Machine):
    """A loader that bootsift does not know, in the firmware's only entry."""

    def __init__(self, directory, **options):
        super().__init__(directory, "efi", **options)

    def variable(self, name):
        return self.root / EFI_VARIABLES / f"{name}-8be4df61-93ca-11d2-aa0d-00e098032b8c"

    def _install(self, kernels):
        self.write("boot/efi/EFI/limine/limine.efi", "a loader")
        entry = struct.pack("<IH", 1, 4) + "Limine\0".encode("utf-16-le") + b"\x7f\xff\4\0"
        for name, value in {"Boot0000": entry, "BootOrder": b"\0\0", "BootCurrent": b"\0\0"}.items():
            self.write(self.variable(name), b"\7\0\0\0" + value)

    def armed(self):
        if not self.variable("BootNext").exists():
            return None
        [number] = struct.unpack("<H", self.variable("BootNext").read_bytes()[4:])
        entry = self.variable(f"Boot{number:04X}").read_bytes()[4:]
        path_at = 6 + len("bootsift trial\0") * 2
        line_at = path_at + struct.unpack_from("<H", entry, 4)[0]
        image = entry[path_at + 4:line_at - 6].decode("utf-16-le").replace("\\", "/")
        release = (self.root / f"boot/efi{image}").read_text().removeprefix("kernel ")
        return release, entry[line_at:-2].decode("utf-16-le")

    def _use_up_one_shot(self):
        self.variable("BootNext").unlink()


class RaspberryPi(Machine):
    CONFIG = "arm_64bit=1\nkernel=kernel8.img\nauto_initramfs=1\nos_prefix=current/\n[cm4]\notg_mode=1"

    def __init__(self, directory, **options):
        super().__init__(directory, "tryboot", **options)

    def _install(self, kernels):
        self.write("proc/device-tree/model", "Raspberry Pi 4 Model B Rev 1.4\0")
        self.write("boot/firmware/config.txt", self.CONFIG)
        self.write("boot/firmware/cmdline.txt", self.home[1] + "\n")

    def armed(self):
        if not (self.root / "run/bootsift/tryboot").exists():
            return None
        firmware = self.root / "boot/firmware"
        keys = dict(
            line.split("=", 1) for line in (firmware / "tryboot.txt").read_text().split() if "=" in line
        )
        kernel, line = ((firmware / keys[key][1:]).read_text() for key in ("kernel", "cmdline"))
        return kernel.removeprefix("kernel "), line.strip()

    def _use_up_one_shot(self):
        """A boot empties /run."""


ALL = [Machine, Grub, GrubOnBtrfs, GrubWithEnvBlock, Bls, SystemdBoot, Kexec, GrubDefault, Efi, RaspberryPi]
