"""bootsift's own cost, under --root, beside hyperfine. Run through scripts/bench, on an idle machine."""

import re
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from machine import PTI_MATRIX, Machine, benchmark, wait_for
from results import compared


def judge(what, figure, limit, unit):
    met = figure <= limit
    print(f"{what:<52} {figure:8.2f} {unit:<3} at most {limit:7.2f}  {'met' if met else 'MISSED'}")
    return met


def time_for_nothing(directory):
    """Each tool's median time for the same shell running an empty command, taken in turns."""
    machine = Machine(directory)
    plan = machine.plan(PTI_MATRIX + benchmark(":", metric=""), samples=200, warmup=10)
    ours, theirs = [], []
    for _ in range(10):
        ours += map(float, re.search(r"elapsed +(.*?) +s\n", machine.run("try", plan).stdout)[1].split())
        export = directory / "hyperfine.json"
        # bootsift must read a command's output, so hyperfine does too. Both use a bare environment.
        hyperfine = ["hyperfine", "-N", "-w10", "-r200", "--output=pipe", "--export-json", export]
        hyperfine.append("/bin/sh -c :")
        subprocess.run(hyperfine, check=True, capture_output=True, env={"PATH": "/usr/bin:/bin"})
        # Its versions write the times in different ways.
        theirs += compared(export)["configs"][0]["samples"][0]["boots"][0]["values"]
    what = "time given to an empty command; limit is hyperfine's"
    return [judge(what, median(ours) * 1e6, median(theirs) * 1e6, "us")]


def status_of(process, *names):
    tasks = [task.read_text() for task in Path(f"/proc/{process.pid}/task").glob("*/status")]
    return sum(int(re.search(rf"^{name}:\s*(\d+)", text, re.M)[1]) for text in tasks for name in names)


def while_silent(directory):
    machine = Machine(directory, method="grub")
    machine.start(PTI_MATRIX + benchmark("touch began; sleep 7; echo score 1"))
    machine.reboot()
    with machine.spawn("resume") as process:
        wait_for((machine.work / "began").exists)
        time.sleep(1)
        switches = ("voluntary_ctxt_switches", "nonvoluntary_ctxt_switches")
        before = status_of(process, *switches)
        time.sleep(5)
        wakeups, resident = status_of(process, *switches) - before, status_of(process, "VmHWM")
        process.communicate()
    return [
        judge("wake-ups in 5 s of a silent benchmark", wakeups, 0, ""),
        judge("peak resident memory by then", resident * 1024 / 1e6, 15, "MB"),
    ]


def store_samples(machine, count):
    """Repeats the events of the stored samples, in place, until there are `count`."""
    with sqlite3.connect(machine.root / "var/lib/bootsift/state.db") as database:
        events = database.execute("SELECT time, name, body FROM events ORDER BY number").fetchall()
        times = count // sum(name == "sampled" for _, name, _ in events)
        events = [event for event in events for _ in range(times if event[1] == "sampled" else 1)]
        database.execute("DELETE FROM events")
        rows = [(number, *event) for number, event in enumerate(events, 1)]
        database.executemany("INSERT INTO events VALUES (1, ?, ?, ?, ?)", rows)


def latencies(directory, count):
    """Milliseconds from `resume` to the benchmark, and on to the reboot request: medians of 7 boots."""
    machine = Machine(directory, method="grub")
    noisy = benchmark("date +%s.%N > ran; echo score $((1000 + BOOTSIFT_BOOT * 37 % 101))")
    machine.start(PTI_MATRIX + noisy, boots="auto", boot={"reboot": "date +%s.%N > asked"})
    for _ in range(10):
        machine.step()
    store_samples(machine, count)
    before, after = [], []
    for _ in range(7):
        machine.reboot()
        began = time.time()
        machine.run("resume")
        ran, asked = (float(machine.lines(name)[0]) for name in ("ran", "asked"))
        assert began < ran < asked and machine.armed()
        before.append(1000 * (ran - began))
        after.append(1000 * (asked - ran))
    return median(before), median(after)


def between_benchmarks(directory):
    small, large = latencies(directory / "small", 10_000), latencies(directory / "large", 100_000)
    met = []
    for index, what in enumerate(["resume to first benchmark", "last benchmark to reboot"]):
        met.append(judge(f"{what}, 10,000 samples", small[index], 100, "ms"))
        met.append(judge(f"{what}, 100,000 samples", large[index], 10 * small[index], "ms"))
    return met


def main():
    met = []
    for measurement in (time_for_nothing, while_silent, between_benchmarks):
        # /var/tmp is on a disk, so that the syncs are real.
        with tempfile.TemporaryDirectory(dir="/var/tmp") as directory:
            met += measurement(Path(directory))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
