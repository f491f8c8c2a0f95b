"""Result files to compare, and runs whose reports have something of everything."""

import copy
import json
import random
import subprocess

from machine import BOOTSIFT, PTI_MATRIX, Machine, benchmark, valid_report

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
    assert done.returncode in ((0, 2) if status is None else (status,)), done.stderr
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


def pti_report(directory, boots=3):
    """A real run's JSON report, with pti=off and pti=on."""
    return Machine(directory).finish(PTI_MATRIX + benchmark(SCORE), boots=boots)


def as_from(report, directory, host, speed=1.0, ratio=0.9, noise=0.003, cpu="Test CPU", **fields):
    """Saves a PTI report as another machine would have given it."""
    random_numbers = random.Random(f"{host} {fields}")
    report = copy.deepcopy(report) | fields
    for config, level in zip(report["configs"], (speed, speed * ratio)):
        config |= {"host": host, "cpu": cpu}
        for boot in (boot for samples in config["samples"] for boot in samples["boots"]):
            boot["values"] = [round(100_000 * level * random_numbers.gauss(1, noise)) for _ in boot["values"]]
    return saved(directory, f"{host}-{report['run']}.json", json.dumps(report))


def large_csv(configs, metrics, boots, samples=1):
    noise = random.Random(1)
    rows = (
        f"test {metric},size 4k,ops/s,higher,config {config},{boot},"
        f"{1000 * (1 - config * (metric % 7) / 2000) * noise.gauss(1, 0.01):.2f}\n"
        for config in range(configs) for metric in range(metrics)
        for boot in range(1, boots + 1) for _ in range(samples)
    )
    return f"{HEADER},boot,value\n" + "".join(rows)
