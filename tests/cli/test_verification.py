"""A number carries the right label."""

import pytest
from machine import PTI_MATRIX, benchmark


@pytest.mark.parametrize(
    "release, old, new, named",
    [
        pytest.param("6.1.0", "", "", "6.1.0", id="another release"),
        pytest.param(None, " pti=on", "", "pti=on", id="a flag missing"),
        pytest.param(None, " quiet", "", "quiet", id="an inherited word missing"),
        pytest.param(None, "ro quiet", "quiet ro", "order", id="out of order"),
        pytest.param(None, "pti=on", "pti=on pti=off", "pti=off", id="the same name again"),
        pytest.param(None, "pti=on", "pti=on nopti", "nopti", id="a rival word"),
    ],
)
def test_a_mismatch_is_not_measured(machine, release, old, new, named):
    machine.start(PTI_MATRIX + benchmark('echo "$BOOTSIFT_FLAGS" >> ran; echo score 1'))
    report = machine.run_to_end(
        lambda armed, line: (release or armed, line.replace(old, new)) if "pti=on" in line else "boots"
    )
    off, on = report["configs"]
    assert (off["status"], on["status"], on["boots"]) == ("measured", "mismatch", 0)
    assert named in on["problem"]
    assert machine.lines("ran") == ["pti=off"] and machine.at_home()


def test_a_harmless_extra_word_is_no_mismatch(machine):
    machine.start()
    report = machine.run_to_end(lambda release, line: (release, f"initrd=x {line} console=ttyS0"))
    assert [config["status"] for config in report["configs"]] == ["measured", "measured"]


def test_a_pti_flag_without_effect_is_measured_and_labelled_with_the_truth(machine):
    machine.forced_pti = True
    report = machine.finish()
    assert [(config["status"], config["pti"]) for config in report["configs"]] == [("measured", True)] * 2
    assert any("pti=off" in warning and "PTI" in warning for warning in report["warnings"])


def test_a_mitigation_flag_that_changes_no_vulnerability_is_warned_of(machine):
    report = machine.finish('[matrix]\nflags = ["", "mds=off", "mitigations=off"]\n' + benchmark())
    assert {config["status"] for config in report["configs"]} == {"measured"}
    [warning] = report["warnings"]
    assert "mds=off" in warning and "no effect" in warning
    assert report["configs"][2]["vulnerabilities"] == {"meltdown": "Vulnerable", "spectre_v2": "Vulnerable"}


def test_facts_that_cannot_be_read_are_unknown(machine):
    machine.start(PTI_MATRIX + benchmark("echo score 1"))
    machine.reboot()
    (machine.root / "proc/cpuinfo").unlink()
    machine.run("resume")
    facts = [(config["pti"], config["cpu"], config["smt"]) for config in machine.run_to_end()["configs"]]
    assert facts == [(None, "unknown", "unknown"), (True, "Test CPU", "unknown")]


def test_a_kernel_replaced_in_mid_run_is_not_measured_under_the_old_name(machine):
    machine.start('[matrix]\nkernels = ["6.12.0", "6.1.0"]\n' + benchmark())
    machine.write("boot/vmlinuz-6.1.0", "a rebuilt kernel")
    assert [config["status"] for config in machine.run_to_end()["configs"]] == ["measured", "mismatch"]
