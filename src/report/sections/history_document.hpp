#pragma once

#include "report/analysis/history.hpp"
#include "report/sections/document.hpp"

namespace bootsift {

doc::Document compose_history(const History& history);

}  // namespace bootsift
