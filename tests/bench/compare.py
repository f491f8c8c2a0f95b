"""`compare` on a million samples, beside sqlite3 on the same file. Run through scripts/bench."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from machine import BOOTSIFT
from overhead import judge
from results import large_csv


def seconds(*command):
    began = time.monotonic()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.monotonic() - began


def main():
    met = []
    with tempfile.TemporaryDirectory() as directory:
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
