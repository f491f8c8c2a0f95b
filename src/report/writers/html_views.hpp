#pragma once

#include "report/sections/document.hpp"
#include "report/writers/html_template.hpp"

namespace bootsift {

/// The geometry of the page's tables and pictures, for their templates. Lengths across are in percent, so a
/// picture fits any width without stretching its text.

View table_view(const doc::Table& table);
View changes_view(const doc::ChangeChart& chart);
View strips_view(const doc::StripChart& chart);
View curves_view(const doc::CurveChart& chart);
View flame_view(const doc::Flame& flame);

}  // namespace bootsift
