"""The boot service is enabled for as long as the queue holds a run."""

import os

import pytest
from machine import BOOTSIFT, snapshot

SYSTEMD_FILES = {
    "bootsift.service", "bootsift-awake.service", "bootsift-guard.service", "bootsift-guard.timer",
    "emergency.target.wants", "rescue.target.wants",
}


@pytest.mark.parametrize(
    "directories, link, call",
    [
        pytest.param(
            ["run/systemd/system", "etc/systemd/system/multi-user.target.wants",
             "etc/systemd/system/sysinit.target.wants", "etc/rc2.d"],
            "etc/systemd/system/multi-user.target.wants/bootsift.service", "ExecStart=", id="systemd",
        ),
        pytest.param(["etc/init.d", "etc/rc2.d"], "etc/rc2.d/S99bootsift", "#!/bin/sh", id="init"),
    ],
)
@pytest.mark.parametrize("ending", ["done", "aborted", "failed"])
def test_the_service_that_fits_comes_and_goes(machine, directories, link, call, ending):
    for directory in directories:
        (machine.root / directory).mkdir(parents=True)
    before = snapshot(machine.root / "etc")
    machine.start()
    service = (machine.root / link).resolve()
    assert service.is_relative_to(machine.root.resolve())
    assert all(text in service.read_text() for text in (call, str(BOOTSIFT), "resume"))
    assert os.access(service, os.X_OK) == (call == "#!/bin/sh")
    added = {os.path.basename(path) for path in snapshot(machine.root / "etc").keys() - before.keys()}
    assert added == ({"bootsift", "S99bootsift"} if call == "#!/bin/sh" else SYSTEMD_FILES)

    if ending == "aborted":
        machine.run("abort")
    else:
        machine.run_to_end("ignored" if ending == "failed" else "boots", status=int(ending == "failed"))
    assert machine.status()["state"] == ending
    assert snapshot(machine.root / "etc") == before


def test_the_service_stays_for_a_waiting_run(machine):
    (machine.root / "etc/rc2.d").mkdir(parents=True)
    machine.start()
    machine.start()
    machine.step("ignored", status=None)
    assert machine.report(1)["state"] == "failed"
    assert (machine.root / "etc/rc2.d/S99bootsift").exists() and machine.armed()


def test_a_unit_that_the_owner_enabled_stays_enabled(machine):
    link = machine.root / "etc/systemd/system/multi-user.target.wants/bootsift.service"
    link.parent.mkdir(parents=True)
    link.symlink_to("/lib/systemd/system/bootsift.service")
    assert machine.finish(boot={"service": "none"})["state"] == "done" and link.is_symlink()
