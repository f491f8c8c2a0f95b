#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "core/base/text.hpp"

namespace bootsift {

/// A closed set is an enum. It becomes text only at the edges, in plans, reports and the stored state,
/// through one table: specialise this with a name for each value, in their order.
template <typename Enum>
inline constexpr auto spellings = std::array<std::string_view, 0>{};

template <typename Enum>
concept Spelt = !spellings<Enum>.empty();

template <Spelt Enum>
std::string spelling(Enum value) {
  return std::string(spellings<Enum>.at(static_cast<std::size_t>(value)));
}

template <Spelt Enum>
std::optional<Enum> from_spelling(std::string_view text) {
  const auto found = std::ranges::find(spellings<Enum>, text);
  return found == spellings<Enum>.end() ? std::nullopt
                                        : std::optional(static_cast<Enum>(found - spellings<Enum>.begin()));
}

template <Spelt Enum>
bool is_among(Enum value, std::initializer_list<Enum> choices) {
  return std::ranges::find(choices, value) != choices.end();
}

template <typename... Names>
constexpr std::array<std::string_view, sizeof...(Names)> spelt_as(Names... names) {
  return {names...};
}

}  // namespace bootsift
