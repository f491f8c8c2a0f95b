#include "plan/units.hpp"

#include <array>

#include "system/text.hpp"

namespace bootsift {
namespace {

struct KnownUnit {
  std::string_view spellings;
  std::string_view standard;
  /// In nanoseconds or in bits, so that every size is a whole number.
  double size;
};

constexpr std::array<KnownUnit, 18> known_units{{
    {"ns nsec nsecs nanosecs nanosecond nanoseconds", "s", 1},
    {"us \u00b5s \u03bcs \xb5s usec usecs microsecond microseconds", "s", 1e3},
    {"ms msec msecs millisecond milliseconds", "s", 1e6},
    {"s sec secs second seconds Seconds", "s", 1e9},
    {"min mins minute minutes", "s", 60e9},
    {"B byte bytes Bytes", "MB", 8},
    {"kB KB kBytes KBytes", "MB", 8e3},
    {"MB MBytes", "MB", 8e6},
    {"GB GBytes", "MB", 8e9},
    {"TB", "MB", 8e12},
    {"KiB kiB", "MB", 8.0 * 1024},
    {"MiB", "MB", 8.0 * 1024 * 1024},
    {"GiB", "MB", 8.0 * 1024 * 1024 * 1024},
    {"TiB", "MB", 8.0 * 1024 * 1024 * 1024 * 1024},
    {"bit bits", "MB", 1},
    {"kbit kbits Kbit Kbits", "MB", 1e3},
    {"Mbit Mbits", "MB", 1e6},
    {"Gbit Gbits", "MB", 1e9},
}};

struct Quantity {
  std::string standard;
  double size = 1;
};

std::optional<Quantity> quantity_of(std::string_view unit) {
  const std::string_view head = unit.substr(0, unit.find('/'));
  std::string per(unit.substr(head.size()));
  if (is_one_of(per, {"/sec", "/second"})) {
    per = "/s";
  }
  for (const auto& known : known_units) {
    if (is_one_of(head, split(known.spellings))) {
      return Quantity{std::string(known.standard) + per, known.size};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> unit_factor(std::string_view from, std::string_view to) {
  if (from == to) {
    return 1;
  }
  const auto source = quantity_of(from);
  const auto target = quantity_of(to);
  if (!source || !target || source->standard != target->standard) {
    return std::nullopt;
  }
  return source->size / target->size;
}

std::optional<std::string> standard_unit(std::string_view unit) {
  const auto quantity = quantity_of(unit);
  return quantity ? std::optional(quantity->standard) : std::nullopt;
}

}  // namespace bootsift
