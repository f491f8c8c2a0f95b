#include "run/check/expectation.hpp"

#include "core/base/error.hpp"
#include "core/state/codec.hpp"
#include "machine/system/account.hpp"
#include "run/store/run_reader.hpp"

namespace bootsift {
namespace {

/// Root's place first. `try` needs no root, so the user's own cache counts too, also under sudo.
std::vector<fs::path> duration_files(const Machine& machine, const Benchmark& benchmark) {
  const std::string name = digest(encode_plan({.benchmarks = {benchmark}}));
  std::vector<fs::path> files{machine.state_directory() / "tried" / name};
  const char* const sudo_user = std::getenv("SUDO_USER");
  const char* const home = std::getenv("HOME");
  const auto account = sudo_user != nullptr && ::geteuid() == 0 ? find_account(sudo_user) : std::nullopt;
  if (machine.is_real() && (account || home != nullptr)) {
    files.push_back(fs::path(account ? account->home : home) / ".cache/bootsift" / name);
  }
  return files;
}

std::optional<Duration> recall_duration(const Machine& machine, const Benchmark& benchmark) {
  for (const auto& file : duration_files(machine, benchmark)) {
    if (is_readable(file)) {
      return parse_duration(read_part(file, 0, 32));
    }
  }
  return std::nullopt;
}

std::optional<Duration> earlier_reboot_time(const Machine& machine) {
  constexpr std::size_t runs_to_read = 3;
  try {
    const RunReader reader(machine);
    const auto runs = reader.runs();
    for (std::size_t age = 1; age <= std::min(runs_to_read, runs.size()); ++age) {
      if (const auto time = reader.load(runs[runs.size() - age]).timing.reboot.mean()) {
        return time;
      }
    }
  } catch (const Error&) {
    return std::nullopt;  // An estimate is no reason to refuse a plan.
  }
  return std::nullopt;
}

}  // namespace

void remember_duration(const Machine& machine, const Benchmark& benchmark, Duration took) {
  const auto files = duration_files(machine, benchmark);
  try {
    write_file(::geteuid() == 0 ? files.front() : files.back(), fmt::format("{}ms\n", took.count()));
  } catch (const Error&) {
    return;
  }
}

Expectation expectation_for(const Machine& machine, const Plan& plan) {
  Expectation expected{.grace = plan.boot.grace, .reboot = earlier_reboot_time(machine)};
  for (const auto& benchmark : plan.benchmarks) {
    expected.benchmarks.push_back(recall_duration(machine, benchmark));
  }
  return expected;
}

}  // namespace bootsift
