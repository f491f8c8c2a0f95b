"""The HTML report, as headless Chromium lays it out and prints it."""

import html
import json
import re
import subprocess

import pytest
from results import compare, grid_run, large_csv, saved

# The report allows no script, so a page around it does the measuring.
PROBE = """
<iframe src="report.html" style="width: WIDTHpx; height: 900px"></iframe><pre></pre>
<script>
onload = () => {
  const page = frames[0].document, style = element => frames[0].getComputedStyle(element);
  const box = element => element.getBoundingClientRect();
  document.querySelector("pre").textContent = JSON.stringify({
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    paper: style(page.body).backgroundColor,
    inks: [...new Set([...page.querySelectorAll("h1, .soft, .verdict")].map(e => style(e).color))],
    changes: [...page.querySelectorAll(".changes circle")].map(dot => box(dot).x),
    charts: page.querySelectorAll("#benchmarks figure").length,
    benchmarks_begin: box(page.querySelector("#benchmarks")).y,
  });
};
</script>
"""


def chromium(directory, *arguments):
    options = ["--headless", "--no-sandbox", "--disable-gpu", "--allow-file-access-from-files"]
    offline = [
        "--disable-background-networking",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ]
    command = ["chromium", *options, *offline, f"--user-data-dir={directory}/profile", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=600).stdout


def layout(directory, *options, width=1200):
    probe = saved(directory, "probe.html", PROBE.replace("WIDTH", str(width)))
    shown = chromium(directory, *options, "--dump-dom", probe.as_uri())
    return json.loads(html.unescape(re.search("<pre>(.*)</pre>", shown)[1]))


def luminance(colour):
    """As WCAG 2 defines it."""
    parts = [int(part) / 255 for part in re.findall(r"\d+", colour)]
    linear = [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("page")
    grid_run(directory).run("report", "--output", directory / "report.html")
    return directory


@pytest.mark.parametrize("dark, width", [(False, 1200), (True, 400)])
def test_it_fits_and_its_text_stands_out_in_light_and_dark(directory, dark, width):
    page = layout(directory, f"--blink-settings=preferredColorScheme={int(not dark)}", width=width)
    paper = luminance(page["paper"])
    assert (paper < 0.1) == dark and page["overflow"] == 0 and len(page["inks"]) >= 3
    for ink in map(luminance, page["inks"]):
        assert (max(ink, paper) + 0.05) / (min(ink, paper) + 0.05) >= 4.5


def test_it_prints_whole(directory):
    chromium(directory, f"--print-to-pdf={directory}/report.pdf", (directory / "report.html").as_uri())
    text = subprocess.check_output(["pdftotext", directory / "report.pdf", "-"], text=True)
    assert all(part in text for part in ("At a glance", "nap.system", "What differs", "Made by bootsift"))


def test_changes_are_sorted_by_size(tmp_path):
    compare(saved(tmp_path, "a.csv", large_csv(2, 30, 5)), "--output", tmp_path / "report.html")
    changes = layout(tmp_path)["changes"]
    assert len(changes) == 30 and changes == sorted(changes) and changes[0] < changes[-1]


def test_50_configs_by_200_metrics_opens_folded(tmp_path):
    compare(saved(tmp_path, "a.csv", large_csv(50, 200, 5)), "--output", tmp_path / "report.html")
    page = layout(tmp_path)
    assert (page["charts"], page["overflow"]) == (200, 0) and page["benchmarks_begin"] < 3000
