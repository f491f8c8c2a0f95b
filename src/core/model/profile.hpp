#pragma once

#include <compare>
#include <map>

#include "core/base/text.hpp"

namespace bootsift {

struct Function {
  std::string name;
  /// "kernel", a module, or a program's or library's file. Empty for the task at the root of a stack.
  std::string module;
  bool is_kernel = false;

  auto operator<=>(const Function&) const = default;
};

struct Stack {
  /// Indexes into Profile::functions: the task first, and last the function that was running.
  std::vector<std::uint32_t> frames;
  /// Cycles, or nanoseconds of cpu-clock.
  double weight = 0;
};

/// Where all the CPUs' time went during some executions of a benchmark. Idle time is in no stack.
struct Profile {
  /// As perf reported it: "cycles" or "cpu-clock".
  std::string event;
  std::vector<Function> functions;
  std::vector<Stack> stacks;
  int samples = 0;
  int executions = 0;
  double seconds = 0;
  /// Each metric's mean in those executions, by name. These are no samples: they only say how much was done.
  std::map<std::string, double> values;
  /// Summed over all CPUs.
  double user_seconds = 0;
  double kernel_seconds = 0;
  double idle_seconds = 0;
  /// Its folded stacks, below the run's directory.
  std::string file;
};

/// A line for each stack, as flamegraph.pl reads them.
std::string folded_text(const Profile& profile);

/// Keeps the heaviest stacks whole, and only the task and the running function of the others.
Profile with_few_stacks(const Profile& profile, std::size_t most_whole);

/// Gathers the stacks of a profile, each once.
class StackCounter {
 public:
  void add(const std::vector<Function>& frames, double weight);
  /// Replaces the profile's functions and stacks.
  void fill(Profile& profile) const;

 private:
  std::map<Function, std::uint32_t> indexes_;
  std::map<std::vector<std::uint32_t>, double> weights_;
};

}  // namespace bootsift
