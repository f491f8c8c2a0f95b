#pragma once

#include "core/search/posterior.hpp"

namespace bootsift::engine {

/// The chance that the cell holds a real step, if each binary is off its level by a luck of unknown size that
/// its own boots cannot average out. For measurements, once both ends have been booted.
double chance_despite_luck(const Field& field, const Signal& signal, std::size_t cell);

}  // namespace bootsift::engine
