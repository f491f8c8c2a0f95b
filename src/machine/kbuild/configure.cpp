#include "machine/kbuild/configure.hpp"

#include "core/kernel/kconfig.hpp"

namespace bootsift {
namespace {

Strings adjustments(std::string_view kconfig) {
  // The release must come from LOCALVERSION alone, and be known before the build.
  Strings lines{"# CONFIG_LOCALVERSION_AUTO is not set"};
  for (const char* const name :
       {"CONFIG_SYSTEM_TRUSTED_KEYS", "CONFIG_SYSTEM_REVOCATION_KEYS", "CONFIG_MODULE_SIG_KEY"}) {
    const std::string file = replace_all(option_value(kconfig, name).value_or(""), "\"", "");
    if (!file.empty() && !(file.starts_with('/') && is_present(file))) {
      lines.push_back(
          fmt::format("{}=\"{}\"", name, contains(name, "SIG_KEY") ? "certs/signing_key.pem" : ""));
    }
  }
  return lines;
}

}  // namespace

std::string wanted_kconfig(const BuildSpec& spec, const fs::path& inputs) {
  const std::string base = spec.kconfig.empty() ? "" : read_file(inputs / spec.kconfig);
  if (spec.options.empty() && spec.tried_options.empty()) {
    return base;
  }
  return with_options(with_options(base, spec.options), spec.tried_options);
}

std::string configure(Make& make, const std::string& wanted, const BuildSpec& /*spec*/,
                      const fs::path& /*inputs*/) {
  return make.complete(with_options(wanted, adjustments(wanted)));
}

void require_options(const BuildSpec& spec, const std::string& final_kconfig, const SourceTree& /*source*/,
                     const Revision& /*revision*/) {
  const std::string asked = with_options("", spec.options);
  for (const auto& line : split(asked, "\n")) {
    const std::string name = option_name(line).value();
    if (option_value(asked, name) != option_value(final_kconfig, name)) {
      throw BuildFault(BuildBlame::mismatch, "{} did not take", line);
    }
  }
}

Strings options_between(const std::string& good, const std::string& bad, const SourceTree& /*source*/,
                        const Revision& /*revision*/) {
  return kconfig_differences(good, bad);
}

}  // namespace bootsift
