"""One real run, in which QEMU is killed again and again."""

import random
import re
import time

import promises
import pytest
from vm import guest, small
from vm.qemu import Machine

CUTS = 20
SEED = 1

# Between two cuts at most one config is used up, so twenty configs outlast the cuts.
PLAN = """
name = "cuts"

[matrix]
kernels = ["6.1.*", "6.12.*"]

[matrix.flags]
pti = ["pti=off", "pti=on"]
tag = ["test.tag=1", "test.tag=2", "test.tag=3", "test.tag=4", "test.tag=5"]

[measure]
boots = 1
samples = 2
warmup = 0
settle = "0s"

[[benchmark]]
name = "witness"
command = "./witness"
metric = [{ name = "label", regex = '([0-9]+)', better = "higher" }]

[boot]
grace = "0s"
panic = 1

[hooks]
before_reboot = "echo guest: armed >/dev/console"
"""

# The number spells what it ran under, and ends in nine random digits that tell it from all others.
WITNESS = r"""
minor=$(uname -r | cut -d. -f2)
pti=$(grep -c '^flags.*\<pti\>' /proc/cpuinfo)
tag=$(sed 's/.*test.tag=\(.\).*/\1/' /proc/cmdline)
number=$minor$pti$tag$((100000000 + $(od -An -N4 -tu4 /dev/urandom) % 900000000))
echo "guest: sample $number." >/dev/console
echo "$number"
"""

LANDMARK = r"Booting `|guest: (boot|sample|armed)"


def label_of(config):
    minor = config["kernel"].split(".")[1]
    return f"{minor}{int('pti=on' in config['flags'])}{config['flags'][-1]}"


def run_until_cut(disk, chance):
    """Moments are counted from console lines, so that they are as well spread on a slow host."""
    landmarks, delay = chance.randint(1, 8), chance.uniform(0, 1) ** 2
    with Machine(disk) as machine:
        sampled = False
        for _ in range(landmarks):
            kind = machine.console.wait_for(LANDMARK)[1]
            sampled |= kind == "sample"
            if sampled and kind == "armed":
                break
        time.sleep(delay)
        machine.cut_power()
        while machine.console.next_line() is not None:
            pass
    return machine.console.lines


def recorded_samples(lines):
    """bootsift goes on to the next sample, or arms, only once it has recorded the last."""
    steps = re.findall(r"guest: (?:sample (\d+)\.|(boot)|armed)", "\n".join(lines))
    return {number for (number, _), (_, boot) in zip(steps, steps[1:]) if number and not boot}


@pytest.mark.slow
def test_twenty_power_cuts_lose_nothing_and_end_at_home(image):
    files = guest.plan_runner(PLAN)
    files.script(f"{guest.PLAN_DIRECTORY}/witness", WITNESS)
    disk = small.create(image, files)
    before = promises.boot_set_up(disk)

    with Machine(disk) as machine:
        machine.console.wait_for("guest: armed")
    lines = machine.console.lines
    chance = random.Random(SEED)
    for _ in range(CUTS):
        lines += run_until_cut(disk, chance)
    with Machine(disk) as machine:
        machine.wait_for_power_off()
    lines += machine.console.lines

    boots = guest.boots(lines)
    promises.assert_came_home(boots, disk, before)
    markers = [boot.marker for boot in boots if boot.marker]
    assert len(set(markers)) == len(markers)

    reported = []
    for name, config in promises.finished_configs(disk).items():
        values = [v for entry in config["samples"] for b in entry["boots"] for v in b["values"]]
        numbers = [f"{value:.0f}" for value in values]
        assert [number[:-9] for number in numbers] == [label_of(config)] * len(numbers)
        assert len(numbers) <= 2
        # Two cuts in a row look just like a bad kernel or benchmark, and are reported as one.
        assert numbers or "in a row" in str([config["problem"], config["failures"]]), name
        reported += numbers
    assert len(set(reported)) == len(reported)
    assert recorded_samples(lines) <= set(reported)
    assert len(recorded_samples(lines)) >= CUTS // 2
