"""The collection in ansible/, under the real ansible-playbook. Each run costs seconds, so each shows much."""

import os
import shutil
import stat
import sys
import tarfile
from urllib.parse import unquote

import pytest
from fleet import COLLECTION, PLAN, Fleet, install_collection, write_script
from machine import wait_for

sys.path.append(str(COLLECTION))

from plugins.plugin_utils.bundle import Bundle  # noqa: E402
from plugins.plugin_utils.campaign import file_stem  # noqa: E402
from plugins.plugin_utils.errors import BadInput  # noqa: E402
from plugins.plugin_utils.settings import Settings  # noqa: E402

FAILED = 2  # ansible-playbook's exit status when a machine has failed

ODD_NAMES = [
    "two words",
    "it's \"quoted\"",
    "../../rack/3",
    "a=b",
    "--output",
    "{{ no_such_variable }}",
    "{% if %}",
    "$(false) `false`; *",
    "größe",
]


@pytest.fixture(scope="session")
def collections(tmp_path_factory):
    return install_collection(tmp_path_factory.mktemp("ansible"))


@pytest.fixture
def fleet_of(tmp_path, collections):
    return lambda *names: Fleet(tmp_path, collections, names)


def scores(report):
    return {round(sample["value"]) for config in report["configs"] for sample in config["samples"]}


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_twenty_machines_in_batches_with_a_killed_controller_and_a_lost_machine(fleet_of):
    fleet = fleet_of(*ODD_NAMES, *(f"node{number}" for number in range(10, 21)))
    lost, slow = fleet.members[5], fleet.members[8]
    lost.fate, slow.fate = "dies", "waits"
    fleet.hosts[lost.name]["bootsift_patience"] = "3s"
    others = [member for member in fleet.members if member is not lost]

    with fleet.playbook("run", serial=7) as killed:
        killed.until(lambda: fleet.is_followed(slow) and fleet.is_followed(fleet.members[13]))
        killed.kill_all_but_its_workers()
    slow.fate = "goes on"
    assert len(fleet.members_with("start")) == 14
    again = fleet.run("run", serial=7, status=FAILED)

    events = [event for event, _ in fleet.events()]
    assert events[:events.index("start")].count("check") == 20
    assert fleet.most_away() == 7
    assert [member.runs() for member in fleet.members] == [["1"]] * 20 and events.count("start") == 20
    assert all(member.at_home() for member in others)
    [(name, trouble)] = again.troubles().items()
    assert name == lost.name and "never came back" in trouble and "no route to {{ 6 * 7 }}" in trouble

    found = {unquote(file): scores(fleet.report_of(file)) for file in fleet.compared()}
    assert found == {f"machines/{member.name}.json": {100 * member.number} for member in others}
    page = (fleet.results / "report.html").read_text()
    assert "pti=on vs pti=off, on 19 machines" in page
    assert all(f">host{member.number}<" in page for member in others)
    assert {mode(path) for path in [fleet.results, *fleet.results.rglob("*")]} == {0o600, 0o700}
    [copy] = slow.root.glob("var/lib/bootsift-fleet/*/plan")
    assert mode(copy.parent) == 0o700
    assert sorted(path.name for path in copy.iterdir()) == ["data", "night's.toml", "score"]


def test_nothing_starts_anywhere_while_a_machine_is_not_ready(fleet_of):
    fleet = fleet_of("good", "no kernel", "busy", "off", "bad package")
    good, no_kernel, busy, off, bad_package = fleet.members
    (fleet.directory / "cut.tar.gz").write_bytes(fleet.package("cut").read_bytes()[:100])
    fleet.hosts["bad package"]["bootsift_package"] = str(fleet.directory / "cut.tar.gz")
    fleet.hosts["-V"] = {}
    (no_kernel.root / "boot/vmlinuz-6.12.0").unlink()
    off.flag("silent").touch()
    fleet.hosts["alias"] = fleet.hosts["good"]
    with tarfile.open(fleet.package("owner's")) as tar:
        tar.extractall(busy.root / "opt")
    busy.start()

    troubles = fleet.run("run", status=FAILED).troubles()

    assert sorted(troubles) == ["-V", "alias", "bad package", "busy", "no kernel", "off"]
    assert "for an option" in troubles["-V"]
    assert "holds no bootsift" in troubles["bad package"] and list(bad_package.root.glob("opt/*")) == []
    assert "6.12.0" in troubles["no kernel"] and "could not be checked" in troubles["off"]
    assert "same machine as good" in troubles["alias"] and "busy with run 1" in troubles["busy"]
    assert "build owner's" in (busy.root / "opt/bootsift/bin/bootsift").read_text()
    assert fleet.members_with("start") == [] and good.runs() == [] and good.at_home()
    assert "pti=off" in (fleet.results / "checks/good.txt").read_text()

    # Nothing has begun, so the plan may still change.
    (fleet.plans / "data/digits").write_text("50\n")
    off.flag("silent").unlink()
    fleet.run("run", "--limit", "good,off", "--forks", "1")
    assert scores(fleet.report_of("machines/good.json")) == {150} and fleet.most_away() == 2


def test_a_finished_campaign_is_not_started_again_and_a_new_one_is(fleet_of):
    fleet = fleet_of("only")
    [only] = fleet.members
    fleet.run("run", "--tags", "check")
    assert fleet.members_with("check") == [only] and only.runs() == []
    fleet.run("run")

    shutil.rmtree(fleet.results)
    assert "not started again" in fleet.run("run").output
    assert only.runs() == ["1"] and fleet.report_of("machines/only.json")["state"] == "done"

    (fleet.plans / "data/digits").write_text("50\n")
    assert "have changed" in fleet.run("run", status=FAILED).troubles()["only"]
    assert only.runs() == ["1"]

    fleet.run("run", campaign="week 2", package=str(fleet.package("two")))
    assert only.runs() == ["1", "2"] and "build two" in only.installed()
    assert scores(fleet.report_of("machines/only.json", "week 2")) == {150}
    assert scores(fleet.report_of("machines/only.json")) == {100}


def test_a_start_that_the_controller_never_heard_of_is_found_and_comes_first(fleet_of):
    fleet = fleet_of("early", "late")
    early, late = fleet.members
    late.flag("hold-start").touch()
    try:
        with fleet.playbook("run", "--limit", "late") as killed:
            killed.until(lambda: fleet.members_with("start"))
        assert late.runs() == []
    finally:
        late.flag("hold-start").unlink()
    wait_for(late.reboot_requests)

    fleet.run("run", serial=1, package=str(fleet.package("two")))

    assert fleet.members_with("start") == [late, early] and fleet.most_away() == 1
    assert "build one" in late.installed() and "build two" in early.installed()
    assert fleet.compared() == ["machines/early.json", "machines/late.json"]


def test_a_start_that_is_still_under_way_is_not_made_twice(fleet_of):
    fleet = fleet_of("only")
    [only] = fleet.members
    only.flag("hold-start").touch()
    try:
        with fleet.playbook("run") as killed:
            killed.until(lambda: fleet.members_with("start"))
        with fleet.playbook("run") as again:
            again.until(lambda: len(fleet.members_with("start")) > 1 or only.is_lock_awaited())
            only.flag("hold-start").unlink()
            again.finish()
    finally:
        only.flag("hold-start").unlink(missing_ok=True)
    assert only.runs() == ["1"] and fleet.compared() == ["machines/only.json"]


def test_machines_in_trouble_hold_up_no_later_batch(fleet_of):
    fleet = fleet_of("frozen", "stuck", "paused", "failing", "good")
    frozen, stuck, paused, failing, _ = fleet.members
    frozen.fate = stuck.fate = paused.fate = "waits"
    failing.write("speed", "unknown\n")
    fleet.hosts["frozen"]["bootsift_patience"] = "3s"
    fleet.hosts["stuck"]["bootsift_stall"] = "0.1s"

    with fleet.playbook("run", serial=1) as playbook:
        playbook.until(lambda: fleet.is_followed(frozen))
        frozen.flag("frozen").touch()
        playbook.until(lambda: fleet.is_followed(paused))
        paused.run("pause")
        troubles = playbook.finish(FAILED).troubles()

    assert sorted(troubles) == ["failing", "frozen", "paused", "stuck"]
    assert "run 1 failed: nothing was measured" in troubles["failing"] and "is paused" in troubles["paused"]
    assert "did not end" in troubles["frozen"] and "stuck at run 1, boot 0" in troubles["stuck"]
    assert fleet.compared() == ["machines/good.json"]


def test_status_and_an_abort_that_also_stops_later_batches(fleet_of):
    fleet = fleet_of("{{ first }}", "second")
    first, second = fleet.members
    first.fate = "waits"

    with fleet.playbook("run", serial=1) as running:
        running.until(lambda: fleet.is_followed(first))
        first.step()
        second.flag("silent").touch()
        fleet.hosts["controller"] = {"ansible_connection": "local"}
        status = fleet.run("status", status=FAILED)
        del fleet.hosts["controller"]
        second.flag("silent").unlink()

        # The machine in a trial misses the first try, so the other is told before its batch can begin.
        first.flag("silent").touch()
        with fleet.playbook("abort") as aborting:
            aborting.until(lambda: "wait until all are home" in aborting.output)
            first.flag("silent").unlink()
            aborting.until(lambda: first.reboot_requests() > 1)
            assert aborting.process.poll() is None
            first.fate = "goes on"
            aborting.finish()
        troubles = running.finish(FAILED).troubles()

    assert "{{ first }}: run 1 ({{ 6 * 7 }}): running, boot 1 of 3" in status.output
    assert "second: no status" in status.output and "is the controller" in status.troubles()["controller"]
    assert first.at_home() and first.status()["state"] == "aborted" and second.runs() == []
    assert "run 1 was aborted" in troubles[first.name] and "before its turn" in troubles["second"]
    assert scores(fleet.report_of(*fleet.compared())) == {100}


def test_a_plan_brings_the_files_that_it_names_and_no_others(tmp_path):
    top = tmp_path / "plans"
    wanted = ["a b.dat", "bin/lib.sh", "bin/load", "debs/1.deb", "extra", "hook", "mine.toml", "table"]
    for name in [*wanted, "inventory", "debs/notes", "results/old", "work", "../outside"]:
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).touch()
    write_script(top / "bin/load", '#!/bin/sh\n# See the inventory\n. "$(dirname "$0")/lib.sh"\n')
    (top / "mine.toml").write_text('user = "nobody"\ncommand = "sort <table"')
    (top / "plan.toml").write_text("""
        matrix.kernels = ["debs/*.deb"]
        hooks.on_finish = "$BOOTSIFT_PLAN_DIR/hook results ../outside /inventory . * **x"
        benchmark = [{ name = "work", command = "bin/load 'a b.dat'" }, { use = "./mine.toml" }]
    """)

    bundle = Bundle(top / "plan.toml", ["extra"], top / "results")

    assert bundle.names() == sorted([*wanted, "plan.toml"]) and bundle.runs_as_another_user
    before = bundle.digest()
    os.utime(top / "table", (0, 0))
    assert bundle.digest() == before
    (top / "table").write_text("more")
    assert bundle.digest() != before


@pytest.mark.parametrize(
    "text, extra, message", [("[matrix", [], "not valid TOML"), (PLAN, ["../secret"], "no such file")]
)
def test_a_bad_plan_or_file_list_is_named(tmp_path, text, extra, message):
    (tmp_path / "plans").mkdir()
    (tmp_path / "plans/plan.toml").write_text(text)
    (tmp_path / "secret").touch()
    with pytest.raises(BadInput, match=message):
        Bundle(tmp_path / "plans/plan.toml", extra, tmp_path / "results")


@pytest.mark.parametrize(
    "name, value",
    [
        ("plan", None),
        ("plan", "/no/such.toml"),
        ("package", __file__),
        ("campaign", "../up"),
        ("report", "plan.tar"),
        ("controller_binary", "/no/such"),
        ("root", "/"),
        ("poll", 5),
        ("patience", "0s"),
        ("stall", "1h soon"),
    ],
)
def test_a_bad_setting_is_refused(name, value):
    with pytest.raises(BadInput, match="bootsift_|scripts/package"):
        getattr(Settings({f"bootsift_{name}": value}.get), name)


def test_names_that_look_alike_or_are_long_get_files_of_their_own():
    names = ["a b", "a%20b", "a_b", "-a", "%2Da", "..", "é" * 200 + "1", "é" * 200 + "2"]
    stems = {file_stem(name) for name in names}
    assert len(stems) == len(names) and all(len(stem) < 240 and stem[0] not in "-." for stem in stems)
