#pragma once

#include <toml++/toml.h>

#include "core/base/error.hpp"
#include "core/model/plan.hpp"

namespace bootsift {

/// Parses TOML, with errors that begin "FILE:LINE:".
toml::table parse_toml(std::string_view text, const std::string& file);

/// One value of a plan. Asking for the wrong type is an InputError that gives the line and what to write.
class Value {
 public:
  Value(const toml::node& node, std::string key) : node_(&node), key_(std::move(key)) {}

  [[nodiscard]] const toml::node& node() const { return *node_; }
  [[nodiscard]] const std::string& key() const { return key_; }
  [[nodiscard]] std::string where() const;
  [[nodiscard]] InputError error(std::string_view message) const;

  [[nodiscard]] std::string text() const;
  /// Text of one line that is not empty.
  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::string choice(const Strings& choices) const;
  template <Spelt Enum>
  [[nodiscard]] Enum choice() const {
    return from_spelling<Enum>(choice(Strings(spellings<Enum>.begin(), spellings<Enum>.end()))).value();
  }
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] int integer(int least, int most) const;
  [[nodiscard]] double number(double least, double most) const;
  [[nodiscard]] Duration duration(Duration least = 0ms) const;
  /// Boot flags: one string, or a list of them.
  [[nodiscard]] Words words() const;
  [[nodiscard]] Strings texts() const;
  /// A string, a number or a boolean, as text.
  [[nodiscard]] std::string scalar() const;
  /// The key, which must be fit for the environment.
  [[nodiscard]] const std::string& variable_name() const;
  /// A table of names fit for the environment, with strings, numbers or booleans as their values.
  [[nodiscard]] Variables variables() const;

  /// The items of a list. Any other value counts as a list of one.
  [[nodiscard]] std::vector<Value> items() const;
  /// The same, where there must be one.
  [[nodiscard]] std::vector<Value> some_items() const;
  /// The entries of a table, in the order written.
  [[nodiscard]] std::vector<Value> entries() const;

 private:
  const toml::node* node_;
  std::string key_;
};

/// A table whose keys are known. Any other key is an InputError that offers the nearest name.
class Section {
 public:
  Section(const Value& table, std::string_view title, std::string_view keys);

  [[nodiscard]] std::optional<Value> find(std::string_view key) const;
  [[nodiscard]] Value require(std::string_view key, std::string_view example) const;

  /// Each leaves `field` as it is if the key is absent.
  void read(std::string_view key, std::string& field) const;
  void read(std::string_view key, bool& field) const;
  void read(std::string_view key, Duration& field, Duration least = 0ms) const;
  template <typename Field>
  void read(std::string_view key, Field& field, int least, int most) const {
    if (const auto value = find(key)) {
      field = value->integer(least, most);
    }
  }

 private:
  Value table_;
  std::string title_;
};

}  // namespace bootsift
