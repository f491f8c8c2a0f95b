#include "machine/plan/read_sweep.hpp"

namespace bootsift {
namespace {

std::string read_copies(const Value& copies) {
  constexpr int most_copies = 4096;
  if (copies.node().is_string()) {
    return copies.choice({"cpus", "one per CPU"});
  }
  return std::to_string(copies.integer(1, most_copies));
}

Param read_param(const Value& list, std::string (*read_value)(const Value&)) {
  Param param{.name = list.variable_name(), .is_swept = list.node().is_array()};
  for (const auto& item : list.some_items()) {
    const std::string value = read_value(item);
    if (is_one_of(value, param.values)) {
      throw item.error(fmt::format("'{}' lists {} twice. Remove one.", param.name, value));
    }
    if (param.is_swept && contains(value, "\n")) {
      throw item.error(
          fmt::format("each value of '{}' goes into a name, so it must be one line.", param.name));
    }
    param.values.push_back(value);
  }
  return param;
}

/// `lists` are those that were swept, of which the first `skipped` are left out.
std::string name_with_values(const std::string& name, const Benchmark& point, const std::vector<Param>& lists,
                             std::size_t skipped) {
  Strings settings;
  for (std::size_t i = skipped; i < lists.size(); ++i) {
    settings.push_back(lists[i].name + "=" + point.params.at(lists[i].name));
  }
  return settings.empty() ? name : fmt::format("{}[{}]", name, join(settings, ","));
}

}  // namespace

std::vector<Param> read_params(const Section& section) {
  std::vector<Param> params;
  if (const auto table = section.find("params")) {
    for (const auto& entry : table->entries()) {
      params.push_back(read_param(entry, [](const Value& item) { return item.scalar(); }));
    }
  }
  if (const auto copies = section.find("copies")) {
    std::erase_if(params, [](const Param& param) { return param.name == "copies"; });
    params.push_back(read_param(*copies, read_copies));
  }
  return params;
}

std::vector<Benchmark> swept(const Benchmark& benchmark, const Section& section, const Value& table) {
  constexpr std::size_t most_points = 200;
  std::vector<Param> lists = read_params(section);
  // A member of a suite takes only the parameters that it has.
  std::erase_if(
      lists, [&](const Param& param) { return !param.is_swept || !benchmark.params.contains(param.name); });
  std::vector<Benchmark> points{benchmark};
  if (lists.empty()) {
    return points;
  }
  for (const auto& list : lists) {
    if (points.size() * list.values.size() > most_points) {
      throw table.error(
          fmt::format("its lists give more than {} benchmarks. List fewer values.", most_points));
    }
    for (const auto& point : std::exchange(points, {})) {
      for (const auto& value : list.values) {
        points.emplace_back(point).params[list.name] = value;
      }
    }
  }
  for (auto& point : points) {
    point.name = name_with_values(benchmark.name, point, lists, 0);
    const Param& along = lists.front();
    const std::string value = point.params.at(along.name);
    point.sweep = {name_with_values(benchmark.name, point, lists, 1), along.name, value,
                   static_cast<std::size_t>(std::ranges::find(along.values, value) - along.values.begin())};
  }
  return points;
}

std::string unswept_name(const Benchmark& benchmark) {
  return benchmark.sweep ? benchmark.name.substr(0, benchmark.name.find("[" + benchmark.sweep->param + "="))
                         : benchmark.name;
}

}  // namespace bootsift
