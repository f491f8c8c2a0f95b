#include "core/model/machine_label.hpp"

namespace bootsift {

std::string known_fact(const ConfigResult& config, const std::string& name) {
  const auto fact = config.facts.system.find(name);
  return fact == config.facts.system.end() || fact->second == "unknown" ? "" : fact->second;
}

MachineLabel machine_of(const Results& results) {
  for (const auto& config : results.configs) {
    const std::string host = known_fact(config, "host");
    const std::string cpu = known_fact(config, "cpu");
    const std::string product = known_fact(config, "product");
    if (!host.empty() || !cpu.empty()) {
      // Any number of machines go by these.
      const bool is_nameless = is_one_of(host, {"localhost", "localhost.localdomain", "(none)"});
      return {is_nameless ? "" : host, cpu.empty() || product.empty() ? cpu : cpu + " in " + product};
    }
  }
  return {};
}

}  // namespace bootsift
