#pragma once

#include "machine/plan/section.hpp"

namespace bootsift {

/// Comes after [build].
void read_matrix(const Value& table, Plan& plan);

}  // namespace bootsift
