#pragma once

#include "plan/section.hpp"

namespace bootsift {

BootSettings read_boot(const Value& table);

}  // namespace bootsift
