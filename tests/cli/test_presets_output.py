"""What the presets read from their tools' recorded output."""

from pathlib import Path

import pytest
from test_presets import rows, tried, use

SAMPLES = Path(__file__).parents[3] / "shared/samples"
KIB = 1024 / 1e6
C_RAY = "c-ray-resolution-1080p-rays-per-pixel-16-seconds"
MEMCPY = "tinymembench-standard-memcpy-mb-s"
COPY = "file-copy-1024-bufsize-2000-maxblocks"

# The number of metrics and some of their values, or else a part of the reason for no result.
EXPECTED = {
    "fio/2.1.4.json": (10, {"sequential_write-write": 68118 * KIB, "sequential_read-read-iops": 253}),
    "fio/2.17.json": (4, {"rand_16k_read_100-io-depth-1-num-jobs-2-read": 129386 * KIB}),
    "fio/3.13-errors-before-json.txt": "err=42",
    "fio/3.38.json": (2, {"task_0-read": 3372201 * KIB, "task_0-read-iops": 26343.32139}),
    "fs_mark/3.3-a.txt": (2, {"files": 8324.8, "overhead": 390190}),
    "hackbench/rt-tests.txt": (1, {"process": 9.998}),
    "iozone/3.327.txt": (6, {"write": 717889 * KIB, "random-write": 231299 * KIB}),
    "iozone/3.434.txt": (6, {"rewrite": 6326118 * KIB, "read": 6555321 * KIB, "random-read": 6629950 * KIB}),
    "netperf/confidence-warning.txt": "confidence was not achieved",
    "netperf/tcp-rr.txt": (1, {"tcp-rr": 29150.15}),
    "netperf/tcp-stream.txt": (1, {"tcp-stream": 80.42}),
    "netperf/udp-rr-csv.txt": "nothing matches",
    "netperf/udp-stream-parallel.txt": (1, {"udp-stream": 61085.7}),
    "pgbench/15.2.txt": (1, {"tpc-b-x100": 195.959361}),
    "pgbench/9.x.stderr.txt": "nothing matches",
    "pgbench/9.x.stdout.txt": (1, {"tpc-b-x16": 13.062579}),
    "pts/v10.8.5-two-systems.composite.xml": (2, {MEMCPY: 12522.3}),
    "pts/v10.8.5-ubuntu.composite.xml": (1, {C_RAY: 1077.898}),
    "pts/v10.8.6-debian-arm64.composite.xml": (4, {
        MEMCPY: 11919.6, C_RAY: 237.698, "aircrack-ng-k-s": 3699.635,
    }),
    "redis-benchmark/csv-with-header.csv": (20, {"get": 3066.73, "set": 3340.12, "lpush": 3049.62}),
    "redis-benchmark/old-quiet.txt": (2, {"set": 74239.05, "lpush": 79239.3}),
    "redis-benchmark/old-verbose.txt": "nothing matches",
    "stress-ng/0.09.25.yaml": "nothing matches",
    "stress-ng/2021-fail.txt": "SIGABRT",
    "stress-ng/2024-metrc.txt": (1, {"flock": 2860967.69}),
    "stress-ng/old-brief.txt": (1, {"context": 4485.82}),
    "unixbench/5.1.3-en.txt": (26, {"index-x1": 1825.8, "index-x8": 4596.2, f"{COPY}-x8": 985484.8}),
    "unixbench/5.1.3-single-test.txt": (2, {"index-partial-x1": 4231.4, f"{COPY}-x1": 1675624}),
    "unixbench/../../published/unixbench-4.14.8.txt": (26, {"index-x1": 1999.6, "index-x8": 5748.3}),
    "unixbench/../../published/unixbench-4.14.11.txt": (26, {"index-x1": 1542.6, "index-x8": 5144.8}),
}
needs_samples = pytest.mark.skipif(not SAMPLES.is_dir(), reason="needs ../shared/samples")


def check(machine, preset, output, expected):
    (machine.work / "output").write_bytes(output)
    table = use(preset, {"profile": "any"}, command="cat output", init="", setup="", ready="", prepare="",
                teardown="")
    result = tried(machine, table, status=1 if isinstance(expected, str) else 0)
    values = rows(result.stdout)
    if isinstance(expected, str):
        reason = result.stderr.splitlines()[0]
        assert not values and "no result" in reason and expected in reason
    else:
        count, some = expected
        assert len(values) == count
        assert {name: values.get(name) for name in some} == pytest.approx(some)


@needs_samples
def test_every_sample_is_covered():
    files = {str(file.relative_to(SAMPLES / "output")) for file in (SAMPLES / "output").glob("*/*")}
    assert files and files <= set(EXPECTED)


@needs_samples
@pytest.mark.parametrize("sample", EXPECTED)
def test_a_sample_gives_the_right_number_or_no_result(machine, sample):
    tool = sample.split("/")[0]
    preset = {"pts": "phoronix", "redis-benchmark": "redis"}.get(tool, tool)
    check(machine, preset, (SAMPLES / "output" / sample).read_bytes(), EXPECTED[sample])


@pytest.mark.parametrize("preset, output, expected", [
    ("nginx", b"  50%  850.00us\nRequests/sec: 9.5\n", (2, {"median-latency": 0.85})),
    ("nginx", b"  50%  1.20s\nRequests/sec: 9.5\n", (2, {"median-latency": 1200})),
    ("nginx", b"  50%  1.20s\n  Non-2xx or 3xx responses: 4\nRequests/sec: 9.5\n", "Non-2xx"),
    ("hackbench", b"Running in process mode\nSignal 2 caught, longjmp'ing out!\nTime: 0.1\n", "Signal 2"),
    ("pgbench", b"transaction type: TPC-B\nnumber of clients: 2\ntps = 5.0\nRun was aborted\n", "aborted"),
    ("fs_mark", b"# \xff\xfe\nFSUse% Count\n  5  10  8192  83.5  390\n", (2, {"files": 83.5})),
    ("ebizzy", b"4321 records/s\nreal 10.00 s\n", (1, {"records": 4321})),
    ("cryptsetup", b"   aes-xts   512b   1500.5 MiB/s   1400.5 MiB/s\n", (2, {"aes-xts-decrypt": 1400.5})),
    ("unixbench", b"running 1 parallel copy\nA 5.0 lps (1.0 s, 1 samples)\nRun: x; aborting\n", "aborting"),
])
def test_made_up_output(machine, preset, output, expected):
    check(machine, preset, output, expected)
