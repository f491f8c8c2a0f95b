#include "machine/profile/perf_script.hpp"

#include "test.hpp"

namespace bootsift {

TEST_CASE("perf's samples are read in pieces of any length") {
  const std::string printed =
      "Web Content  41 10.500000:    1003009 cpu-clock: \n"
      "\tffffffffc0a01234 xfs_log (/lib/modules/6.1/kernel/fs/xfs/xfs.ko.xz)\n"
      "\tffffffffc0b01234 dm_map ([dm-mod])\n"
      "\tffffffff81000000 do_syscall_64 ([kernel.kallsyms])\n"
      "\t           4a1f0 f(int (*)(int)) (/tmp/a b (deleted))\n"
      "\n"
      "swapper     0 10.600000:       2500 cpu_core/cycles/: \n"
      "\tffffffff81000001 default_idle ([kernel.kallsyms])\n"
      "\n"
      "swapper     0 10.700000:       2500 cycles: \n"
      "\tffffffff81000002 net_rx_action ([kernel.kallsyms])\n"
      "\tffffffff81000003 asm_common_interrupt ([kernel.kallsyms])\n"
      "\n"
      "      sh    42 10.800000:       2500 cycles:  ffffffff81000004 leaf ([kernel.kallsyms])\n";
  const std::size_t piece = GENERATE(1, 7, 10'000);
  std::vector<PerfSample> samples;
  PerfScriptReader reader([&](const PerfSample& sample) { samples.push_back(sample); });
  for (std::size_t at = 0; at < printed.size(); at += piece) {
    reader.take(printed.substr(at, piece));
  }
  reader.finish();
  REQUIRE(samples.size() == 4);
  CHECK(samples[0].frames == std::vector<Function>{{"Web Content"},
                                                   {"f(int (*)(int))", "a b (deleted)"},
                                                   {"do_syscall_64", "kernel", true},
                                                   {"dm_map", "dm_mod", true},
                                                   {"xfs_log", "xfs", true}});
  CHECK(samples[0].time == 10.5);
  CHECK(samples[0].period == 1003009);
  CHECK(samples[0].event == "cpu-clock");
  CHECK(samples[1].event == "cycles");
  CHECK(samples[1].is_idle);
  CHECK(!samples[2].is_idle);
  CHECK(samples[3].frames.back().name == "leaf");
}

}  // namespace bootsift
