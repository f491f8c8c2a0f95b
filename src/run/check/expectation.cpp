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

fs::path modules_file(const fs::path& duration_file) { return duration_file.string() + ".modules"; }

/// The first time that one of the latest runs gives, newest first.
template <typename TimeOf>
std::optional<Duration> time_from_earlier_runs(const Machine& machine, TimeOf time_of) {
  constexpr std::size_t runs_to_read = 3;
  try {
    const RunReader reader(machine);
    const auto runs = reader.runs();
    for (std::size_t age = 1; age <= std::min(runs_to_read, runs.size()); ++age) {
      if (const auto time = time_of(reader.load(runs[runs.size() - age]))) {
        return time;
      }
    }
  } catch (const Error&) {
    return std::nullopt;  // An estimate is no reason to refuse a plan.
  }
  return std::nullopt;
}

std::optional<Duration> earlier_reboot_time(const Machine& machine) {
  return time_from_earlier_runs(machine, [](const State& run) { return run.timing.reboot.mean(); });
}

}  // namespace

void remember_try(const Machine& machine, const Benchmark& benchmark, Duration took, const Strings& modules) {
  const auto files = duration_files(machine, benchmark);
  const fs::path& file = ::geteuid() == 0 ? files.front() : files.back();
  try {
    write_file(file, fmt::format("{}ms\n", took.count()));
    write_file(modules_file(file), join(modules, "\n") + "\n");
  } catch (const Error&) {
    return;
  }
}

std::optional<Strings> recall_modules(const Machine& machine, const Benchmark& benchmark) {
  std::optional<std::string> text;
  for (const auto& file : duration_files(machine, benchmark)) {
    if (is_readable(modules_file(file))) {
      text = text.value_or("") + read_part(modules_file(file), 0, mebibyte);
    }
  }
  return text ? std::optional(split(*text)) : std::nullopt;
}

std::optional<Duration> earlier_build_time(const Machine& machine, const BuildSpec& build) {
  const auto is_alike = [&](const Config& config) {
    return config.build && config.build->kconfig == build.kconfig &&
           config.build->modules_in_use.empty() == build.modules_in_use.empty();
  };
  return time_from_earlier_runs(machine, [&](const State& run) {
    return std::ranges::any_of(run.spec.configs, is_alike) ? run.timing.build.mean() : std::nullopt;
  });
}

Expectation expectation_for(const Machine& machine, const Plan& plan) {
  Expectation expected{.grace = plan.boot.grace, .reboot = earlier_reboot_time(machine)};
  for (const auto& benchmark : plan.benchmarks) {
    expected.benchmarks.push_back(recall_duration(machine, benchmark));
  }
  return expected;
}

}  // namespace bootsift
