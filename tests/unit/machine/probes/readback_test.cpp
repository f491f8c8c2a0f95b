#include "machine/probes/readback.hpp"

#include "test.hpp"

using namespace bootsift;

namespace {

/// A machine in a temporary directory.
struct BootedMachine {
  fs::path root = fs::temp_directory_path() / fs::unique_path();

  BootedMachine() { set("kernel/osrelease", "6.12.0"); }
  ~BootedMachine() { fs::remove_all(root); }

  void set(const std::string& path, const std::string& value) const {
    write_file(root / "proc/sys" / path, value + "\n");
  }
  [[nodiscard]] std::string mismatch(const std::string& flags) const {
    return flag_not_in_force(Machine(root), parse_words(flags)).value_or("");
  }
};

}  // namespace

TEST_CASE_METHOD(BootedMachine, "a sysctl that was overridden is not in force") {
  set("vm/swappiness", "30");
  CHECK_THAT(mismatch("quiet sysctl.vm.swappiness=1"), has_text("vm.swappiness is 30"));
  CHECK_THAT(mismatch("sysctl.vm.swappiness=30 sysctl/vm/swappiness=3"), has_text("is 30"));
  CHECK_THAT(mismatch("sysctl.vm.swappiness=030"), has_text("is 30"));
  CHECK(mismatch("sysctl.vm.swappiness=1 sysctl/vm.swappiness=30").empty());
  CHECK(mismatch("sysctl.vm.swappiness=0x1E").empty());
  CHECK(mismatch("sysctl.vm.swappiness=036").empty());

  CHECK(mismatch("nowatchdog").empty());
  set("kernel/watchdog", "1");
  CHECK_THAT(mismatch("nowatchdog"), has_text("kernel.watchdog is 1"));
  CHECK(mismatch("sysctl.kernel.watchdog=1 nowatchdog").empty());
}

TEST_CASE_METHOD(BootedMachine, "a sysctl's value is compared as the kernel prints it") {
  set("net/ipv4/tcp_rmem", "4096\t8192\t16384");
  set("net/ipv4/tcp_congestion_control", "cubic");
  set("net/ipv4/ip_local_reserved_ports", "1-3,60000");
  set("net/core/rps_default_mask", "00000000,0000001f");
  set("kernel/shmmax", "18446744073709551615");
  set("fs/aio-max-nr", "9");
  CHECK(mismatch(R"(sysctl.net.ipv4.tcp_rmem="4096  8192 16384" sysctl.net.core.rps_default_mask=1F )"
                 "sysctl.net.ipv4.tcp_congestion_control=cubic sysctl.kernel.shmmax=0xffffffffffffffff "
                 "sysctl.net.ipv4.ip_local_reserved_ports=60000,1,2,3 sysctl.fs.aio-max-nr=9")
            .empty());
  CHECK(mismatch("sysctl.net.ipv4.tcp_rmem=4096").empty());
  CHECK_THAT(mismatch(R"(sysctl.net.ipv4.tcp_rmem="4096 1")"), has_text("is 4096 8192 16384"));
  CHECK_THAT(mismatch("sysctl.net.ipv4.tcp_congestion_control=bbr"), has_text("is cubic"));
  CHECK_THAT(mismatch("sysctl.fs.aio_max_nr=9"), has_text("has no /proc/sys/fs/aio_max_nr"));
  CHECK_THAT(mismatch("sysctl.fs=9"), has_text("has no /proc/sys/fs"));
}

TEST_CASE_METHOD(BootedMachine, "a trigger has no value to read, and an old kernel sets no sysctl") {
  set("vm/drop_caches", "0");
  set("vm/swappiness", "60");
  set("kernel/osrelease", "5.8.0-rc1");
  CHECK(mismatch("sysctl.vm.drop_caches=3").empty());
  set("kernel/osrelease", "5.4.0-200-generic");
  CHECK_THAT(mismatch("sysctl.vm.drop_caches=3"), has_text("before 5.8"));
  CHECK_THAT(mismatch("sysctl.vm.swappiness=1"), has_text("before 5.8"));
  CHECK(mismatch("sysctl.vm.swappiness=60").empty());
}

TEST_CASE_METHOD(BootedMachine, "a flag that the log rejects is not in force") {
  write_file(root / "dev/kmsg", "<3>[    0.1] RETBleed: Ignoring unknown retbleed option (stuff).\n");
  CHECK(mismatch("nosmt retbleed=stuff") ==
        "the kernel did not take 'retbleed=stuff', and logged "
        "\"RETBleed: Ignoring unknown retbleed option (stuff)\"");
  CHECK(mismatch("nosmt").empty());
}
