"""Runs a plan in the small machine, while the host only watches."""

import argparse
import shutil
import sys
import tempfile
import time
from pathlib import Path

from . import guest, small
from .disk import Disk
from .host import CHECKOUT, VmError, note
from .qemu import Machine
from .tree import Tree

DAY = 24 * 3600.0

# What GRUB, the kernel and init say in every boot. console.log keeps it.
ROUTINE = ("Booting `", "umount: dev", "system is going down", "Sent SIG", "Requesting system", "] reboot: ")


class Progress:
    """Shows the guest's console, with a short line for each boot."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._reboots = 0

    def __call__(self, line: str) -> None:
        minutes, seconds = divmod(int(time.monotonic() - self._started), 60)
        for boot in guest.boots([line]):
            name = f"boot {self._reboots}" if self._reboots else "power on"
            where = "trial" if boot.marker else "home"
            pti = "on" if boot.pti else "off"
            note(f"{minutes:3}:{seconds:02}  {name}: {where}, Linux {boot.release}, PTI {pti}")
            self._reboots += 1
        if line.strip() and not any(text in line for text in ("guest: ", *ROUTINE)):
            note(f"{'':10}{line}")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/demo",
        description="Run a plan in a small virtual machine with real GRUB and Debian's 6.1 and "
        "6.12 kernels. Nothing changes how this machine boots.",
    )
    add = parser.add_argument
    add("plan", nargs="?", type=Path, default=CHECKOUT / "examples/pti.toml", metavar="PLAN",
        help="the plan to run (default: examples/pti.toml)")
    add("--output", type=Path, default=CHECKOUT / "build/demo", metavar="DIR",
        help="where the run's files and the console log go (default: build/demo)")
    add("--file", type=Path, action="append", default=[], metavar="PATH",
        help="put this file or directory beside the plan; may be repeated")
    add("--program", action="append", default=[], metavar="NAME",
        help="put this program of the host in the guest's PATH; may be repeated")
    add("--kvm", action="store_true", help="use KVM in place of software emulation")
    return parser.parse_args()


def guest_files(plan: Path, files: list[Path], programs: list[str]) -> Tree:
    tree = Tree()
    for path in files:
        tree.copy(f"{guest.PLAN_DIRECTORY}/{path.resolve().name}", path)
    for name in programs:
        found = shutil.which(name)
        if found is None:
            raise VmError(f"--program {name}: there is no such program on this machine")
        tree.program(f"/usr/local/bin/{Path(name).name}", Path(found))
    tree.update(guest.plan_runner(plan.read_text(errors="replace")))
    return tree


def show_report(disk: Disk, output: Path) -> str:
    """Copies the run's files out, prints its report, and returns the state that it ended in."""
    if not disk.exists(f"{guest.RUNS}/1/report.txt"):
        raise VmError("the guest wrote no report; its reasons are above")
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(disk.copy_out(f"{guest.RUNS}/1", Path(scratch)), output, dirs_exist_ok=True)
    note("")
    print((output / "report.txt").read_text(errors="replace"), flush=True)
    return str(guest.saved_report(disk)["state"])


def check_home(boots: list[guest.Boot], changes: list[str]) -> None:
    if boots[-1] != boots[0]:
        raise VmError(f"the guest began in {boots[0]}, but ended in {boots[-1]}")
    if changes:
        raise VmError("the guest's /boot has changed:\n" + "\n".join(changes))
    note(f"After {len(boots) - 1} boots the guest is on its default kernel, {boots[-1].release},")
    note("and its /boot holds what it held before.")


def run_demo(options: argparse.Namespace, work: Path) -> None:
    files = guest_files(options.plan, options.file, options.program)
    options.output.mkdir(parents=True, exist_ok=True)
    disk = small.create(work / "disk", files, megabytes=4096)
    before = guest.snapshot(disk, "/boot")

    note(f"Running {options.plan} in the small VM. bootsift does every reboot from inside it.")
    with Machine(disk, kvm=options.kvm, megabytes=1024, on_line=Progress()) as machine:
        try:
            # A user's benchmarks may take any time, and the user is there to press Ctrl-C.
            machine.wait_for_power_off(timeout=7 * DAY, patience=DAY)
        finally:
            shutil.copy(work / "console.log", options.output)

    state = show_report(disk, options.output)
    if not options.kvm:
        print("Measured under software emulation: the size of each effect belongs to the emulator.")
    sys.stdout.flush()
    changes = guest.differences(before, guest.snapshot(disk, "/boot"))
    check_home(guest.boots(machine.console.lines), changes)
    note(f"The report, the raw output and the console log are in {options.output}")
    if state != "done":
        raise VmError(f"the run ended as '{state}'")


def main() -> int:
    options = parse_arguments()
    try:
        with tempfile.TemporaryDirectory(prefix="bootsift-demo-") as work:
            run_demo(options, Path(work))
    except (VmError, OSError) as error:
        note(f"demo: {error}")
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
