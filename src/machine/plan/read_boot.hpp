#pragma once

#include "machine/plan/section.hpp"

namespace bootsift {

BootSettings read_boot(const Value& table);

}  // namespace bootsift
