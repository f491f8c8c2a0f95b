"""Plans whose builds keep a copy of each checkout, to be compared with what git itself makes."""

import os
import subprocess

from history import BUILD, SCORE
from machine import toml_keys

KEEP = """
echo >> "$BOOTSIFT_PLAN_DIR/count"; copy="$BOOTSIFT_PLAN_DIR/checkout-$(wc -l < "$BOOTSIFT_PLAN_DIR/count")"
cp -a . "$copy"; rm -rf "$copy/.git"
"""


def rows(*configs, after="", **build):
    """`after` runs in the checkout, once each kernel is built."""
    tables = "".join(f"[[config]]\n{toml_keys(config)}" for config in configs)
    return f"{tables}[build]\n{toml_keys({'repo': 'linux', 'command': KEEP + BUILD + after} | build)}{SCORE}"


def shell(directory, script):
    names = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER")
             for key, value in (("NAME", "Test"), ("EMAIL", "test@example.org"))}
    done = subprocess.run(["sh", "-ec", script], cwd=directory, env=os.environ | names, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def files_in(directory):
    """The target of each link, and the bytes of each file with whether it can be run."""
    return {
        str(path.relative_to(directory)): (
            os.readlink(path) if path.is_symlink() else (path.read_bytes(), bool(path.stat().st_mode & 0o100))
        )
        for path in directory.rglob("*")
        if path.relative_to(directory).parts[0] != ".git" and (path.is_symlink() or path.is_file())
    }


def checkouts(machine):
    return [files_in(copy) for copy in sorted(machine.work.glob("checkout-*"))]


def said(machine, body, status=0):
    """What `check` prints, on one line."""
    done = machine.run("check", machine.plan(body), status=status)
    return " ".join((done.stdout + done.stderr).split())
