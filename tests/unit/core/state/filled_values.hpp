#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <iterator>
#include <map>
#include <typeinfo>

#include "aggregate_fields.hpp"
#include "core/base/clock.hpp"
#include "core/base/spelling.hpp"

// Fills and compares any stored value, to any depth, with no list of its fields.
namespace bootsift::filling {

template <typename Value>
concept Optional = std::same_as<Value, std::optional<typename Value::value_type>>;
template <typename Value>
concept TimeSpan = requires { typename Value::period; } && requires(Value span) { span.count(); };
template <typename Value>
concept TupleLike = requires { std::tuple_size<Value>::value; };
template <typename Value>
concept Map = requires { typename Value::mapped_type; };

/// Moves every part of a value off its default. No two numbers or texts come out alike.
class Filler {
 public:
  template <typename Value>
  Value filled() {
    Value value{};
    fill(value);
    return value;
  }

 private:
  template <typename Value>
  void fill(Value& value) {
    if constexpr (std::same_as<Value, bool>) {
      value = !value;
    } else if constexpr (std::is_enum_v<Value>) {
      static_assert(Spelt<Value>, "a stored enum needs its `spellings`");
      value = static_cast<Value>((static_cast<std::size_t>(value) + 1) % spellings<Value>.size());
    } else if constexpr (std::is_integral_v<Value>) {
      value = static_cast<Value>(++serial_);
    } else if constexpr (std::is_floating_point_v<Value>) {
      value = static_cast<Value>(++serial_ + 1.0 / 3);
    } else if constexpr (std::same_as<Value, std::string>) {
      value = fmt::format("\"text\"\n\\ µ {}", ++serial_);
    } else if constexpr (TimeSpan<Value>) {
      value = Value(++serial_);
    } else if constexpr (std::same_as<Value, Timestamp>) {
      // Beyond 32 bits, as real dates are.
      value = Timestamp(24h * 20'000 + filled<Duration>());
    } else if constexpr (Optional<Value>) {
      fill(value ? *value : value.emplace());
    } else if constexpr (TupleLike<Value>) {
      std::apply([this](auto&... parts) { (this->fill(parts), ...); }, value);
    } else if constexpr (std::ranges::range<Value>) {
      add_element(value);
      add_element(value);
    } else {
      static_assert(std::is_aggregate_v<Value>, "teach fill() and list_leaves() this kind of value");
      auto fields = aggregate::fields_of(value);
      fill(fields);
    }
  }

  template <typename Container>
  void add_element(Container& container) {
    if constexpr (Map<Container>) {
      container.insert({filled<typename Container::key_type>(), filled<typename Container::mapped_type>()});
    } else {
      container.insert(container.end(), filled<typename Container::value_type>());
    }
  }

  /// Starts at a number that no default is near.
  int serial_ = 12'345;
};

/// Each number, flag and text in a value, by the way that leads to it.
using Leaves = std::map<std::string, std::string>;

template <typename Value>
std::string short_type_name() {
  const std::string name = boost::core::demangle(typeid(Value).name());
  return name.substr(name.rfind(':') + 1);
}

template <typename Value>
void list_leaves(const Value& value, const std::string& path, Leaves& leaves) {
  [[maybe_unused]] int place = 0;
  if constexpr (std::is_enum_v<Value>) {
    leaves[path] = spelling(value);
  } else if constexpr (std::is_arithmetic_v<Value> || std::same_as<Value, std::string>) {
    leaves[path] = fmt::to_string(value);
  } else if constexpr (TimeSpan<Value>) {
    list_leaves(value.count(), path, leaves);
  } else if constexpr (std::same_as<Value, Timestamp>) {
    list_leaves(value.time_since_epoch(), path, leaves);
  } else if constexpr (Optional<Value>) {
    if (value) {
      list_leaves(*value, path, leaves);
    }
  } else if constexpr (TupleLike<Value>) {
    std::apply(
        [&](const auto&... parts) {
          (list_leaves(parts, fmt::format("{} field {}", path, ++place), leaves), ...);
        },
        value);
  } else if constexpr (std::ranges::range<Value>) {
    for (const auto& element : value) {
      list_leaves(element, fmt::format("{}[{}]", path, place++), leaves);
    }
  } else {
    list_leaves(aggregate::fields_of(value), path + (path.empty() ? "" : " > ") + short_type_name<Value>(),
                leaves);
  }
}

/// Where two values differ, as "Arming field 1 > Trial field 3", with fields counted from 1.
template <typename Value>
Strings differences(const Value& first, const Value& second) {
  Leaves in_first;
  Leaves in_second;
  list_leaves(first, "", in_first);
  list_leaves(second, "", in_second);
  Leaves unshared;
  std::ranges::set_symmetric_difference(in_first, in_second, std::inserter(unshared, unshared.end()));
  Strings paths;
  for (const auto& [path, text] : unshared) {
    paths.push_back(path);
  }
  return paths;
}

}  // namespace bootsift::filling
