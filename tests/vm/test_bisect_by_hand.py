"""A short bisection that a script judges as a person would, by looking at each boot and running `mark`."""

import bisection
from vm import guest

PLAN = """
name = "by hand"
bisect = { over = "flags", good = "", bad = "nosmt nopti nokaslr", judge = "hand" }
boot = { grace = "0s", panic = 1 }
hooks = { after_boot = "setsid ./person >/dev/console 2>&1 &" }
"""

PERSON = """
grep -q bootsift.trial= /proc/cmdline || exit 0
until bootsift status | grep 'waiting for you to judge'; do sleep 1; done
if grep -qw pti /proc/cpuinfo; then bootsift mark good; else bootsift mark bad; fi
"""


def test_the_flag_that_turns_isolation_off_is_found_by_hand(image):
    files = guest.plan_runner(PLAN)
    files.script(f"{guest.PLAN_DIRECTORY}/person", PERSON)
    finished = bisection.run(image, files)

    answer = finished.report["bisect"]
    assert (answer["outcome"], answer["culprits"], answer["confidence"]) == ("found", ["nopti"], None)
    asked = [tuple(word for word in trial.words if word.startswith("no")) for trial in finished.trials]
    assert 1 <= len(set(asked)) == len(asked) <= 3
