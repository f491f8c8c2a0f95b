"""Debian's archive, whatever the host runs. Guests are made of Debian 12, unless they say otherwise."""

import atexit
import functools
import platform
import re
import shutil
import tempfile
from pathlib import Path

from .host import run

# The host's hooks would act on the host's own cache.
APT_CONFIG = """
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
#clear APT::Architectures;
APT::Architecture "{architecture}";
APT::Architectures {{ "{architecture}"; }};
APT::Install-Recommends "false";
Acquire::Languages "none";
Dir::Etc::SourceList "{state}/sources.list";
Dir::Etc::SourceParts "{state}/empty";
Dir::State "{state}";
Dir::State::Lists "{state}/lists";
Dir::State::status "{state}/status";
Dir::Cache "{state}";
Dir::Cache::pkgcache "pkgcache.bin";
Debug::NoLocking "true";
"""


def is_debian_12() -> bool:
    release = platform.freedesktop_os_release()
    return (release["ID"], release.get("VERSION_ID")) == ("debian", "12")


def mirrors() -> list[str]:
    """The host's own mirrors of Debian, which serve every release. Another distribution has none."""
    answer = run("apt-get", "indextargets", "--format=$(REPO_URI)", "Origin: Debian", "Component: main")
    return sorted(set(answer.stdout.split()), key=lambda mirror: ("security" in mirror, mirror))


@functools.cache
def sources() -> list[str]:
    """Debian 12, as lines of a sources.list."""
    own = [f"deb {uri} bookworm{'-security' * ('security' in uri)} main" for uri in mirrors()]
    if any("security" in line for line in own):
        return own
    # sid has no mirror for security updates, and another distribution has none at all.
    show = '--setup-hook=cat "$1/etc/apt/sources.list"'
    chosen = run("mmdebstrap", "--variant=custom", "--skip=update", show, "bookworm", "/dev/null")
    lines = re.findall("^deb .*", chosen.stdout + chosen.stderr, re.MULTILINE)
    return own + [line for line in lines if not own or "security" in line]


def mmdebstrap_options() -> list[str]:
    """It does not read the host's settings, and a snapshot of sid is soon out of date."""
    setting = run("apt-config", "dump", "Acquire::Check-Valid-Until").stdout.strip()
    return [f"--aptopt={setting}"] if setting else []


def private_apt(architecture: str, state: Path) -> Path:
    """Returns the configuration of an apt that has fresh lists and nothing installed."""
    for directory in ("lists/partial", "archives/partial", "empty"):
        (state / directory).mkdir(parents=True)
    (state / "status").touch()
    (state / "sources.list").write_text("".join(f"{line}\n" for line in sources()))
    config = state / "apt.conf"
    config.write_text(APT_CONFIG.format(architecture=architecture, state=state))
    run("apt-get", "-c", config, "update", "--error-on=any")
    return config


@functools.cache
def apt_options() -> tuple[str, ...]:
    """For an apt command that is to see Debian 12's packages."""
    if is_debian_12():
        return ()
    state = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, state)
    return ("-c", str(private_apt("amd64", Path(state))))
