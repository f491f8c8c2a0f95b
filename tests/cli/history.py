"""Real git repositories whose "kernels" are text files, and plans that bisect them."""

import subprocess

from machine import benchmark, toml_keys

# The release carries the speed, so that the benchmark can only learn it from the kernel that was booted.
BUILD = """
in_trial=$(grep -c bootsift.trial "$ROOT/proc/cmdline")
echo "$BOOTSIFT_COMMIT clean=$BOOTSIFT_CLEAN $in_trial" >> "$BOOTSIFT_PLAN_DIR/builds"
if [ -e broken ]; then echo "main.c:1: error: expected ';'" >&2; exit 2; fi
release="7.0$BOOTSIFT_LOCALVERSION$(ls | grep -E '^(slow|panics|worse)$' | sed 's/^/-/' | tr -d '\\n')"
echo "$release" > "$BOOTSIFT_OUT/release"
printf "kernel $release" > "$BOOTSIFT_OUT/vmlinuz"
"""
SCORE = benchmark(
    'score=$((1000 + BOOTSIFT_BOOT * 7 % 5)); release=$(cat "$ROOT/proc/sys/kernel/osrelease");'
    'case $release in *-slow*) score=$((score * 8 / 10));; esac;'
    'case $release in *-worse*) score=$((score * 8 / 10));; esac; echo score $score'
)


def panics(release, line):
    return "dies" if "panics" in release else "boots"


def bisection(benchmarks=SCORE, build=None, **keys):
    keys = {"over": "commits", "repo": "linux", "good": "good", "bad": "bad", "benchmark": "work"} | keys
    return f"[bisect]\n{toml_keys(keys)}[build]\n{toml_keys({'command': BUILD} | (build or {}))}{benchmarks}"


class Repository:
    def __init__(self, machine):
        self.path = machine.work / "linux"
        self.path.mkdir()
        self.count = 0
        self.git("init", "-q", "-b", "main")
        self.commit()
        self.git("tag", "good")

    def git(self, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
        command = ["git", *identity, "-C", self.path, *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    def commit(self, add=None, remove=None, text=None):
        self.count += 1
        file = self.path / (add or f"file-{self.count}")
        file.parent.mkdir(exist_ok=True)
        file.write_text(text or f"{self.count}\n")
        if remove:
            (self.path / remove).unlink()
        self.git("add", "-A")
        self.git("commit", "-q", "-m", f"change {self.count}")
        return self.git("rev-parse", "HEAD")

    def pad(self, count):
        return [self.commit() for _ in range(count)]

    def around(self, name, before=5, after=4):
        """Adds the file in a commit among harmless ones, tags the last as bad, and gives that commit."""
        self.pad(before)
        culprit = self.commit(name)
        self.pad(after)
        self.git("tag", "bad")
        return culprit
