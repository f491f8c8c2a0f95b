#pragma once

#include <string>

namespace bootsift {

/// Text that a spreadsheet will not run as a formula: an apostrophe goes before what would start one.
std::string to_spreadsheet_text(const std::string& text);
std::string from_spreadsheet_text(const std::string& cell);

}  // namespace bootsift
