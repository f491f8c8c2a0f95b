#include "report/analysis/fact_groups.hpp"

#include <algorithm>

namespace bootsift {
namespace {

bool has_facts(const Facts& facts) { return !facts.system.empty() || !facts.vulnerabilities.empty(); }

/// Removes from the members, of which there is at least one, the facts on which they all agree.
Facts take_shared_facts(const std::vector<Facts*>& members) {
  Facts shared = *members.front();
  for (const auto kind : {&Facts::system, &Facts::vulnerabilities}) {
    for (const Facts* member : members) {
      std::erase_if(shared.*kind, [&](const auto& fact) {
        const auto own = (member->*kind).find(fact.first);
        return own == (member->*kind).end() || own->second != fact.second;
      });
    }
    for (Facts* member : members) {
      std::erase_if(member->*kind, [&](const auto& fact) { return (shared.*kind).contains(fact.first); });
    }
  }
  return shared;
}

}  // namespace

std::vector<const ConfigResult*> described_configs(const ReportInput& input) {
  std::vector<const ConfigResult*> configs;
  for (const auto& config : input.results.configs) {
    if (config.role != Role::search_point) {
      configs.push_back(&config);
    }
  }
  return configs;
}

std::vector<FactGroup> group_facts(const ReportInput& input) {
  std::vector<FactGroup> own;
  own.reserve(input.results.configs.size());
  std::vector<Facts*> all;
  std::vector<std::string> kernels;
  std::map<std::string, std::vector<Facts*>> by_kernel;
  for (const ConfigResult* const described : described_configs(input)) {
    if (const ConfigResult& config = *described; has_facts(config.facts)) {
      own.push_back({"System under " + config.name, config.facts});
      all.push_back(&own.back().facts);
      if (!by_kernel.contains(config.kernel)) {
        kernels.push_back(config.kernel);
      }
      by_kernel[config.kernel].push_back(all.back());
    }
  }
  if (all.empty()) {
    return {};
  }
  std::vector<FactGroup> groups{{"System", take_shared_facts(all)}};
  for (const auto& kernel : kernels) {
    if (by_kernel[kernel].size() > 1) {
      groups.push_back({"System under kernel " + kernel, take_shared_facts(by_kernel[kernel])});
    }
  }
  groups.insert(groups.end(), own.begin(), own.end());
  std::erase_if(groups, [](const FactGroup& group) { return !has_facts(group.facts); });
  return groups;
}

}  // namespace bootsift
