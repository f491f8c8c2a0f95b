#include "run/queue/program_watch.hpp"

#include <algorithm>

#include "machine/bench/session.hpp"
#include "machine/plan/requirements.hpp"
#include "machine/system/machine.hpp"
#include "machine/system/stamps.hpp"

namespace bootsift {

ProgramWatch::ProgramWatch(const StoredPlan& plan, const State& state, std::size_t benchmark,
                           Recorder& recorder)
    : plan_(plan), state_(state), benchmark_(benchmark), recorder_(recorder) {}

std::set<std::string> ProgramWatch::files() const {
  const Benchmark& benchmark = plan_.benchmarks.at(benchmark_);
  // BOOTSIFT_SCRATCH is not among these, so nothing in the benchmark's own directory is found.
  Variables variables = benchmark_variables(benchmark);
  variables.insert(plan_.origin.env.begin(), plan_.origin.env.end());
  variables.emplace("BOOTSIFT", own_binary().string());
  return program_files(benchmark, plan_.origin, variables);
}

const WatchedFiles& ProgramWatch::watched() const {
  static const WatchedFiles none;
  return state_.programs.contains(benchmark_) ? state_.programs.at(benchmark_) : none;
}

void ProgramWatch::begin_preparing() {
  for (const auto& file : files()) {
    before_preparing_[file] = status_of(file);
  }
}

void ProgramWatch::end_preparing() {
  Strings remade;
  for (const auto& file : files()) {
    if (before_preparing_[file] != status_of(file) && !watched().remade.contains(file)) {
      remade.push_back(file);
    }
  }
  if (!remade.empty()) {
    recorder_.record(event::Stamped{.benchmark = benchmark_, .remade = remade});
  }
}

std::optional<std::string> ProgramWatch::changed_file() {
  const std::set<std::string> current = files();
  for (const auto& [path, stamp] : watched().stamps) {
    // Another of the same name may now come first on the PATH.
    const auto is_namesake = [name = fs::path(path).filename()](const fs::path& file) {
      return file.filename() == name;
    };
    const bool is_shadowed = !current.contains(path) && std::ranges::any_of(current, is_namesake);
    if (!watched().remade.contains(path) && (is_shadowed || has_changed(stamp))) {
      return path;
    }
  }
  event::Stamped fresh{.benchmark = benchmark_};
  for (const auto& file : current) {
    if (!watched().stamps.contains(file) && !watched().remade.contains(file)) {
      fresh.files.push_back(stamp_of(file));
    }
  }
  if (!fresh.files.empty()) {
    recorder_.record(fresh);
  }
  return std::nullopt;
}

}  // namespace bootsift
