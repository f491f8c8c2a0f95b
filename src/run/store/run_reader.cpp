#include "run/store/run_reader.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/state/codec.hpp"
#include "machine/system/stamps.hpp"

namespace bootsift {

RunReader::RunReader(const Machine& machine) : machine_(machine) {
  if (is_readable(state_file(machine)) || !is_present(progress_directory(machine))) {
    store_ = Store::open(machine);
  }
}

std::string RunReader::version(const Machine& machine) {
  const fs::path file = state_file(machine);
  return status_of(file) + status_of(file.string() + "-wal") + status_of(progress_directory(machine));
}

std::vector<int> RunReader::runs() const {
  if (store_ || !is_present(state_file(machine_))) {
    return store_ ? store_->runs() : std::vector<int>{};
  }
  std::vector<int> runs;
  for (const auto& file : list_directory(progress_directory(machine_))) {
    if (const auto run = to_integer(file.filename().string())) {
      runs.push_back(static_cast<int>(*run));
    }
  }
  std::ranges::sort(runs);
  return runs;
}

std::vector<int> RunReader::queue() const {
  if (store_) {
    return store_->queue();
  }
  std::vector<int> open = runs();
  std::erase_if(open, [&](int run) { return published_progress(machine_, run).is_closed; });
  return open;
}

bool RunReader::may_read(int run) const {
  return store_ || is_readable(EventCopy(run_directory(machine_, run)).file());
}

State RunReader::load(int run) const {
  if (store_) {
    return store_->load(run);
  }
  if (may_read(run)) {
    return EventCopy(run_directory(machine_, run)).load(run);
  }
  if (std::ranges::count(runs(), run) == 0) {
    throw InputError("there is no run {}. `bootsift runs` lists them.", run);
  }
  throw Error(
      "run {} is private: it is for root, and for the user who started it through sudo. Run this with sudo.",
      run);
}

Progress published_progress(const Machine& machine, int run) {
  const fs::path file = progress_directory(machine) / std::to_string(run);
  const std::string text = read_file(file);
  try {
    return decode_progress(text);
  } catch (const std::exception& error) {
    throw Error("{} is damaged: {}. Run this with sudo, which reads the state itself.", file.string(),
                error.what());
  }
}

std::vector<Progress> earlier_runs_of_the_night(const Machine& machine, const Progress& latest) {
  std::vector<Progress> earlier;
  std::optional<Timestamp> began = latest.queued;
  try {
    for (int run = latest.run - 1; run > 0 && began; --run) {
      const Progress progress = published_progress(machine, run);
      if (progress.ended < began) {
        break;
      }
      began = progress.queued;
      earlier.insert(earlier.begin(), progress);
    }
  } catch (const Error&) {
    return earlier;  // That run has been cleaned away.
  }
  return earlier;
}

}  // namespace bootsift
