"""The report's formats and options, and `status --follow`."""

import csv
import io
import json
import re
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import jsonschema
import pytest
from machine import PTI_MATRIX, SCHEMA, benchmark
from results import HEADER, SCORE, compare, compared, grid_run, saved

HOSTILE = [
    "<script>alert(1)</script>", '"><img src=x>', "=cmd|' /C calc'!A0", "[a](http://b) | *c* `d`\n# e",
    "@SUM(1);=2", "\x1b[2J\x07\uffff", "'=quoted", "]]>&amp;@BODY@",
]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return grid_run(tmp_path_factory.mktemp("grid"))


@pytest.fixture
def hostile(tmp_path):
    text = io.StringIO()
    rows = [
        (name, name, name, "lower", config, value)
        for name in HOSTILE
        for config in HOSTILE
        for value in (1, 2)
    ]
    csv.writer(text).writerows([(*HEADER.split(","), "value"), *rows])
    return saved(tmp_path, "<b>.csv", text.getvalue().replace("'=quoted", "''=quoted"))


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data + " "


def test_the_schema_can_fail(run):
    jsonschema.Draft202012Validator.check_schema(SCHEMA.schema)
    report = run.report()
    assert not SCHEMA.is_valid(report | {"undocumented": 1})
    assert not SCHEMA.is_valid(report | {"comparisons": [report["comparisons"][0] | {"verdict": "meh"}]})


@pytest.mark.parametrize("kind", ["json", "csv"])
def test_a_runs_own_file_gives_the_same_verdicts(machine, tmp_path, kind):
    report = machine.finish(PTI_MATRIX + benchmark(SCORE), boots="auto", samples=2, margin=3)
    machine.run("report", "--output", tmp_path / f"run.{kind}")
    again = compared(tmp_path / f"run.{kind}")
    assert again["looks"] == [5, 8, 12, 20] and again["margin_percent"] == 3
    assert again == report if kind == "json" else again["comparisons"] == report["comparisons"]


def test_the_csv_has_one_row_a_sample(run):
    rows = list(csv.DictReader(io.StringIO(run.run("report", "--format", "csv").stdout)))
    assert [(r["config"], r["test"], r["variant"], int(r["boot"]), float(r["value"])) for r in rows] == [
        (config["name"], samples["benchmark"], samples["metric"], boot["boot"], value)
        for config in run.report()["configs"] for samples in config["samples"]
        for boot in samples["boots"] for value in boot["values"]
    ]


def test_the_phoronix_file_has_the_schemas_order_and_one_value_a_boot(run):
    root = ElementTree.fromstring(run.run("report", "--format", "pts").stdout)
    assert [child.tag for child in root] == ["Generated"] + ["System"] * 8 + ["Result"] * 2
    assert " ".join(child.tag for child in root.find("System")) == (
        "Identifier Hardware Software User TimeStamp TestClientVersion Notes JSON"
    )
    assert " ".join(child.tag for child in root.find("Result")) == (
        "Identifier Title AppVersion Arguments Description Scale Proportion DisplayFormat Data"
    )
    assert re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", root.findtext("Generated/LastModified"))
    assert "pti=off" in json.loads(root.findtext("System/JSON"))["kernel-parameters"]
    boots = [boot["values"][0] for boot in run.report()["configs"][0]["samples"][0]["boots"]]
    entry = root.find("Result/Data/Entry")
    assert [float(value) for value in entry.findtext("RawString").split(":")] == boots
    assert float(entry.findtext("Value")) == pytest.approx(sum(boots) / 3)


def test_the_page_is_saved_and_has_every_part(run):
    html = (run.root / "var/lib/bootsift/runs/1/report.html").read_text()
    assert html == run.run("report", "--format", "html").stdout
    text = " ".join(Page(html).text.split())
    parts = [
        "What weakens this",
        "are provisional",
        "At a glance",
        "kernels and flags",
        "effect of each axis",
        "nap.system",
        "ops, higher is better",
        "3 boots",
        "What differs",
        "Mitigation: PTI",
        "What is shared",
    ]
    places = [text.index(part) for part in parts]
    assert places == sorted(places)
    assert re.search(r"meltdown Vulnerable 6\.6\.0 pti=off,.* Mitigation: PTI 6\.6\.0 pti=on,", text)


def test_the_effect_of_an_axis_is_averaged_over_the_others(machine):
    axes = '[matrix.flags]\npti = ["pti=off", "pti=on"]\nmitigations = ["", "mitigations=off"]\n'
    machine.finish(axes + benchmark(SCORE.replace("% 23", "% 1")))
    text = " ".join(Page(machine.run("report", "--format", "html").stdout).text.split())
    assert "pti=off → pti=on 0.900x" in text and "default → mitigations=off 1.050x" in text


def test_a_bisections_page_shows_the_step_and_it_counts_as_a_regression(machine):
    body = '[bisect]\nover = "kernels"\ngood = "6.1.0"\nbad = "6.12.0"\nbenchmark = "work"\n'
    slow = 'case $BOOTSIFT_RELEASE in 6.1.0) s=2000;; *) s=1000;; esac; echo score $((s + BOOTSIFT_BOOT % 3))'
    machine.finish(body + benchmark(slow), boots=None)
    html = machine.run("report", "--format", "html", "--fail-on", "worse", status=3).stdout
    assert re.search(
        r'The step takes its value to 0\.500x.*<td>6\.1\.0.*class="culprit"><td>6\.6\.0', html, re.S
    )
    assert "#regzbot introduced" in machine.run("report", "--format", "md").stdout
    assert "good end" in machine.run("report", "--baseline", "6.6.0", status=2).stderr


def test_a_finished_run_is_judged_again(machine):
    machine.finish(PTI_MATRIX + benchmark(SCORE), boots=3)

    def verdict(*options):
        [comparison] = machine.report(*options)["comparisons"]
        return comparison["baseline"], comparison["verdict"]

    assert verdict() == ("6.12.0 pti=off", "worse")
    assert verdict("--baseline", "6.12.0 pti=on") == ("6.12.0 pti=on", "better")
    assert verdict("--margin", "15%") == ("6.12.0 pti=off", "same")
    assert "worse" in machine.run("report", "--fail-on", "worse", status=3).stdout
    machine.run("report", "--fail-on", "worse", "--margin", "15")
    for option, value in (
        ("margin", "2,5"),
        ("margin", "-1"),
        ("baseline", "x"),
        ("fail-on", "x"),
        ("format", "x"),
    ):
        machine.run("report", f"--{option}={value}", status=2)


def test_names_stay_text_in_html(hostile):
    page = Page(compare(hostile, "--format", "html"))
    assert not page.tags & {"script", "img", "link", "iframe"}
    assert all(value.startswith("#") for name, value in page.attributes if name in ("href", "src"))
    assert all(name in page.text for name in HOSTILE if "\x1b" not in name)


def test_names_stay_text_in_markdown(hostile):
    renderer = ["cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough"]
    page = Page(subprocess.check_output(renderer, input=compare(hostile, "--format", "md"), text=True))
    assert page.tags == {"h1", "h2", "p", "ul", "li", "table", "thead", "tbody", "tr", "th", "td"}
    assert all(" ".join(name.split()) in page.text for name in HOSTILE if "\x1b" not in name)


def test_names_stay_text_in_a_spreadsheet_and_come_back_whole(hostile, tmp_path):
    text = compare(hostile, "--format", "csv")
    assert not [
        cell for row in csv.reader(io.StringIO(text)) for cell in row if cell[:1] in ("=", "+", "-", "@")
    ]
    names = [config["name"] for config in compared(saved(tmp_path, "again.csv", text))["configs"]]
    assert names == [re.sub("[\x1b\x07]", "\ufffd", name) for name in HOSTILE]


def test_names_stay_text_in_xml_and_in_a_terminal(hostile):
    root = ElementTree.fromstring(compare(hostile, "--format", "pts"))
    identifiers = {system.findtext("Identifier") for system in root.iter("System")}
    assert len(identifiers) == len(HOSTILE) and not any("<" in name for name in identifiers)
    assert all(2 <= len(result.findtext("Title")) <= 50 for result in root.iter("Result"))
    text = compare(hostile)
    assert not re.search("[\x00-\x09\x0b-\x1f]", text) and max(map(len, text.splitlines())) <= 80


def test_follow_shows_a_bar_until_the_run_ends(machine):
    machine.start()
    with machine.spawn("status", "--follow") as follower:
        first = follower.stdout.readline()
        machine.run_to_end()
        rest, _ = follower.communicate(timeout=30)
    assert re.match(r"\[\.{20}\] boot 0 of 3, about \w+ left: rebooting into", first)
    assert rest.splitlines()[-1].startswith(f"[{'#' * 20}] boot 3 of 3, done") and follower.returncode == 0
