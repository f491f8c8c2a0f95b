"""Several plans started together, and what is said of them in the morning."""

import re
from datetime import datetime, timedelta

from machine import PTI_MATRIX, benchmark
from results import SCORE


def plans(machine, *deadlines):
    body = PTI_MATRIX + benchmark(SCORE)
    return [
        machine.plan(body, file=f"{name}.toml", name=name, boots=3, deadline=deadline)
        for name, deadline in zip("abc", deadlines)
    ]


def hours_left(machine):
    home_by = datetime.strptime(
        re.search(r"home by (.{16})", machine.run("status").stdout)[1], "%Y-%m-%d %H:%M"
    )
    return round((home_by - datetime.now()) / timedelta(hours=1), 1)


def test_plans_share_the_deadline_and_pass_on_what_they_leave(machine):
    machine.run("start", *plans(machine, "9h", None, None), "--yes")
    assert machine.status()["waiting"] == [2, 3]
    shares = {}
    while machine.reboot_requests():
        shares.setdefault(machine.status()["run"], hours_left(machine))
        machine.step()
    assert shares == {1: 3, 2: 4.5, 3: 9}


def test_an_earlier_deadline_of_its_own_binds_a_plan_and_the_option_replaces_all(machine):
    machine.run("start", *plans(machine, "1h", "8h"), "--yes")
    assert hours_left(machine) == 1
    machine.run("abort")
    machine.run("start", *plans(machine, "1h", "8h"), "--deadline", "6h", "--yes")
    assert hours_left(machine) == 3


def test_one_bad_plan_starts_none(machine):
    good, bad = plans(machine, None, None)
    bad.write_text(bad.read_text().replace("pti=on", "pti=of"))
    machine.run("start", good, bad, "--yes", status=1)
    assert machine.status()["run"] is None and not machine.armed()


def test_status_and_the_login_message_cover_every_run_of_the_night(machine):
    machine.finish(name="yesterday")
    machine.run("start", *plans(machine, None, None), "--yes")
    machine.run_to_end()
    text = machine.run("status").stdout
    assert "run 3 (b): done" in text and "run 2 (a): done" in text and "yesterday" not in text
    assert text.count("work is worse, at 0.900x") == 2
    assert machine.status()["earlier"] == [{"run": 2, "name": "a", "state": "done"}]
    notice = (machine.root / "run/motd.d/bootsift").read_text()
    assert re.findall(r"run (\d) is over", notice) == ["2", "3"] and "worse" not in notice
