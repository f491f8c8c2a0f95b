"""One plan with every kind of bad kernel, entry and benchmark, through real GRUB reboots."""

import re

import promises
from vm import debian, devices, guest, small
from vm.qemu import Machine

PLAN = """
name = "faults"

config = [
  { name = "healthy 6.1", kernel = "6.1.*" },
  { name = "panics", flags = "init=/nope" },
  { name = "kernel missing", kernel = "/boot/spare/missing" },
  { name = "kernel short", kernel = "/boot/spare/short" },
  { name = "initrd missing", initrd = "/boot/spare/initrd-missing" },
  { name = "initrd short", initrd = "/boot/spare/initrd-short" },
  { name = "entry damaged", flags = "test.entry" },
  { name = "hangs early", flags = "earlyprintk=serial,ttyS0,115200 pti" },
  { name = "healthy 6.12", initrd = "/boot/spare/initrd-whole" },
]

benchmark = [
  { name = "good", command = "echo 42", metric = [{ name = "n", regex = '(42)', better = "higher" }] },
  { name = "hangs", command = "sleep 3600", timeout = "1s" },
  { name = "fails", command = "exit 7" },
  { name = "silent", command = "true", metric = [{ name = "n", regex = '(42)', better = "higher" }] },
  { name = "crashes", command = "./crash" },
]

[measure]
boots = 1
samples = 1
warmup = 0
settle = "0s"

[boot]
grace = "0s"
panic = 1
unchecked_flags = true
watchdog_start = "outb 0x443 0"  # 30 s, the longest that it has
watchdog_stop = "stop-ib700"

[hooks]
before_reboot = "./damage"
"""

# Runs after arming, when bootsift has already checked the files, so that GRUB meets the damage.
DAMAGE = r"""
halve() { truncate -s $(($(stat -c %s "$1") / 2)) "$1"; }
echo "guest: armed $BOOTSIFT_CONFIG" >/dev/console
case $BOOTSIFT_CONFIG in
"kernel missing") rm /boot/spare/missing ;;
"kernel short") halve /boot/spare/short ;;
"initrd missing") rm /boot/spare/initrd-missing ;;
"initrd short") halve /boot/spare/initrd-short ;;
"entry damaged")
    if [ -e damaged-once ]; then
        halve /boot/grub/bootsift.cfg
    else
        # After this syntax error, GRUB runs the entry's last command, `reboot`, at top level.
        sed -i '/^ *if .*linux/s/; then/; then then/' /boot/grub/bootsift.cfg
        touch damaged-once
    fi ;;
esac
# The rest must come home unaided, and on a loaded host a healthy boot outlasts this watchdog.
case $BOOTSIFT_CONFIG in
"hangs early" | "kernel short") ;;
*) sed -i /outb/d /boot/grub/bootsift.cfg ;;
esac
"""

CRASH = '[ "$BOOTSIFT_CONFIG" != "healthy 6.12" ] || echo c >/proc/sysrq-trigger'

# For each config: what GRUB or the kernel says as it fails, and what the report gives as the cause.
FAULTS = {
    "panics": ("Requested init /nope failed", "did not boot"),
    "kernel missing": ("`/boot/spare/missing' not found", "/boot/spare/missing is missing"),
    # GRUB loads half a kernel without complaint.
    "kernel short": ("Booting `bootsift trial'", "/boot/spare/short is cut short"),
    "initrd missing": ("`/boot/spare/initrd-missing' not found", "initrd-missing is missing"),
    "initrd short": ("No working init found", "initrd-short is cut short"),
    "entry damaged": ("syntax error", "did not boot"),
    "hangs early": ("PANIC: early exception", "did not boot"),
}


def console_after_arming(lines):
    """For each config, all that was printed from its armings up to the next ones."""
    _, *parts = re.split(r"guest: armed ?(.*)", "\n".join(lines))
    printed = {}
    for name, text in zip(parts[::2], parts[1::2]):
        printed[name] = printed.get(name, "") + text
    return printed


def test_every_fault_is_named_and_the_machine_comes_home(image):
    files = guest.plan_runner(PLAN)
    files.update(devices.ib700_stopper())
    files.script(f"{guest.PLAN_DIRECTORY}/damage", DAMAGE)
    files.script(f"{guest.PLAN_DIRECTORY}/crash", CRASH)
    initrd = small.initrd()
    for fate in ("missing", "short", "whole"):
        files.add(f"/boot/spare/initrd-{fate}", initrd)
    for fate in ("missing", "short"):
        files.copy(f"/boot/spare/{fate}", debian.stock_kernels()[0].image)
    disk = small.create(image, files)
    before = promises.boot_set_up(disk)

    hardware = ["-device", "ib700", *devices.crash_store(image.with_name("erst"))]
    with Machine(disk, extra_args=hardware) as machine:
        machine.wait_for_power_off()

    after = promises.boot_set_up(disk)
    for name in ("missing", "short", "initrd-missing", "initrd-short"):
        path = f"/boot/spare/{name}"
        assert before.pop(path) != after.get(path)
        before |= {path: after[path]} if path in after else {}
    boots = guest.boots(machine.console.lines)
    promises.assert_came_home(boots, disk, before)

    configs = promises.finished_configs(disk)
    printed = console_after_arming(machine.console.lines)
    text = " ".join(disk.read(f"{guest.RUNS}/1/report.txt").decode().split())
    for name, (symptom, cause) in FAULTS.items():
        assert symptom in printed[name]
        assert set(guest.boots(printed[name].splitlines())) == {boots[0]}, name
        assert (configs[name]["status"], configs[name]["samples"]) == ("failed-to-boot", []), name
        assert cause in configs[name]["problem"]
        assert name in text and configs[name]["problem"] in text
    assert "Rebooting in" not in printed["hangs early"]

    for name, crashes in (("healthy 6.1", False), ("healthy 6.12", True)):
        config = configs[name]
        assert config["status"] == "measured"
        (good,) = [entry for entry in config["samples"] if entry["benchmark"] == "good"]
        assert [boot["values"] for boot in good["boots"]] == [[42]]
        reasons = {failure["benchmark"]: failure["reason"] for failure in config["failures"]}
        assert "timed out" in reasons.pop("hangs")
        assert "7" in reasons.pop("fails")
        assert "match" in reasons.pop("silent")
        assert not crashes or "the machine crashed" in reasons.pop("crashes")
        assert reasons == {}

    last_words = {name: c["last_words"] for name, c in configs.items() if c["last_words"]}
    expected = {
        "panics": "Requested init /nope failed",
        "initrd short": "No working init found",
        "healthy 6.12": "sysrq triggered crash",
    }
    assert last_words.keys() == expected.keys()
    for name, words in expected.items():
        assert words in last_words[name].splitlines()[-1]
        assert f"Last words of {name}" in text and words in text
