#include "core/kernel/log_alarms.hpp"
#include "core/kernel/mitigations.hpp"
#include "core/kernel/touched_functions.hpp"
#include "test.hpp"

namespace bootsift {
namespace {

Strings flags_turning_off(const Variables& lines, const std::string& architecture = "x86_64") {
  Strings flags;
  for (const auto& found : active_mitigations(lines, false, architecture)) {
    flags.push_back(found.name + ": " + format_words(found.off));
  }
  return flags;
}

}  // namespace

TEST_CASE("one warning is one alarm, in any boot, build and form of the log") {
  const auto alarms = log_alarms(
      "<4>[    1.250000] WARNING: CPU: 0 PID: 1 at mm/slub.c:123 kfree+0x1c/0x90\n"
      "4,812,2500000,-;WARNING: CPU: 7 PID: 3301 at mm/slub.c:140 kfree+0x2f/0xa0\n"
      "[    3.000000][  T12] WARNING: mm/slub.c:151 at kfree+0x1/0x2, CPU#3: kworker/3:1/88\n"
      "[    4.000000] WARNING: CPU: 0 PID: 1 at mm/slub.c:200 kmalloc+0x1c/0x90\n"
      "watchdog: BUG: soft lockup - CPU#0 stuck for 22s! [sh:41]\n"
      "watchdog: BUG: soft lockup - CPU#3 stuck for 48s! [cc1:907]\n");
  REQUIRE(alarms.size() == 3);
  CHECK(alarms[0].text == "WARNING: CPU: 0 PID: 1 at mm/slub.c:123 kfree+0x1c/0x90");
  CHECK_THAT(alarms[1].signature, has_text("kmalloc"));
}

TEST_CASE("advice, and words that only look alarming, are no alarms") {
  CHECK(log_alarms("RETBleed: WARNING: Spectre v2 mitigation leaves CPU vulnerable\n"
                   "DEBUG: on\nKernel command line: oops=panic\nACPI Warning: odd table\n")
            .empty());
}

TEST_CASE("each bit of the taint is an alarm of its own") {
  const auto alarms = log_alarms("", 512 + 4096);
  REQUIRE(alarms.size() == 2);
  CHECK(alarms[0].text.starts_with("taint W"));
  CHECK(alarms[1].text.starts_with("taint O"));
}

TEST_CASE("a log that has lost its start is joined to what was kept") {
  CHECK(extended_log("", "a\n") == "a\n");
  CHECK(extended_log("a\nb\n", "a\nb\nc\n") == "a\nb\nc\n");
  CHECK(extended_log("a\nb\n", "b\nc\n") == "a\nb\nc\n");
  CHECK(extended_log("a\nb\n", "y\nz\n") == "a\nb\ny\nz\n");
  CHECK(extended_log("a\nb\n", "") == "a\nb\n");
}

TEST_CASE("mitigations that share a mechanism go off together") {
  CHECK(flags_turning_off({{"meltdown", "Mitigation: PTI"},
                           {"mds", "Not affected"},
                           {"tsx_async_abort", "Mitigation: TSX disabled"},
                           {"mmio_stale_data", "Mitigation: Clear CPU buffers; SMT vulnerable"},
                           {"retbleed", "Mitigation: IBRS"},
                           {"spectre_v2", "Mitigation: IBRS; IBPB: conditional; BHI: SW loop"},
                           {"srbds", "Vulnerable: No microcode"}}) ==
        Strings{"pti: pti=off", "spectre_v2+retbleed: spectre_v2=off spectre_bhi=off retbleed=off",
                "tsx_async_abort+mmio_stale_data: tsx_async_abort=off mmio_stale_data=off"});
  CHECK(flags_turning_off({{"retbleed", "Mitigation: untrained return thunk"},
                           {"spectre_v2", "Mitigation: Retpolines; BHI: Not affected"},
                           {"tsx_async_abort", "Mitigation: TSX disabled"}}) ==
        Strings{"spectre_v2: spectre_v2=off", "retbleed: retbleed=off"});
  CHECK(flags_turning_off({{"meltdown", "Mitigation: PTI"},
                           {"spectre_v1", "Mitigation: __user pointer sanitization"},
                           {"spectre_v2", "Mitigation: CSV2, BHB"}},
                          "aarch64") == Strings{"pti: kpti=0", "spectre_v2: nospectre_v2 nospectre_bhb"});
}

TEST_CASE("a diff touches the functions that hold its changes, and not their neighbours") {
  CHECK(touched_functions("--- a/a.c\n+++ b/a.c\n"
                          "@@ -1,9 +1,12 @@ static int before(void)\n \treturn 0;\n }\n"
                          "+int counter;\n+int declared(void);\n"
                          "+static noinline struct page *added(int a,\n+\t\tint b)\n+{\n+}\n"
                          " void untouched(void)\n {\n out:\n }\n"
                          " SYSCALL_DEFINE0(getppid)\n {\n-\tcall(1);\n }\n"
                          "@@ -40,3 +43,4 @@ long in_heading(int a)\n \tx();\n+\ty();\n") ==
        Strings{"added", "sys_getppid", "in_heading"});
  CHECK(is_symbol_of("__do_sys_getppid", "sys_getppid"));
  CHECK(is_symbol_of("added.isra.0", "added"));
  CHECK(!is_symbol_of("re_added", "added"));
}

}  // namespace bootsift
