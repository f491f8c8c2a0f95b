"""`compare` on a million samples, on many machines and on long logs, each beside a peer."""

import functools
import json
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

from machine import BOOTSIFT
from overhead import judge
from results import as_from, large_csv, pti_report
from test_compare_logs import FORMS


def seconds(*command):
    """The best of three, since a shared machine can stall any one run."""
    run = functools.partial(subprocess.run, command, check=True, stdout=subprocess.DEVNULL)
    return min(timeit.repeat(run, number=1, repeat=3))


def many_machines(directory):
    report = pti_report(directory / "machine", boots=5)
    for config in report["configs"]:
        config["samples"] = [config["samples"][0] | {"benchmark": f"b{number}"} for number in range(10)]
    report["metrics"] = [report["metrics"][0] | {"benchmark": f"b{number}"} for number in range(10)]
    report = json.loads(json.dumps(report))  # so that the benchmarks no longer share their boots
    files = [as_from(report, directory, f"db{number}", 1 + number % 30 / 100) for number in range(5000)]
    few, many = (seconds(BOOTSIFT, "compare", *files[:count], "--format", "html") for count in (500, 5000))
    peer = seconds("jq", "length", *files[:500])
    print(f"machines of 2 configs x 10 metrics x 5 boots. jq parses 500 reports in {peer:.2f} s")
    return [judge("  500 machines", few, 10, "s"), judge("  5,000 machines, beside 500", many / few, 15, "x")]


def long_logs(directory):
    """Each form with 2,000 benchmarks and with 20,000. A square law would give 100 times."""
    def hyperfine(count):
        return json.dumps({"results": [{"command": f"c{n}", "times": [1, 2, 3]} for n in range(count)]})

    def repeated(form):
        return lambda count: "".join(
            FORMS[form](1).replace("Running ./job\n", "").replace("job", f"job{n}").replace("pen", f"pen{n}")
            for n in range(count)
        )

    print("logs: 20,000 benchmarks beside 2,000")
    met = []
    for name, log in ({form: repeated(form) for form in FORMS} | {"hyperfine's json": hyperfine}).items():
        times = []
        for count in (2000, 20_000):
            (directory / "log").write_text(log(count))
            times.append(seconds(BOOTSIFT, "compare", directory / "log", directory / "log"))
        met.append(judge(f"  {name}, in {times[1]:.2f} s", times[1] / times[0], 15, "x"))
    return met


def main():
    with tempfile.TemporaryDirectory() as directory:
        met = many_machines(Path(directory)) + long_logs(Path(directory))
        file = Path(directory) / "samples.csv"
        for shape in ((50, 200, 20, 5), (2, 1, 500_000, 1)):
            file.write_text(large_csv(*shape))
            print("{} configs x {} metrics x {} boots x {} samples".format(*shape))
            means = "SELECT avg(value) FROM t GROUP BY test, config, boot"
            peer = seconds("sqlite3", ":memory:", f".import --csv {file} t", means)
            print(f"  sqlite3 imports it and gives each boot's mean in {peer:.2f} s")
            for kind in ("text", "html"):
                met.append(
                    judge(f"  {kind} report", seconds(BOOTSIFT, "compare", file, "--format", kind), 10, "s")
                )
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
