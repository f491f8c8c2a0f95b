#pragma once

#include "plan/plan.hpp"

namespace bootsift {

/// The flags that turn a crash or a stuck boot into a reboot. They are the same in every config.
Words safety_flags(const BootSettings& settings);

}  // namespace bootsift
