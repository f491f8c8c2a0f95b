"""The source keeps to the layout that src/CMakeLists.txt declares."""

import re
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[2] / "src"
MAY_USE = {
    "core": {"core"},
    "machine": {"core", "machine"},
    "report": {"core", "report"},
    "run": {"core", "machine", "run"},
    "cli": {"core", "machine", "report", "run"},
}
# A library's header, and what a folder that includes it must link.
LIBRARIES = {
    "archive": "PkgConfig::archive",
    "boost/filesystem": "Boost::filesystem",
    "csv.h": "${csv_library}",
    "cxxopts": "cxxopts::cxxopts",
    "git2": "PkgConfig::git2",
    "nlohmann/": "nlohmann_json::nlohmann_json",
    "pugixml": "pugixml::pugixml",
    "re2/": "PkgConfig::re2",
    "sqlite3": "PkgConfig::sqlite",
    "toml++/": "tomlplusplus::tomlplusplus",
    "utf8proc": "PkgConfig::utf8proc",
    "zlib": "ZLIB::ZLIB",
}
DOES_IO = ("boost/filesystem", "boost/process", "fcntl.h", "filesystem", "fstream", "git2", "iostream",
           "sqlite3", "sys/", "unistd.h")


def declarations():
    found = {}
    for text in re.findall(r"^add_folder\(([^)]*)\)", (SOURCE / "CMakeLists.txt").read_text(), re.M):
        head, _, links = text.partition("LINKS")
        folder, _, uses = head.partition("USES")
        found[folder.strip()] = (set(uses.split()), set(links.split()))
    return found


FOLDERS = declarations()
EACH_FOLDER = pytest.mark.parametrize("folder", FOLDERS)


def folder_of(path):
    [folder] = [folder for folder in FOLDERS if path.startswith(folder + "/")]
    return folder


def includes(folder, opening):
    texts = (file.read_text() for file in (SOURCE / folder).rglob("*.[ch]pp"))
    return {name for text in texts for name in re.findall(f'^#include {opening}([^">]*)', text, re.M)}


def test_every_file_is_in_a_declared_folder():
    files = [str(file.relative_to(SOURCE)) for file in SOURCE.glob("*/**/*.[ch]pp")]
    assert {folder_of(file) for file in files} == FOLDERS.keys()


@EACH_FOLDER
def test_a_folder_names_exactly_what_it_includes(folder):
    assert {folder_of(name) for name in includes(folder, '"')} - {folder} == FOLDERS[folder][0]


@EACH_FOLDER
def test_a_folder_uses_only_earlier_ones_of_the_wings_open_to_it(folder):
    uses = FOLDERS[folder][0]
    assert {used.split("/")[0] for used in uses} <= MAY_USE[folder.split("/")[0]]
    assert uses <= set(list(FOLDERS)[:list(FOLDERS).index(folder)])


@EACH_FOLDER
def test_a_folder_links_the_libraries_that_it_includes(folder):
    names = includes(folder, "<")
    needed = {library for start, library in LIBRARIES.items() if any(n.startswith(start) for n in names)}
    # Boost's paths are in machine/system's headers, so its users link that library too.
    assert needed <= FOLDERS[folder][1]
    assert FOLDERS[folder][1] & set(LIBRARIES.values()) <= needed | {"Boost::filesystem"}


@pytest.mark.parametrize("folder", [folder for folder in FOLDERS if folder.startswith(("core", "report"))])
def test_the_pure_wings_include_nothing_that_does_io(folder):
    assert [name for name in includes(folder, "<") if name.startswith(DOES_IO)] == []
