#pragma once

#include <functional>

#include "core/base/text.hpp"

namespace bootsift {

/// Calls `visit` with each row's number, counted from 1 as a spreadsheet does, and its trimmed fields, for as
/// long as that returns true. Text that ends inside quotes is an InputError.
void for_each_csv_row(std::string_view text, char separator,
                      const std::function<bool(std::size_t, const Strings&)>& visit);

}  // namespace bootsift
