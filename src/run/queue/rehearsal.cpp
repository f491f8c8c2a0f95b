#include "run/queue/rehearsal.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "machine/bench/session.hpp"
#include "machine/bench/tuning.hpp"
#include "machine/system/privacy.hpp"
#include "machine/system/tree.hpp"
#include "run/check/expectation.hpp"
#include "run/check/in_use.hpp"
#include "run/queue/benchmark_turn.hpp"

namespace bootsift {
namespace {

class TemporaryDirectory {
 public:
  explicit TemporaryDirectory(const fs::path& parent) {
    std::string name = (parent / "bootsift-try-XXXXXX").string();
    if (::mkdtemp(name.data()) == nullptr) {
      throw system_failure("make a directory in", parent.string());
    }
    // A benchmark's `user` must be able to reach its scratch directory.
    ::chmod(name.c_str(), 0711);
    path = name;
    make_private_directory(path / "output", std::nullopt);
    make_private_directory(path / "scratch", std::nullopt);
    make_private_directory(path / "keep", std::nullopt);
  }
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory() {
    try {
      remove_tree(path);
    } catch (const Error&) {
      return;  // It is in /var/tmp, which the system tidies.
    }
  }

  fs::path path;
};

}  // namespace

Rehearsal rehearse(const Machine& machine, const Plan& plan, const Benchmark& benchmark) {
  // /var/tmp is on a disk, as a run's scratch directory is; /tmp may be in memory.
  const TemporaryDirectory directory(machine.path(machine.has("/var/tmp") ? "/var/tmp" : "/"));
  Rehearsal rehearsal;
  // A `teardown` may unload what the benchmark loaded, so the end alone would not show it.
  Strings modules;
  const auto note_modules = [&] {
    for (const auto& name : loaded_modules(machine)) {
      add_once(modules, name);
    }
  };
  const auto keep = [&](const Sample& sample) {
    note_modules();
    for (const auto& reading : sample.readings) {
      auto& samples = rehearsal.samples;
      const auto known =
          std::ranges::find_if(samples, [&](const auto& row) { return row.first == reading.metric; });
      (known == samples.end() ? samples.emplace_back(reading.metric, 0) : *known)
          .second.push_back(reading.value);
    }
  };
  const State no_run{.spec = {.name = plan.name}, .boot = {.release = machine.release()}};
  const Tuning& tuning = plan.measure.tuning;
  const Tuned tuned(machine, tuning);
  const Stopwatch stopwatch;
  const auto failure = run_session(benchmark, {.origin = plan.origin,
                                               .variables = benchmark_context(machine, no_run),
                                               .logs = directory.path / "output",
                                               .scratch = directory.path / "scratch",
                                               .keep = directory.path / "keep",
                                               .cpus = tuning.cpus,
                                               .before_execution = [&] { drop_caches(machine, tuning); },
                                               .on_sample = keep});
  rehearsal.failure = failure ? std::optional(failure->reason) : std::nullopt;
  rehearsal.took = stopwatch.elapsed();
  if (!failure) {
    note_modules();
    remember_try(machine, benchmark, rehearsal.took, modules);
  }
  for (const auto& log :
       rehearsal.failure ? list_directory(directory.path / "output") : std::vector<fs::path>{}) {
    rehearsal.last_output +=
        fmt::format("--- {}\n{}\n", log.filename().string(), last_lines(read_file(log), 10));
  }
  return rehearsal;
}

}  // namespace bootsift
