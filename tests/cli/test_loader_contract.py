"""What every loader must do."""

import loaders
import pytest
from loaders import boot_setup
from machine import HOLD, HOME_LINE, PTI_MATRIX, benchmark, snapshot

TWO_KERNELS = '[matrix]\nkernels = ["6.1.0", "running"]\nflags = ["pti=off", "pti=on"]\n' + benchmark()


@pytest.fixture(params=loaders.ALL)
def machine(request, tmp_path):
    return request.param(tmp_path)


def statuses(report):
    return [config["status"] for config in report["configs"]]


def test_check_changes_nothing_and_names_the_loader(machine):
    before = snapshot(machine.root)
    assert f" {machine.method}, since " in machine.run("check", machine.plan()).stdout
    assert snapshot(machine.root) == before


def test_each_trial_boots_once_and_nothing_is_left(machine):
    before = boot_setup(machine)
    report = machine.finish(TWO_KERNELS)
    assert (report["state"], statuses(report)) == ("done", ["measured"] * 4)
    assert [(c["kernel"], c["pti"]) for c in report["configs"]] == [
        (release, pti) for release in ("6.1.0", "6.12.0") for pti in (False, True)
    ]
    assert len(machine.history) == 5 and machine.at_home()
    assert boot_setup(machine) == before


def test_a_kernel_that_does_not_boot_is_named_and_the_rest_go_on(machine):
    before = boot_setup(machine)
    machine.start(TWO_KERNELS)
    report = machine.run_to_end(lambda release, line: "dies" if release == "6.1.0" else "boots")
    assert statuses(report) == ["failed-to-boot"] * 2 + ["measured"] * 2
    assert machine.at_home() and boot_setup(machine) == before


@pytest.mark.parametrize("stop", ["pause", "abort"])
def test_a_stop_disarms_and_is_safe_to_repeat(machine, stop):
    before = boot_setup(machine)
    machine.start()
    assert machine.armed()
    machine.run(stop)
    machine.run(stop)
    assert machine.at_home() and boot_setup(machine) == before


def test_no_trial_is_armed_while_a_benchmark_runs(machine):
    machine.start(PTI_MATRIX + benchmark(prepare=HOLD))
    machine.reboot()
    with machine.held("resume"):
        assert machine.armed() is None


def test_awkward_flags_arrive_intact_and_before_inits_words(tmp_path, machine):
    machine = type(machine)(tmp_path / "other", home_line=f"{HOME_LINE} -- single")
    flags = 'memmap=4G$8G acpi_osi="Windows 2020" x=a;b&c'
    machine.start(f"[matrix]\nflags = ['{flags}', '']\n" + benchmark())
    line = machine.armed()[1].replace('"acpi_osi=', 'acpi_osi="')
    assert line.index(flags) < line.index("bootsift.trial=") < line.index(" -- single")
    assert statuses(machine.run_to_end()) == ["measured"] * 2


def test_a_line_that_is_too_long_is_refused(machine):
    plan = machine.plan(f"[matrix]\nflags = ['x={'y' * 2040}', '']\n" + benchmark())
    assert "over the kernel's limit" in machine.run("check", plan, status=1).stderr


def test_an_image_from_elsewhere_boots_and_its_copy_goes(machine):
    (machine.work / "bzImage").write_text("kernel 7.0.0")
    before = boot_setup(machine)
    machine.start('[matrix]\nkernels = ["./bzImage", "running"]\n' + benchmark())
    # The plan's own `arm` is told the release, which this image does not state.
    assert machine.armed()[0] == ("" if machine.method == "command" else "7.0.0")
    assert statuses(machine.run_to_end()) == ["measured"] * 2
    assert boot_setup(machine) == before


def test_a_damaged_state_can_still_be_disarmed(machine):
    before = boot_setup(machine)
    machine.start()
    machine.write("var/lib/bootsift/state.db", "rubbish" * 1000)
    machine.run("abort")
    assert machine.at_home() and boot_setup(machine) == before
