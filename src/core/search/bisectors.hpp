#pragma once

#include "core/search/bisector.hpp"

namespace bootsift::engine {

std::unique_ptr<Bisector> history_bisector(const BisectQuestion& question);
std::unique_ptr<Bisector> hand_bisector(const BisectQuestion& question);
std::unique_ptr<Bisector> option_bisector(const BisectQuestion& question);

}  // namespace bootsift::engine
