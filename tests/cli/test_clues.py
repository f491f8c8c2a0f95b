"""The kernel's counters and log, unjudged metrics, kept files, and the built-ins that read the machine."""

import pytest
from machine import PTI_MATRIX, benchmark
from results import SCORE, compared

WARNING = "WARNING: CPU: {cpu} PID: 41 at mm/planted.c:12 planted+0x1c/0x90"
HAS_PTI = 'grep -qw pti "$ROOT/proc/cpuinfo"'
RAPL = "sys/class/powercap/intel-rapl:0"

# Adds to the made-up counters as a benchmark would: under PTI, ten times the faults and twice the energy.
COUNTING = f"""
bump() {{ awk -v key="$2" -v by="$3" '$1 == key {{ $2 += by }} 1' "$ROOT/$1" > new && cat new > "$ROOT/$1"; }}
if {HAS_PTI}; then faults=50000 energy=8000000; else faults=5000 energy=4000000; fi
bump proc/vmstat pgfault $faults; bump proc/stat ctxt 7000; bump proc/interrupts TLB: 3
echo $((($(cat "$ROOT/{RAPL}/energy_uj") + energy) % 60000000000)) > "$ROOT/{RAPL}/energy_uj"
echo score 1000
"""


def use(name, params=""):
    return f'[[benchmark]]\nuse = "{name}"\nparams = {{ {params} }}\n'


def values(report, metric):
    return [s["value"] for config in report["configs"] for s in config["samples"] if s["metric"] == metric]


def add_rapl(machine):
    files = {"name": "package-0", "energy_uj": 59_999_000_000, "max_energy_range_uj": 60 * 10**9}
    for name, text in files.items():
        machine.write(f"{RAPL}/{name}", f"{text}\n")
    for name, text in (("name", "core"), ("energy_uj", 0), ("max_energy_range_uj", 60 * 10**9)):
        machine.write(f"{RAPL}:0/{name}", f"{text}\n")


def run_with_log(machine, body, log_of, **measure):
    """Each boot has the log that `log_of` gives for its command line."""
    machine.start(body, **measure)
    while machine.reboot_requests():
        machine.reboot()
        machine.write("dev/kmsg", log_of(machine.booted[1]))
        machine.run("resume")
    return machine.report()


def test_counters_that_moved_are_shown_without_a_vote(machine):
    machine.write("proc/vmstat", "nr_free_pages 1\npgfault 10\npgmajfault 0\n")
    machine.write("proc/stat", "cpu 1 2 3 4\nintr 5 1 4\nctxt 9\n")
    machine.write("proc/interrupts", "  CPU0 CPU1\nTLB: 10 20 TLB shootdowns\n")
    machine.write("proc/pressure/io", "some avg10=0.00 total=7\nfull avg10=0.00 total=3\n")
    add_rapl(machine)
    report = machine.finish(PTI_MATRIX + benchmark(COUNTING, prepare=COUNTING), boots=3, samples=2, warmup=1)

    tally = report["configs"][0]["counters"][0]
    assert tally["executions"] == 2 and tally["counts"] == {
        "context-switches": 14000, "page-faults": 10000, "major-faults": 0, "interrupts": 0,
        "tlb-shootdowns": 6, "io-pressure": 0, "joules": 8,
    }
    moved = {(entry["counter"], entry["baseline_value"], entry["value"]) for entry in report["moved"]}
    assert moved >= {("page-faults", 5000, 50000)} and {name for name, _, _ in moved} <= {
        "page-faults",
        "joules",
    }
    assert [c["verdict"] for c in report["comparisons"]] == ["same"] and report["summary"][0][
        "geomean_ratio"
    ] == 1
    assert "page-faults 5000 50000 an execution" in " ".join(
        machine.run("report", "--fail-on", "worse").stdout.split()
    )
    assert compared(machine.root / "var/lib/bootsift/runs/1/report.json") == report


def test_an_unjudged_metric_gets_no_verdict_and_kept_files_stay_with_the_run(machine):
    metrics = """metric = [
      { name = "score", regex = 'score ([0-9]+)', better = "higher" },
      { name = "retries", regex = 'retries ([0-9]+)', judged = false }]
    """
    command = f"""echo score 1000; if {HAS_PTI}; then echo retries 900 | tee "$BOOTSIFT_KEEP/trace"
                  else echo retries 3; fi"""
    report = machine.finish(PTI_MATRIX + benchmark(command, metric=metrics), boots=2)
    assert [(c["metric"], c["verdict"]) for c in report["comparisons"]] == [("score", "same")]
    assert [(m["counter"], m["baseline_value"], m["value"]) for m in report["moved"]] == [("retries", 3, 900)]
    kept = sorted((machine.root / "var/lib/bootsift/runs/1/keep").iterdir())
    assert [(place / "trace").read_text() for place in kept] == ["retries 900\n"] * 2
    assert all(place.stat().st_mode & 0o077 == 0 for place in kept)


def test_a_warning_that_the_baseline_lacks_tops_the_report_and_every_log_is_kept(machine):
    def log_of(line):
        shared = f"[ 1.0] WARNING: CPU: {len(machine.history)} PID: 1 at a.c:1 in_every_boot+0x1/0x2\n"
        return (
            f"[ 0.0] Command line: {line}\n{shared}"
            + ("pti=on" in line) * f"[ 2.0] {WARNING.format(cpu=1)}\n"
        )

    report = run_with_log(machine, PTI_MATRIX + benchmark(SCORE), log_of, boots=2)
    assert report["new_in_kernel_log"] == [{"text": WARNING.format(cpu=1), "configs": ["6.12.0 pti=on"]}]
    text = " ".join(machine.run("report").stdout.split())
    assert text.startswith(f"In the kernel's log under pti=on: {WARNING.format(cpu=1)}")
    assert "planted+0x1c" in machine.run("status").stdout
    output = machine.root / "var/lib/bootsift/runs/1/output"
    for boot, (_, line) in enumerate(machine.history, 1):
        assert f"Command line: {line}\n" in (output / f"boot-{boot}/kernel.log").read_text()


def test_a_taint_that_a_benchmark_provokes_is_told(machine):
    taint = f'if {HAS_PTI}; then echo 512 > "$ROOT/proc/sys/kernel/tainted"; fi; echo score 1'
    [alarm] = machine.finish(PTI_MATRIX + benchmark(taint))["new_in_kernel_log"]
    assert alarm == {"text": "taint W (a warning)", "configs": ["6.12.0 pti=on"]}


def test_boot_time_and_kernel_log_are_measured_once_a_boot(machine):
    machine.write("proc/uptime", "9.50 3.00\n")

    def log_of(line):
        slow = "pti=on" in line
        return (
            f"[ {1 + slow}.500000] Run /sbin/init as init process\n"
            + slow * f"[ 3.0] {WARNING}\n[ 4.0] link down\n"
        )

    pattern = use("kernel-log", "pattern = 'link (up|down)|planted'") + 'name = "links"\n'
    report = run_with_log(
        machine, PTI_MATRIX + use("boot-time") + use("kernel-log") + pattern, log_of, samples=3
    )
    assert values(report, "kernel") == pytest.approx([1.5, 2.5])
    assert values(report, "userspace") == pytest.approx([8, 7]) and values(report, "total") == pytest.approx(
        [9.5] * 2
    )
    assert values(report, "count") == pytest.approx([0, 0, 1, 2])
    assert all(len(s["boots"][0]["values"]) == 1 for s in report["configs"][0]["samples"])
    assert (
        "missing )"
        in machine.run(
            "check", machine.plan(PTI_MATRIX + use("kernel-log", "pattern = '('")), status=2
        ).stderr
    )


@pytest.mark.parametrize("name", ["kernel-log", "boot-time.kernel"])
def test_a_bisection_can_name_them(machine, name):
    def log_of(line):
        guilty = "b" in line.split()
        return (
            f"[ {1 + guilty}.000{len(machine.history) % 7}00] Run /init as init process\n"
            + guilty * 5 * f"{WARNING}\n"
        )

    body = f'[bisect]\nover = "flags"\ngood = ""\nbad = "a b c"\nbenchmark = "{name}"\n'
    assert run_with_log(machine, body, log_of, boots=None)["bisect"]["culprits"] == ["b"]


def test_idle_power_takes_rapl_or_else_the_battery(machine):
    plan = machine.plan(PTI_MATRIX + use("idle-power", "seconds = 0.05"))
    assert "RAPL or a battery" in machine.run("check", plan, status=1).stderr
    for name, text in (("status", "Discharging"), ("current_now", -500_000), ("voltage_now", 12_000_000)):
        machine.write(f"sys/class/power_supply/BAT0/{name}", f"{text}\n")
    assert machine.run("try", plan).stdout.split()[-3:] == ["power", "6", "W"]
    add_rapl(machine)
    assert machine.run("try", plan).stdout.split()[-3:] == ["power", "0", "W"]
