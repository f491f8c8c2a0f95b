"""Checks that hold on every kind of machine, made from the guest's console and disk."""

from collections import Counter

from vm import debian, guest


def releases():
    """The stock kernels' releases: 6.12, which is home, then 6.1."""
    return [name.removeprefix("linux-image-") for name in debian.kernel_packages()]


def boot_set_up(disk):
    return guest.snapshot(disk, "/boot") | guest.snapshot(disk, "/etc")


def assert_came_home(boots, disk, before):
    assert boots[0].marker is None
    assert boots[0].release == releases()[0]
    assert boots[-1] == boots[0]
    assert guest.differences(before, boot_set_up(disk)) == []
    disk.check()


def finished_configs(disk):
    """By name, from the report of a run that must have reached its end."""
    report = guest.saved_report(disk)
    assert (report["state"], report["reason"]) == ("done", None)
    return {config["name"]: config for config in report["configs"]}


def assert_booted_pti_matrix(boots, rounds):
    home, *trials, _ = boots
    assert len(trials) == 4 * rounds
    assert len({trial.marker for trial in trials} - {None}) == len(trials)

    inherited = [word for word in home.words if not word.startswith("BOOT_IMAGE=")]
    for trial in trials:
        assert [word for word in trial.words if word in inherited] == inherited
        assert any(word.startswith("panic=") for word in trial.words)
        flags = [word for word in trial.words if word.startswith("pti=")]
        assert flags == ["pti=on" if trial.pti else "pti=off"]

    every_config = Counter((release, pti) for release in releases() for pti in (False, True))
    for first in range(0, len(trials), 4):
        one_round = trials[first:first + 4]
        assert Counter((trial.release, trial.pti) for trial in one_round) == every_config


def pti_comparison(report, benchmark, release):
    names = {c["flags"]: c["name"] for c in report["configs"] if c["kernel"] == release}
    wanted = (benchmark, names["pti=off"], names["pti=on"])
    (found,) = [
        c for c in report["comparisons"] if (c["benchmark"], c["baseline"], c["config"]) == wanted
    ]
    return found


def assert_reported_pti_matrix(disk, rounds):
    report = guest.saved_report(disk)
    assert report["state"] == "done"
    assert report["boots"] == 4 * rounds + 1
    assert [
        (c["kernel"], c["flags"], c["pti"], c["status"], c["boots"]) for c in report["configs"]
    ] == [
        (release, flag, flag == "pti=on", "measured", rounds)
        for release in reversed(releases())
        for flag in ("pti=off", "pti=on")
    ]
    for release in releases():
        assert pti_comparison(report, "syscall", release)["verdict"] == "worse"
    assert "worse" in disk.read(f"{guest.RUNS}/1/report.txt").decode()
