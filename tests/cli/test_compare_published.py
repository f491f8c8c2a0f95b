"""Other people's published results. They are not part of this repository, and the tests skip without them."""

import csv
from collections import Counter
from pathlib import Path

import pytest
from results import compare, compared

SAMPLES = Path(__file__).parents[3] / "shared/samples"
PUBLISHED = SAMPLES / "published"
pytestmark = pytest.mark.skipif(not SAMPLES.exists(), reason="needs ../shared/samples")


def test_kpti_on_i686():
    report = compared(PUBLISHED / "kpti-i686.csv", "--margin", "0", "--boot-noise", "0")
    assert Counter(c["verdict"] for c in report["comparisons"]) == {"worse": 15, "inconclusive": 30}
    assert report["summary"][0]["geomean_ratio"] == pytest.approx(0.913845, abs=1e-6)
    assert len(report["one_sided"]) == 3
    found = {(c["benchmark"], c["metric"], c["unit"]): c for c in report["comparisons"]}
    with open(PUBLISHED / "kpti-i686.expected.csv") as file:
        for row in list(csv.DictReader(file))[:-1]:
            comparison = found.pop((row["test"], row["variant"], row["unit"]))
            assert comparison["p_value"] == pytest.approx(float(row["welch_p"]), rel=1e-6)
            assert comparison["change_percent"] == pytest.approx(float(row["pct_change"]), abs=1e-6)
            assert (comparison["verdict"] == "worse") == (row["verdict_holm"] == "worse")
            if row["ci95_lo_pct"]:
                expected = [float(row["ci95_lo_pct"]), float(row["ci95_hi_pct"])]
                assert comparison["interval_percent"] == pytest.approx(expected, abs=1e-5)
    assert not found
    shown = " ".join(compare(PUBLISHED / "kpti-i686.csv").split())
    assert "Count: 2 - Type: Process 1.495x the time" in shown


def test_the_same_results_without_their_errors_earn_no_verdict():
    report = compared(PUBLISHED / "kpti-i686.composite.xml")
    assert Counter(c["verdict"] for c in report["comparisons"]) == {"inconclusive": 45}
    assert report["summary"][0]["geomean_ratio"] == pytest.approx(0.913845, abs=1e-6)


def test_unixbench():
    report = compared(PUBLISHED / "unixbench-4.14.8.txt", PUBLISHED / "unixbench-4.14.11.txt")
    change = {c["metric"]: round(c["change_percent"], 1) for c in report["comparisons"]}
    assert (len(change), change["index-x1"], change["index-x8"]) == (26, -22.9, -10.5)


@pytest.mark.parametrize("job, percent, stalls", [("bzip2", 39.6, False), ("nowcast", 24.1, True)])
def test_time_lines(job, percent, stalls):
    report = compared(PUBLISHED / f"time-{job}-4.18.txt", PUBLISHED / f"time-{job}-kpti.txt")
    [comparison] = report["comparisons"]
    assert (round(comparison["change_percent"], 1), comparison["verdict"]) == (percent, "worse")
    assert comparison["provisional"] and any("524" in warning for warning in report["warnings"]) == stalls


@pytest.mark.parametrize(
    "name, metrics, value",
    [
        ("pts/v10.8.5-two-systems.composite.xml", 2, 12522.3),
        ("pts/v10.8.5-ubuntu.composite.xml", 1, 1077.898),
        ("pts/v10.8.6-debian-arm64.composite.xml", 4, 11919.6),
        ("unixbench/5.1.3-en.txt", 26, 34872897.7),
        ("unixbench/5.1.3-single-test.txt", 2, 1675624),
    ],
)
def test_real_output(name, metrics, value):
    samples = compared(SAMPLES / "output" / name)["configs"][-1]["samples"]
    assert (len(samples), samples[0]["value"]) == (metrics, pytest.approx(value))
