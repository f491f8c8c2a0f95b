#pragma once

#include <boost/preprocessor/repetition/enum_params.hpp>
#include <boost/preprocessor/repetition/repeat_from_to.hpp>
#include <cstddef>
#include <cstdlib>
#include <tuple>
#include <type_traits>

// Reaches a struct's fields without naming them, as Boost.PFR does from Boost 1.75 on.
namespace bootsift::aggregate {

/// Never converted at run time. Clang wants a body all the same when the field has a local type.
struct AnyField {
  template <typename Field>
  operator Field() const {
    std::abort();
  }
};

/// The most initialisers that the struct accepts.
template <typename Struct, typename... Initialisers>
constexpr std::size_t field_count() {
  if constexpr (requires { Struct{Initialisers{}..., AnyField{}}; }) {
    return field_count<Struct, Initialisers..., AnyField>();
  } else {
    return sizeof...(Initialisers);
  }
}

template <std::size_t Count>
using FieldCount = std::integral_constant<std::size_t, Count>;

template <typename Struct>
std::tuple<> tie_fields(Struct& /*value*/, FieldCount<0> /*count*/) {
  return {};
}

// A structured binding must spell out its names, so each count has an overload. nlohmann's macros stop at 63.
#define BOOTSIFT_TIE_FIELDS(z, count, unused)                   \
  template <typename Struct>                                    \
  auto tie_fields(Struct& value, FieldCount<count> /*count*/) { \
    auto& [BOOST_PP_ENUM_PARAMS_Z(z, count, field)] = value;    \
    return std::tie(BOOST_PP_ENUM_PARAMS_Z(z, count, field));   \
  }
BOOST_PP_REPEAT_FROM_TO(1, 64, BOOTSIFT_TIE_FIELDS, unused)
#undef BOOTSIFT_TIE_FIELDS

/// A tuple of references to the fields, in the order declared.
template <typename Struct>
auto fields_of(Struct& value) {
  return tie_fields(value, FieldCount<field_count<std::remove_const_t<Struct>>()>{});
}

}  // namespace bootsift::aggregate
