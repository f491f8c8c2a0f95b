#include "machine/boot/safety.hpp"

#include "test.hpp"

using namespace bootsift;

namespace {

/// A machine's /proc in a temporary directory.
struct Sysctls {
  fs::path root = fs::temp_directory_path() / fs::unique_path();

  ~Sysctls() { fs::remove_all(root); }

  void set(const std::string& path, const std::string& value) const {
    write_file(root / "proc/sys" / path, value + "\n");
  }
  [[nodiscard]] std::string get(const std::string& path) const {
    return read_fact(root / "proc/sys" / path).value_or("absent");
  }
};

}  // namespace

TEST_CASE_METHOD(Sysctls, "the safety flags' settings are put back, and no others") {
  const std::string safety = "panic=10 oops=panic softlockup_panic=1 nmi_watchdog=panic";
  for (const std::string name : {"panic", "panic_on_oops", "hardlockup_panic", "nmi_watchdog"}) {
    set("kernel/" + name, "0");
  }
  write_file(root / "proc/cmdline", "panic=0 " + safety + " pti=on\n");
  restore_safety_settings(Machine(root), parse_words(safety));
  CHECK(Strings{get("kernel/panic"), get("kernel/panic_on_oops"), get("kernel/hardlockup_panic"),
                get("kernel/nmi_watchdog"),
                get("kernel/softlockup_panic")} == Strings{"10", "1", "1", "0", "absent"});

  write_file(root / "proc/cmdline", safety + " sysctl.kernel.panic=30\n");
  restore_safety_settings(Machine(root), parse_words(safety));
  CHECK(get("kernel/panic") == "30");
}
