"""`compare`, on files that the tests make, with the real tools where Debian has them."""

import subprocess

import pytest
from results import HEADER, compare, compared, saved

ROWS = [
    ("redis", "get, small", "req/s", "higher", "old", "1250.5", "2.5", "3"),
    ("redis", "get, small", "req/s", "higher", "new", "1000.4", "2.25", "3"),
    ("make", "", "s", "lower", "old", "10.5", "0.01", "4"),
    ("make", "", "s", "lower", "new", "10.51", "0.01", "4"),
    ("extra", "", "s", "lower", "new", "7", "0.5", "2"),
]
COLUMNS = (*HEADER.split(","), "mean", "se", "n")


def table(rows=(COLUMNS, *ROWS), separator=",", ending="\n"):
    return "".join(separator.join(f'"{c}"' if separator in c else c for c in row) + ending for row in rows)


def unixbench(syscalls, mark="."):
    return (
        "Benchmark Run: Mo Jan 08 2018 23:59:43 - 00:10:32\n"
        "2 CPUs in system; running 2 parallel copies of tests\n\n"
        f"System Call Overhead     {syscalls}.0 lps   (10.0 s, 7 samples)\n\n"
        "System Benchmarks Partial Index   BASELINE  RESULT  INDEX\n"
        f"System Call Overhead 15000.0 {syscalls}.0 1.0\n"
        f"System Benchmarks Index Score (Partial Only)    {syscalls / 1500:.1f}\n"
    ).replace(".", mark)


def changes(report):
    return [(c["benchmark"], round(c["change_percent"], 1), c["verdict"]) for c in report["comparisons"]]


def test_units_that_differ_by_a_prefix_are_converted_and_others_are_never_paired(tmp_path):
    old = [("net", "", "Mbps", "higher", "old", "800", "8", "9"),
           ("db", "", "ops/s", "higher", "old", "5", "0.01", "9")]
    new = [("net", "", "Gbps", "higher", "new", "1.2", "0.008", "9"),
           ("db", "", "MB/s", "higher", "new", "9", "0.01", "9")]
    apart = [saved(tmp_path, f"{rows[0][4]}.csv", table((COLUMNS, *rows))) for rows in (old, new)]
    as_json = [saved(tmp_path, f"{file.stem}.json", compare(file, "--format", "json")) for file in apart]
    for files in ([saved(tmp_path, "both.csv", table((COLUMNS, *old, *new)))], apart, as_json):
        report = compared(*files)
        assert changes(report) == [("net", 50.0, "better")]
        [boot] = report["configs"][1]["samples"][0]["boots"]
        assert (boot["mean"], boot["se"]) == pytest.approx((1200, 8))


def test_summary_rows_are_provisional_and_a_lone_result_is_listed(tmp_path):
    file = saved(tmp_path, "a.csv", table())
    report = compared(file)
    assert changes(report) == [("redis", -20.0, "worse"), ("make", 0.1, "inconclusive")]
    assert changes(compared(file, "--boot-noise", "0")) == [("redis", -20.0, "worse"), ("make", 0.1, "same")]
    assert all(comparison["provisional"] for comparison in report["comparisons"])
    assert [(r["benchmark"], r["config"], r["value"]) for r in report["one_sided"]] == [("extra", "new", 7)]
    assert all("extra" in compare(file, "--format", kind) for kind in ("text", "md", "html", "csv", "pts"))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + table(ending="\r\n"),
        table(separator=";").replace(".", ","),
        table(separator="\t"),
        table().replace("get, small", "get,\u00a0small", 1),
        table().replace("1250.5", '"1,250.5"'),
        table(separator=";").replace(".", ",").replace("1250,", "1.250,"),
        table([[name.upper() for name in COLUMNS], *ROWS]).replace("higher", "Higher"),
        "Results, July\n,,,\n\n" + table(ending="\n,,,,,,,\n"),
        "sep=;\n" + table(separator=";"),
        table([(*reversed(row), "note") for row in (COLUMNS, *ROWS)]).rstrip(),
        table([COLUMNS, *ROWS[:2], COLUMNS, *ROWS[2:]]),
    ],
)
def test_a_csv_as_a_spreadsheet_saves_it_gives_the_same_report(tmp_path, text):
    clean = compared(saved(tmp_path, "a.csv", table()))
    assert compared(saved(tmp_path, "a.csv", text)) == clean


@pytest.mark.parametrize(
    "text, cause",
    [
        ("test;better;value\na;lower;1.250\n", "row 2: '1.250' could be 1.25 or 1250"),
        ('test,better,value\na,lower,"1,250"\n', "could be 1250 or 1.25"),
        ("test;better;value\na;lower;1,5\na;lower;2.5\n", "row 3: '2.5' is not a number"),
        ("test,better,value\r\n\r\na,lower,1,5\r\n", "row 3: it has more fields"),
        ("test,better,value\na,faster,1\n", "higher or lower"),
        ("test,better,value\na,lower,nan\n", "not a number"),
        ("test,better,value\na,lower,1\na,higher,1\n", "Make them agree"),
        ("test,config,value\na,b,1\n", "needs the columns"),
        ("test\tbetter\tvalue\na\tlower\t1.250\n", "could be 1.25 or 1250"),
        ("test,better,value,note\na,lower,990\na,lower,1,250\n", "one number or two"),
        ("test,better,mean,sd,n\na,lower,1,1,3\n", "square root of n"),
        ("test,better,config,kernel,value\na,lower,x,6.1,1\na,lower,x,6.6,1\n", "another kernel"),
        ("test,better,config,value\na,lower,x,1\nconfig,better,test,value\n", "second header"),
        ("<PhoronixTestSuite/><PhoronixTestSuite/>", "two files joined"),
        (f"Linux a 6.1\n{unixbench(1)}Linux a 6.6\n{unixbench(2)}", "both 6.1 and 6.6"),
        (unixbench(1).replace(" lps", "\nlps"), "wrapped"),
        (unixbench(1) + "\n-----", "cut off"),
        (table().encode("utf-16"), "CSV UTF-8"),
        (table()[:-3], "cut off"),
        (table()[:-2], "cut off"),
        (table()[: table().index("small")], "never closed"),
        (table([COLUMNS]), "no results"),
        ("", "no results"),
        ("<html></html>", "no results"),
    ],
)
def test_what_is_ambiguous_or_cut_off_is_an_error_that_names_the_cause(tmp_path, text, cause):
    said = compare(saved(tmp_path, "odd.csv", text), status=2)
    assert cause in said and "odd.csv" in said


@pytest.mark.parametrize("kind", ["json", "csv", "pts"])
def test_bootsifts_own_files_are_refused_wherever_they_are_cut(tmp_path, kind):
    whole = compare(saved(tmp_path, "a.csv", table()), "--format", kind).rstrip()
    line_ends = [at + 1 for at, letter in enumerate(whole) if letter == "\n"]
    for length in {*line_ends[:8], *range(len(whole) - 1, 0, -len(whole) // 20)}:
        compare(saved(tmp_path, "cut", whole[:length]), status=2)


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with open(tmp_path / "huge.csv", "wb") as file:
        file.truncate(256 * 2**20 + 1)
    assert "limit of 256 MiB" in compare(tmp_path / "huge.csv", status=2)


def test_files_are_named_after_themselves_and_the_first_is_the_baseline(tmp_path):
    for name in ("a/log.txt", "b/log.txt", "6.1", "6.2.log"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        saved(tmp_path, name, unixbench(30000))
    report = compared("6.2.log", "6.1", "a/log.txt", "b/log.txt", "6.1", cwd=tmp_path)
    assert [c["name"] for c in report["configs"]] == ["6.2", "6.1", "a/log.txt", "b/log.txt", "6.1 (2)"]
    assert {c["baseline"] for c in report["comparisons"]} == {"6.2"}


def test_two_files_with_the_same_configs_are_not_pooled(tmp_path):
    report = compared(saved(tmp_path, "mine.csv", table()), saved(tmp_path, "yours.csv", table()))
    assert [c["name"] for c in report["configs"]] == [
        "old (mine)",
        "new (mine)",
        "old (yours)",
        "new (yours)",
    ]
    assert {(c["baseline"], c["config"]) for c in report["comparisons"]} == {
        ("old (mine)", "new (mine)"), ("old (yours)", "new (yours)"),
    }
    assert report["combined"] == [], "nothing says that the two machines are alike"


def test_one_log_a_side_earns_no_verdict_and_five_named_logs_do(tmp_path):
    operands = [
        f"pti={side}={saved(tmp_path, f'{side}{boot}', unixbench(level + 100 * boot, mark))}"
        for side, level, mark in (("off", 300000, "."), ("on", 150000, ",")) for boot in range(5)
    ]
    once = compared(operands[0], operands[5])
    assert changes(once) == [("unixbench", -50.0, "inconclusive")] * 2 and "NAME=FILE" in once["warnings"][0]
    report = compared(*operands)
    assert [(c["name"], c["boots"]) for c in report["configs"]] == [("pti=off", 5), ("pti=on", 5)]
    assert [(c["verdict"], c["provisional"]) for c in report["comparisons"]] == [("worse", False)] * 2


def test_a_unixbench_log_that_stops_early_is_an_error(tmp_path):
    log = unixbench(300000)
    for text in (
        log[:-3],
        log[: log.index("System Bench")],
        log + log[:30],
        "4 x Execl Throughput 1 2\n" + log,
    ):
        assert "cut off" in compare(saved(tmp_path, "log", text), status=2)


@pytest.mark.parametrize(
    "timer", ["/usr/bin/time", "/usr/bin/time -v", "/usr/bin/time -p", "time", "time -p"]
)
def test_the_real_time_commands(tmp_path, timer):
    script = f"for i in 1 2 3; do echo some output; {timer} sleep 0.1; done"
    log = subprocess.run(["bash", "-c", script], stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout
    [config] = compared(saved(tmp_path, "log", log))["configs"]
    elapsed, user, system = config["samples"]
    assert [0.1 <= value < 30 for value in elapsed["boots"][0]["values"]] == [True] * 3
    assert (user["metric"], system["metric"], user["judged"]) == ("user", "system", False)


@pytest.mark.parametrize(
    "line, seconds",
    [
        ("1.00user 2.00system 1:02:03elapsed 0%CPU (0avgtext+0avgdata 1maxresident)k\n", 3723),
        ("1.00user 2.00system 217.65 (3m37.653s) elapsed 73.87%CPU (a remark)\n", 217.653),
        ("\r\nreal\t3m37,653s\r\nuser\t0m1,000s\r\nsys\t0m2,000s\r\n", 217.653),
        ("> real\t1m 2.50s\n> user\t0m 1.00s\n> sys\t0m 2.00s\n", 62.5),
        ("make  1.00s user 2.00s system 9% cpu 1:02.50 total\n", 62.5),
    ],
)
def test_time_lines_whole_and_cut_off(tmp_path, line, seconds):
    [config] = compared(saved(tmp_path, "log", line))["configs"]
    assert [s["value"] for s in config["samples"]] == pytest.approx([seconds, 1, 2])
    assert "cut off" in compare(saved(tmp_path, "log", line + line[:20]), status=2)


def test_a_run_that_failed_gives_no_sample(tmp_path):
    script = "/usr/bin/time false; /usr/bin/time sleep 0.05"
    report = compared(
        saved(tmp_path, "log", subprocess.run(["sh", "-c", script], capture_output=True).stderr)
    )
    assert len(report["configs"][0]["samples"][0]["boots"][0]["values"]) == 1
    assert "failed in 1 of 2 runs" in report["warnings"][0]


def test_the_real_hyperfine(tmp_path):
    def export(name, *commands):
        subprocess.run(
            ["hyperfine", "-N", "-i", "-r4", "--export-json", tmp_path / name, *commands], check=True
        )
        return tmp_path / name

    old, new = export("old.json", "true", "false"), export("new.json", "true")
    report = compared(old, new)
    [comparison] = report["comparisons"]
    assert [comparison[key] for key in ("benchmark", "baseline", "config")] == ["true", "old", "new"]
    assert comparison["p_value"] is not None and "false failed in 4 of 4 runs" in report["warnings"][0]
    alone = compared(export("both.json", "true", "sleep 0"))
    assert [config["name"] for config in alone["configs"]] == ["true", "sleep 0"]
    assert (report["boot_noise_percent"], alone["boot_noise_percent"]) == (2, 0)


def test_what_real_phoronix_files_hold(tmp_path):
    def result(title, *entries, kind="BAR_GRAPH"):
        data = "".join(f"<Entry><Identifier>{name}</Identifier>{body}</Entry>" for name, body in entries)
        return (
            f"<Result><Title>{title}</Title><Scale>s</Scale><Proportion>LIB</Proportion>"
            f"<DisplayFormat>{kind}</DisplayFormat><Data>{data}</Data></Result>"
        )

    def file(*results):
        return saved(tmp_path, "composite.xml", f"<PhoronixTestSuite>{''.join(results)}</PhoronixTestSuite>")

    report = compared(file(
        result("runs", *((n, f"<Value>{v}</Value><RawString>{v - .1}:{v}:{v + .1}</RawString>")
                         for n, v in (("a", 10), ("b", 20)))),
        result("twice", ("a", "<Value>1</Value>"), ("a", "<Value>4</Value>"), ("b", "<Value>2</Value>")),
        result("broke", ("a", "<Value>1</Value>"), ("b", '<Value/><JSON>{"error":"no disk"}</JSON>')),
        result("heat", ("a", "<Value>1,2,3</Value>"), kind="LINE_GRAPH"),
    ))
    assert changes(report) == [("runs", 100, "worse"), ("twice", 0, "inconclusive")]
    assert all(word in " ".join(report["warnings"]) for word in ("no disk", "heat is not compared"))
    assert "'44,03'" in compare(file(result("comma", ("a", "<Value>44,03</Value>"))), status=2)


def test_an_input_is_never_overwritten(tmp_path):
    file = saved(tmp_path, "a.csv", table())
    assert "overwrite" in compare(file, "--output", file, status=2) and file.read_text() == table()


@pytest.mark.parametrize(
    "header, rows",
    [
        ("mean,se,n", ["old,10,0.1,3", "old,10,0.1,3", "new,10.3,2,3", "new,10.3,2,3"]),
        ("value", ["old,0.01", "old,0.01", "new,0.02", "new,0.02"]),
    ],
)
def test_agreement_that_comes_of_repetition_or_rounding_earns_nothing(tmp_path, header, rows):
    text = f"test,better,config,{header}\n" + "".join(f"a,lower,{row}\n" for row in rows)
    assert compared(saved(tmp_path, "a.csv", text))["comparisons"][0]["verdict"] == "inconclusive"


def test_a_file_cannot_be_two_boots(tmp_path):
    log = saved(tmp_path, "log", unixbench(30000))
    assert "Give it once" in compare(f"a={log}", f"a={log}", status=2)
    assert "both called 'log'" in compare(log, f"log={log}", status=2)


def test_other_columns_name_the_config_or_are_warned_of_but_never_set_the_margin(tmp_path):
    rows = [("6.1", 1, 10.01), ("6.1", 8, 10.02), ("6.6", 1, 12.01), ("6.6", 8, 12.02)]
    text = "Test,Config\ntest,better,margin,kernel,threads,value\n"
    report = compared(saved(tmp_path, "a.csv", text + "".join("a,lower,50,%s,%s,%s\n" % row for row in rows)))
    assert [config["name"] for config in report["configs"]] == ["6.1", "6.6"]
    assert changes(report) == [("a", 20, "worse")] and "column 'threads'" in report["warnings"][0]


def test_different_commands_in_one_log_are_different_benchmarks(tmp_path):
    script = "/usr/bin/time -v sleep 0.02; /usr/bin/time -v sleep 0.03"
    report = compared(
        saved(tmp_path, "log", subprocess.run(["sh", "-c", script], capture_output=True).stderr)
    )
    assert {metric["benchmark"] for metric in report["metrics"]} == {"sleep 0.02", "sleep 0.03"}


def test_a_stalled_run_stays_out_of_a_phoronix_mean(tmp_path):
    text = "test,better,value\n" + "".join(f"job,lower,{value}\n" for value in (99, 101, 500, 100, 100))
    assert "<Value>100</Value>" in compare(saved(tmp_path, "a.csv", text), "--format", "pts")


def test_too_few_boots_still_show_the_change_and_no_absurd_interval(tmp_path):
    rows = ["old,1,700", "old,2,300", "new,3,2700", "new,4,2690"]
    text = "test,better,config,boot,value\n" + "".join(f"redis,higher,{row}\n" for row in rows)
    shown = compare(saved(tmp_path, "a.csv", text))
    assert "redis 5.88x the value, which may be chance" in shown and "too wide" in shown
