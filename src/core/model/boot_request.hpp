#pragma once

#include <string_view>

#include "core/kernel/kernel.hpp"
#include "core/kernel/words.hpp"

namespace bootsift {

struct BootRequest {
  Kernel kernel;
  Words line;
  Words home_line;
};

enum class Destination { trial, home };

/// How it is known that the next boot is no trial.
enum class Disarmed { read_back, by_command_alone };

inline std::string_view describe(Disarmed known) {
  return known == Disarmed::read_back
             ? "the machine is not armed"
             : "the plan's `disarm` command succeeded; the plan has no `armed` to read that back";
}

}  // namespace bootsift
