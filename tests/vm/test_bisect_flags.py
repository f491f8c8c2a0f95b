"""The example plan finds pti=on among the flags that differ, through real reboots."""

import tomllib

import bisection
import promises
import pytest
from vm import guest
from vm.host import CHECKOUT

pytestmark = pytest.mark.slow


def test_the_example_finds_pti_among_a_dozen_flags(image):
    plan = (CHECKOUT / "examples/bisect-flags.toml").read_text()
    good, bad = (set(tomllib.loads(plan)["bisect"][end].split()) for end in ("good", "bad"))
    assert len(good ^ bad) >= 12

    finished = bisection.run(image, guest.plan_runner(plan))

    bisection.assert_found(finished, "pti=on")
    assert finished.report["bisect"]["builds"] == 0
    assert finished.report["boots"] == len(finished.trials) + 1
    for trial in finished.trials:
        assert trial.release == promises.releases()[1]
        assert trial.pti == ("pti=on" in trial.words)
    booted = {frozenset(trial.words) & (good | bad) for trial in finished.trials}
    assert {frozenset(good), frozenset(bad)} < booted
    assert len(booted) == len(finished.report["bisect"]["points"]) < len(good ^ bad)
