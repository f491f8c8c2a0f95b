#pragma once

#include "core/base/spelling.hpp"

namespace bootsift {

/// Why a config is in its run.
enum class Role {
  /// A matrix's own.
  measured,
  good_end,
  bad_end,
  /// Chosen by a bisection, between its ends.
  search_point,
};
template <>
inline constexpr auto spellings<Role> = spelt_as("measured", "good-end", "bad-end", "search-point");

/// The first of a run's configs, or of their results, that has this role. There must be one.
template <typename Configs>
std::size_t id_with_role(const Configs& configs, Role role) {
  return std::ranges::find(configs, role, [](const auto& config) { return config.role; }) - configs.begin();
}

}  // namespace bootsift
