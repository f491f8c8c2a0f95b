#pragma once

#include <nlohmann/json.hpp>

#include "report/readers/collector.hpp"

namespace bootsift {

using Json = nlohmann::json;

template <typename Value>
std::optional<Value> optional_field(const Json& object, const char* key) {
  return object.contains(key) && !object.at(key).is_null() ? std::optional(object.at(key).get<Value>())
                                                           : std::nullopt;
}

inline std::string text_field(const Json& object, const char* key) {
  return optional_field<std::string>(object, key).value_or("");
}

/// One for each kind of JSON file. A field that is missing, or of another type, is a Json::exception.
void read_own_report(const Json& report, Collector& results);
void read_hyperfine_json(const ResultFile& file, const Json& commands, Collector& results);
void read_google_benchmark_json(const ResultFile& file, const Json& benchmarks, Collector& results);

}  // namespace bootsift
