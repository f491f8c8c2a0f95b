#include "core/kernel/build_inputs.hpp"
#include "core/kernel/build_log.hpp"
#include "test.hpp"

using namespace bootsift;

TEST_CASE("only a compiler's or linker's objection to the source is a plain error") {
  const auto is_plain = [](std::string_view printed) {
    return first_build_error(printed).value().is_in_source;
  };
  CHECK(is_plain("  CC mm/slab.o\n/src/mm/slab.c:12:3: error: 'x' undeclared\nmake: *** Error 1\n"));
  CHECK(is_plain("../fs/a.c:1:10: fatal error: b.h: No such file or directory"));
  CHECK(is_plain("ld: mm/a.o: in function `f':\na.c:(.text+0x1): undefined reference to `g'"));
  CHECK_FALSE(is_plain("mm/a.c:12:3: internal compiler error: Segmentation fault"));
  CHECK_FALSE(is_plain("gcc: fatal error: Killed signal terminated program cc1"));
  CHECK_FALSE(is_plain("./include/generated/bounds.h:1:1: error: unterminated #ifndef"));
  CHECK_FALSE(is_plain("ld: mm/a.o: file truncated\na.c:(.text+0x1): undefined reference to `g'"));
  CHECK_FALSE(first_build_error("make: *** [Makefile:2: all] Error 2"));
}

TEST_CASE("a changed file has no bearing on a kernel only where that is certain") {
  for (const char* const path :
       {"Documentation/mm/slub.rst", "MAINTAINERS", "mm/Kconfig", "tools/perf/a.c"}) {
    CHECK(bearing_of(path) == Bearing::none);
  }
  for (const char* const path : {"mm/slub.c", "include/linux/mm.h", "arch/x86/entry/entry_64.S"}) {
    CHECK(bearing_of(path) == Bearing::if_read);
  }
  for (const char* const path : {"Makefile", "mm/Makefile", "scripts/mod/modpost.c", "tools/objtool/check.c",
                                 "arch/x86/entry/syscalls/syscall_64.tbl", "rust/kernel/lib.rs"}) {
    CHECK(bearing_of(path) == Bearing::possible);
  }
  CHECK(is_among_inputs("kernel/sched/sched.h", {"/src/kernel/cgroup/../sched/sched.h"}));
  CHECK_FALSE(is_among_inputs("drivers/net/core.c", {"/src/kernel/sched/core.c"}));
}
