"""`mitigations = "each"`, on a made-up CPU."""

import pytest
from machine import HOME_LINE, Machine, benchmark

EACH = '[matrix]\nmitigations = "each"\n'
BUFFERS = "mds=off tsx_async_abort=off"


class OldXeon(Machine):
    def _show(self, release, line):
        super()._show(release, line)
        words = set(line.split())

        def show(name, flags, mitigation):
            off = "mitigations=off" in words or set(flags.split()) <= words
            self.write(f"sys/devices/system/cpu/vulnerabilities/{name}", "Vulnerable" if off else mitigation)

        show("spectre_v2", "spectre_v2=off", "Mitigation: Retpolines")
        for name in ("mds", "tsx_async_abort"):
            show(name, BUFFERS, "Mitigation: Clear CPU buffers; SMT vulnerable")
        self.write("sys/devices/system/cpu/vulnerabilities/srbds", "Not affected")


def timed(hidden_cost=0):
    """Each mitigation adds its time. One more may have no flag of its own."""
    return benchmark(
        'time=$((10000 + BOOTSIFT_BOOT % 3)); cd "$ROOT/sys/devices/system/cpu/vulnerabilities";'
        "for cost in meltdown:3000 mds:6000 spectre_v2:1000; do"
        '  grep -q Mitigation "${cost%:*}" && time=$((time + ${cost#*:})); done;'
        f'grep -q mitigations=off "$ROOT/proc/cmdline" || time=$((time + {hidden_cost})); echo "took $time"',
        metric="""metric = [{ name = "time", regex = 'took ([0-9]+)', unit = "ns", better = "lower" }]\n""",
    )


@pytest.fixture
def xeon(tmp_path):
    return OldXeon(tmp_path)


def test_each_is_ranked_with_what_it_exposes_and_the_parts_add_up(xeon):
    report = xeon.finish(EACH + timed(), boots=3)
    assert [config["flags"] for config in report["configs"]] == [
        "", "pti=off", "spectre_v2=off", BUFFERS, "mitigations=off"
    ]
    [costs] = report["mitigations"]
    assert [(part["name"], round(part["saved_percent"]), part["exposed"]) for part in costs["ranking"]] == [
        ("mds+tsx_async_abort", 30, {"mds": "Vulnerable", "tsx_async_abort": "Vulnerable"}),
        ("pti", 15, {"meltdown": "Vulnerable"}),
        ("spectre_v2", 5, {"spectre_v2": "Vulnerable"}),
    ]
    assert (costs["additivity"], round(costs["all_off"]["saved_percent"])) == ("adds-up", 50)
    text = " ".join(xeon.run("report").stdout.split())
    assert text.startswith("mitigations=off vs default: work is better, at 0.500x the time")
    assert "pti 30% meltdown: Vulnerable" in text and "The parts add up" in text and "safe" not in text


def test_parts_that_do_not_add_up_are_said_not_to_and_one_boot_cannot_tell(xeon):
    assert xeon.finish(EACH + timed(10000), boots=3)["mitigations"][0]["additivity"] == "parts-are-less"
    assert "they come to 50% of it" in " ".join(xeon.run("report").stdout.split())
    assert xeon.finish(EACH + timed(10000))["mitigations"][0]["additivity"] == "unknown"


def test_the_default_keeps_what_the_home_line_forces(tmp_path):
    machine = OldXeon(tmp_path, home_line=f"{HOME_LINE} pti=on")
    flags = [config["flags"] for config in machine.finish(EACH + timed())["configs"]]
    assert flags == ["pti=on", "pti=off", "pti=on spectre_v2=off", f"pti=on {BUFFERS}", "mitigations=off"]


def test_each_kernel_has_a_ranking_of_its_own(xeon):
    report = xeon.finish(EACH + 'kernels = ["6.6.0", "6.12.0"]\n' + timed())
    assert [costs["baseline"] for costs in report["mitigations"]] == ["6.6.0", "6.12.0"]


def test_what_cannot_work_is_refused(xeon, tmp_path):
    plan = xeon.plan(EACH + 'flags = ["", "nopti"]\n' + timed())
    assert "'nopti'" in xeon.run("check", plan, status=2).stderr
    xeon.start()
    xeon.reboot()
    assert "this boot is a trial" in xeon.run("check", xeon.plan(EACH + timed()), status=1).stderr
    bare = OldXeon(tmp_path / "bare", home_line=f"{HOME_LINE} mitigations=off")
    assert "no mitigation" in bare.run("check", bare.plan(EACH + timed()), status=1).stderr


def test_init_writes_the_plan(tmp_path):
    machine = OldXeon(tmp_path, method="grub")
    machine.run("init", "--mitigations", machine.work / "plan.toml")
    assert "5 configs" in machine.run("check", machine.work / "plan.toml").stdout
