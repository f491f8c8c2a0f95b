from history import BUILD, Repository, bisection
from machine import Machine, benchmark


def slow_when(condition):
    return benchmark(f"if {condition}; then s=800; else s=1000; fi; echo score $((s + BOOTSIFT_BOOT*7 % 5))")


def on_line(word):
    return f'grep -qw -- {word} "$ROOT/proc/cmdline"'


def bisect_flags(machine, good, bad, condition):
    body = bisection(slow_when(condition), over="flags", repo=None, good=good, bad=bad, kernel="6.1.0")
    bisect = machine.finish(body)["bisect"]
    assert (bisect["outcome"], bisect["builds"]) == ("found", 0)
    assert {release for release, line in machine.history[:-1]} == {"6.1.0"}
    assert "(bad), on 6.1.0." in " ".join(machine.run("report").stdout.split())
    return sorted(bisect["culprits"])


def test_a_changed_value_is_one_flag(grub_machine):
    assert bisect_flags(grub_machine, "a pti=off b", "c pti=on d b", on_line("pti=on")) == ["pti=on"]
    assert not any("pti=on" in line and "pti=off" in line for release, line in grub_machine.history)


def test_a_pair_of_which_one_is_a_missing_flag(machine):
    condition = f"{on_line('f')} && ! {on_line('fast')}"
    assert bisect_flags(machine, "a fast b", "b c d e f g", condition) == ["-fast", "f"]


def test_releases_are_searched_in_version_order(tmp_path):
    machine = Machine(tmp_path, kernels=["6.1.0", "6.8.0", "6.9.0", "6.10.0", "6.11.0", "6.12.0", "6.13.0"])
    slow = slow_when('grep -q "^6.1[0-9]" "$ROOT/proc/sys/kernel/osrelease"')
    report = machine.finish(bisection(slow, over="kernels", repo=None, good="6.1.0", bad="6.12.*"))
    assert report["bisect"]["culprits"] == ["6.10.0"]
    assert "#regzbot introduced: v6.9..v6.10" in machine.run("report").stdout


def test_an_option_is_named_with_what_it_depends_on_and_no_config_is_built_twice(machine):
    Repository(machine)
    names = ["A", "B", "PARENT", "C", "CHILD", "D"]
    (machine.work / "good").write_text("".join(f"# CONFIG_{name} is not set\r\n" for name in names))
    (machine.work / "bad").write_text("".join(f"CONFIG_{name}=y\n" for name in names))
    build = {
        "configure": 'f=$BOOTSIFT_KCONFIG; grep -q PARENT=y "$f" || sed -i /CHILD/d "$f"',
        "command": 'grep =y "$BOOTSIFT_KCONFIG" | xargs echo >> "$BOOTSIFT_PLAN_DIR/configs"\n'
        f'if grep -q CHILD=y "$BOOTSIFT_KCONFIG"; then touch slow; fi{BUILD}',
    }
    bisect = machine.finish(bisection(over="kconfig", build=build))["bisect"]
    assert sorted(bisect["culprits"]) == ["CONFIG_CHILD=y", "CONFIG_PARENT=y"]
    assert "duplicate" in {point["status"] for point in bisect["points"]}
    assert len(machine.lines("configs")) == len(set(machine.lines("configs"))) == bisect["builds"]
