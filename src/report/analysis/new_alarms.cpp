#include "report/analysis/new_alarms.hpp"

#include <set>

namespace bootsift {

std::vector<NewAlarm> new_alarms(const Results& results) {
  const auto has_booted = [](const ConfigResult& config) {
    return config.boots > 0 || !config.facts.system.empty();
  };
  const auto baseline = std::ranges::find_if(results.configs, has_booted);
  if (baseline == results.configs.end()) {
    return {};
  }
  std::set<std::string> usual;
  for (const auto& alarm : baseline->alarms) {
    usual.insert(alarm.signature);
  }
  std::vector<NewAlarm> found;
  std::map<std::string, std::size_t> places;
  for (std::size_t config = 0; config < results.configs.size(); ++config) {
    for (const auto& alarm : results.configs[config].alarms) {
      if (usual.contains(alarm.signature)) {
        continue;
      }
      const auto [place, is_new] = places.try_emplace(alarm.signature, found.size());
      if (is_new) {
        found.push_back({alarm.text});
      }
      found[place->second].configs.push_back(config);
    }
  }
  return found;
}

}  // namespace bootsift
