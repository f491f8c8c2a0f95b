"""`compare` on the output of perf, Go, Google Benchmark, hyperfine and the presets' programs."""

import json
import subprocess

import pytest
from results import compare, compared, saved
from test_presets_output import EXPECTED, SAMPLES

GOOGLE_HEADER = "name,iterations,real_time,cpu_time,time_unit,bytes_per_second,error_occurred,error_message\n"
FORMS = {
    "pgbench": lambda k: "".join(
        "transaction type: <builtin: select only>\nnumber of clients: 4\n"
        f"tps = 1.5 (including connections establishing)\ntps = {800 * k + run:.6f} (excluding connections)\n"
        for run in range(3)
    ),
    "perf": lambda k: (
        " Performance counter stats for './job' (5 runs):\n\n   1,234,567      cycles:u    #  1.0 GHz\n"
        f"   {8 * k:.3f} +- 0.040 seconds time elapsed  ( +-  0.50% )\n"
    ),
    "perf, older and in German": lambda k: (
        " Performance counter stats for './job' (5 runs):\n\n   1.234.567      cycles\n"
        + f"   {8 * k:.9f} seconds time elapsed    ( +-  0.50% )\n".replace(".", ",")
    ),
    "go": lambda k: "".join(
        f"BenchmarkOpen-8 \t 1000\t {800 * k + run:.1f} ns/op\t 16 B/op\n" for run in range(3)
    ),
    "google": lambda k: f"Running ./job\n{GOOGLE_HEADER}" + "".join(
        f'"open",1000,{80 * k + run / 10},80.5,ns,,,\n' for run in range(3)
    ),
    "hyperfine": lambda k: (
        "Benchmark #1: ./job\n"
        f"  Time (mean ± σ):   {800 * k:.1f} µs ±  10.0 µs    [User: 1.0 ms, System: 2.0 ms]\n"
        "  Range (min … max):   700.0 µs … 1100.0 µs    10 runs\n"
    ),
    "hyperfine's csv": lambda k: (
        f"command,mean,stddev,median,user,system,min,max\njob,{8 * k},0.01,8,1.5,1.5,7,11\n"
    ),
    "hyperfine 2": lambda k: (
        "Benchmark 1: ./job (10 runs)\n     mean     ±       σ          min     …     max\n"
        f"  Wall Time   {80 * k:.1f} ms  ±  1.0 ms   70.0 ms  …  110.0 ms\n"
    ),
    "hyperfine 2's csv": lambda k: (
        "command,time_wall_clock_unit,time_wall_clock_mean,time_wall_clock_stddev,time_wall_clock_max\n"
        f"job,ms,{80 * k},0.1,110\n"
    ),
}
GOOGLE_PROGRAM = """
#include <benchmark/benchmark.h>
void spin(benchmark::State& state) {
  for (auto _ : state) benchmark::ClobberMemory();
  state.counters["zero"] = 0;
}
void broken(benchmark::State& state) { state.SkipWithError("no device"); }
BENCHMARK(spin)->Iterations(1000)->Unit(benchmark::kMicrosecond);
BENCHMARK(broken);
BENCHMARK_MAIN();
"""


def samples(report):
    return {(s["benchmark"], s["metric"]): s for s in report["configs"][0]["samples"]}


def output_of(*command):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=True)
    return done.stdout


@pytest.mark.parametrize("form", FORMS)
def test_a_change_of_a_quarter_is_read_and_earns_a_verdict(tmp_path, form):
    old, new = (FORMS[form](k) for k in (1, 1.25))
    as_saved = "\ufeff" + new.replace("\n", "\r\n") + "\r\n"
    [comparison] = compared(saved(tmp_path, "old", old), saved(tmp_path, "new", as_saved))["comparisons"]
    assert round(comparison["change_percent"]) == 25
    assert comparison["verdict"] == ("better" if form == "pgbench" else "worse")


@pytest.mark.parametrize("form", FORMS)
def test_a_file_that_is_cut_off_never_gives_another_number(tmp_path, form):
    def values(text):
        read = samples(json.loads(text)).items()
        return {(key, value) for key, metric in read for boot in metric["boots"] for value in boot["values"]}

    whole = FORMS[form](1.25).encode()
    right = values(compare(saved(tmp_path, "log", whole), "--format", "json"))
    for length in range(len(whole) - 60, len(whole), 3):
        if shown := compare(saved(tmp_path, "log", whole[:length]), "--format", "json", status=None):
            assert values(shown) <= right


@pytest.mark.parametrize("repeats", ["1", "3"])
def test_the_real_perf_stat(tmp_path, repeats):
    log = output_of("perf", "stat", "-e", "task-clock,page-faults", "-r", repeats, "sleep", "0.02")
    found = {metric: read for (_, metric), read in samples(compared(saved(tmp_path, "log", log))).items()}
    assert 0.02 <= found.pop("elapsed")["value"] < 10
    assert sorted(name.split(":")[0] for name in found) == ["page-faults", "task-clock"]


def test_the_real_hyperfines_text_and_csv_agree_with_its_json(tmp_path):
    exports = ["--export-json", tmp_path / "json", "--export-csv", tmp_path / "csv"]
    saved(tmp_path, "text", output_of("hyperfine", "-N", "-r4", "--style", "color", *exports, "sleep 0.01"))
    [runs] = samples(compared(tmp_path / "json"))["sleep 0.01", "elapsed"]["boots"]
    for name in ("text", "csv"):
        found = samples(compared(tmp_path / name))["sleep 0.01", "elapsed"]
        assert found["value"] == pytest.approx(sum(runs["values"]) / 4, abs=1e-4)
    failing = saved(tmp_path, "failing", output_of("hyperfine", "-N", "-i", "-r2", "false"))
    assert "false failed" in compare(failing, status=2)


def test_hyperfine_2s_json(tmp_path):
    runs = [{"time_wall_clock": {"value": time}, "exit_code": status} for time, status in ((2, 0), (9, 1))]
    entry = {"command": "./job", "name": "job", "measurements": runs, "summary": {"time_user": {"mean": 1}}}
    found = samples(compared(saved(tmp_path, "json", json.dumps({"schema_version": 2, "results": [entry]}))))
    assert {key: read["value"] for key, read in found.items()} == {("job", "elapsed"): 2, ("job", "user"): 1}


def test_the_real_google_benchmark(tmp_path):
    program, source = tmp_path / "program", saved(tmp_path, "program.cpp", GOOGLE_PROGRAM)
    subprocess.run(["c++", source, "-o", program, "-lbenchmark", "-pthread"], check=True)
    for only_aggregates in ("false", "true"):
        log = output_of(
            program, "--benchmark_repetitions=3", f"--benchmark_report_aggregates_only={only_aggregates}",
            "--benchmark_format=csv", f"--benchmark_out={tmp_path}/json",
        )
        report = compared(tmp_path / "json", saved(tmp_path, "csv", log))
        [comparison] = report["comparisons"]
        assert (comparison["benchmark"], comparison["unit"]) == ("spin/iterations:1000", "us")
        assert comparison["change_percent"] == pytest.approx(0, abs=0.01) and comparison["p_value"] > 0.9
        assert only_aggregates == "true" or "no device" in report["warnings"][0]


@pytest.mark.skipif(not SAMPLES.exists(), reason="the samples are not here")
@pytest.mark.parametrize("name", [name for name in EXPECTED if not name.startswith(("pts/", "unixbench/"))])
def test_recorded_output_is_read_as_its_preset_reads_it(name):
    if isinstance(EXPECTED[name], str):
        compare(SAMPLES / "output" / name, status=2)
        return
    count, values = EXPECTED[name]
    found = {
        metric: read["boots"][0]["values"]
        for (_, metric), read in samples(compared(SAMPLES / "output" / name)).items()
    }
    assert len(found) == count
    assert {metric: found[metric][-1] for metric in values} == pytest.approx(values)


def test_go_benchmarks_of_one_name_in_two_packages_stay_apart(tmp_path):
    log = "".join(
        f"pkg: example/{name}\nBenchmarkOpen-8 10 {time} ns/op\n" for name, time in (("a", 5), ("b", 7))
    )
    found = samples(compared(saved(tmp_path, "log", log + "BenchmarkClose-8 10 9 ns/op\n")))
    assert {name: round(read["value"]) for (_, name), read in found.items()} == {
        "example/a Open-8": 5, "example/b Open-8": 7, "close-8": 9,
    }
    assert "error in line 5" in compare(saved(tmp_path, "log", log + "--- FAIL: BenchmarkClose\n"), status=2)


def test_a_sheet_may_be_sorted_and_saved_in_another_language(tmp_path):
    sheet = saved(tmp_path, "sheet", "Mean;Command;StdDev;User;System;Max\r\n8,5;job;0,01;1,5;1,5;11\r\n")
    assert samples(compared(sheet))["job", "elapsed"]["value"] == 8.5
    wrapped = saved(tmp_path, "mail", FORMS["perf"](1).replace(" (5 runs)", "\n(5 runs)"))
    assert "wrapped" in compare(wrapped, status=2)


def test_use_names_the_preset_where_the_output_does_not(tmp_path):
    log = saved(tmp_path, "log", "commit took 5000000000 ns\n")
    assert "--use" in compare(log, status=2)
    assert samples(compared(log, "--use", "git"))["git", "commit"]["value"] == pytest.approx(5)
    own = saved(tmp_path, "own.toml", """metric = [{ name = "n", regex = 'took (\\d)', better = "lower" }]""")
    assert list(samples(compared(log, "--use", own))) == [("own", "n")]
    assert "Did you mean 'git'" in compare(log, "--use", "gitt", status=2)
    assert "no results that the preset redis" in compare(log, "--use", "redis", status=2)


@pytest.mark.parametrize("old, new, is_paired", [
    (FORMS["perf"](1), FORMS["perf"](1.25).replace("./job", "./new-job --fast"), True),
    (FORMS["go"](1), FORMS["go"](1.25).replace("Open-8", "Open-16"), True),
    (FORMS["perf"](1), FORMS["hyperfine's csv"](1.25), True),
    (FORMS["perf"](1), FORMS["pgbench"](1.25), False),
    (FORMS["go"](1), FORMS["go"](1.25).replace("Open", "Shut") + "BenchmarkMore 1 5 ns/op\n", False),
])
def test_two_files_with_one_benchmark_each_are_paired_whatever_they_call_it(tmp_path, old, new, is_paired):
    report = compared(saved(tmp_path, "old", old), saved(tmp_path, "new", new))
    assert [round(c["change_percent"]) for c in report["comparisons"]] == [25] * is_paired
    assert any("taken as one benchmark" in warning for warning in report["warnings"]) == is_paired
