"""Result files to compare, and runs whose reports have something of everything."""

import random
import subprocess

from machine import BOOTSIFT, Machine, benchmark, valid_report

HEADER = "test,variant,unit,better,config"
# The score falls by a tenth with PTI and rises by a twentieth without mitigations, with a little noise.
SCORE = (
    'score=$((10000 + BOOTSIFT_BOOT * 37 % 23)); if grep -qw pti "$ROOT/proc/cpuinfo"; then '
    'score=$((score * 9 / 10)); fi; if grep -q mitigations=off "$ROOT/proc/cmdline"; then '
    "score=$((score * 21 / 20)); fi; echo score $score"
)
GRID = """
[matrix]
kernels = ["6.6.0", "6.12.0"]
flags = { pti = ["pti=off", "pti=on"], mitigations = ["", "mitigations=off"] }
"""


def compare(*arguments, status=0, **options):
    done = subprocess.run(
        [BOOTSIFT, "compare", *map(str, arguments)], capture_output=True, timeout=300, **options
    )
    assert done.returncode == status, done.stderr
    return (done.stderr if status == 2 else done.stdout).decode()


def compared(*arguments, **options):
    return valid_report(compare(*arguments, "--format", "json", **options))


def saved(directory, name, content):
    (directory / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return directory / name


def grid_run(directory):
    machine = Machine(directory)
    machine.finish(GRID + benchmark(SCORE) + benchmark("sleep 0.01", name="nap", metric=""), boots=3)
    return machine


def large_csv(configs, metrics, boots, samples=1):
    noise = random.Random(1)
    rows = (
        f"test {metric},size 4k,ops/s,higher,config {config},{boot},"
        f"{1000 * (1 - config * (metric % 7) / 2000) * noise.gauss(1, 0.01):.2f}\n"
        for config in range(configs) for metric in range(metrics)
        for boot in range(1, boots + 1) for _ in range(samples)
    )
    return f"{HEADER},boot,value\n" + "".join(rows)
