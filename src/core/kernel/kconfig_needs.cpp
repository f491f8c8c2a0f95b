#include "core/kernel/kconfig_needs.hpp"

namespace bootsift {
namespace {

/// Each list is one choice, or one option.
const std::vector<std::vector<NeededTool>>& compressors() {
  static const std::vector<std::vector<NeededTool>> lists{{{"gzip", "gzip", "CONFIG_KERNEL_GZIP"},
                                                           {"bzip2", "bzip2", "CONFIG_KERNEL_BZIP2"},
                                                           {"lzma", "xz-utils", "CONFIG_KERNEL_LZMA"},
                                                           {"xz", "xz-utils", "CONFIG_KERNEL_XZ"},
                                                           {"lzop", "lzop", "CONFIG_KERNEL_LZO"},
                                                           {"lz4", "lz4", "CONFIG_KERNEL_LZ4"},
                                                           {"zstd", "zstd", "CONFIG_KERNEL_ZSTD"}},
                                                          {{"", "", "CONFIG_MODULE_COMPRESS_NONE"},
                                                           {"gzip", "gzip", "CONFIG_MODULE_COMPRESS_GZIP"},
                                                           {"xz", "xz-utils", "CONFIG_MODULE_COMPRESS_XZ"},
                                                           {"zstd", "zstd", "CONFIG_MODULE_COMPRESS_ZSTD"}}};
  return lists;
}

std::optional<NeededTool> tool_chosen(const std::vector<NeededTool>& choice, const Kconfig& kconfig) {
  std::optional<NeededTool> chosen;
  for (const auto& name : kconfig.names()) {
    const auto tool = std::ranges::find(choice, name, &NeededTool::option);
    if (tool != choice.end() && kconfig.is_on(name)) {
      chosen = *tool;
    }
  }
  return chosen && !chosen->program.empty() ? chosen : std::nullopt;
}

bool is_turned_off(const Kconfig& kconfig, const std::string& name) {
  return kconfig.has(name) && !kconfig.is_on(name);
}

/// Since Linux 6.12, compressing modules has two switches besides the choice.
bool compresses_modules(const Kconfig& kconfig) {
  return !is_turned_off(kconfig, "CONFIG_MODULES") && !is_turned_off(kconfig, "CONFIG_MODULE_COMPRESS") &&
         !is_turned_off(kconfig, "CONFIG_MODULE_COMPRESS_ALL");
}

}  // namespace

Duration BuildNeeds::processor_time() const {
  // In tenths of a second. A module is several objects, and many built-in options are none.
  const std::uint64_t tenths = (10 * built_in + 35 * modules) * (has_debug_info ? 14 : 10) / 10;
  return Duration(100ms) * static_cast<std::int64_t>(tenths);
}

std::uint64_t BuildNeeds::mebibytes_of_objects() const {
  return (built_in + modules) * (has_debug_info ? 10 : 2) / 4;
}

BuildNeeds build_needs(std::string_view base, const Strings& options,
                       const std::optional<InUse>& trimmed_to) {
  const Kconfig asked(join(options, "\n"));
  Kconfig kconfig(base);
  kconfig.lay_over(options);
  BuildNeeds needs;
  for (const auto& name : kconfig.names()) {
    needs.built_in += kconfig.value(name) == "y" ? 1U : 0U;
    needs.modules += kconfig.value(name) == "m" ? 1U : 0U;
  }
  const bool has_btf = kconfig.is_on("CONFIG_DEBUG_INFO_BTF");
  needs.has_debug_info = (has_btf || kconfig.is_on("CONFIG_DEBUG_INFO") || asks_for_debug_info(asked)) &&
                         !asked.is_on("CONFIG_DEBUG_INFO_NONE") && !is_turned_off(asked, "CONFIG_DEBUG_INFO");
  if (trimmed_to) {
    needs.modules = std::min<std::uint64_t>(needs.modules, trimmed_to->modules.size() + options.size());
    needs.has_debug_info =
        needs.has_debug_info && ((trimmed_to->btf && has_btf) || asks_for_debug_info(asked));
  }
  if (needs.has_debug_info && has_btf) {
    needs.tools.push_back({"pahole", "dwarves", "CONFIG_DEBUG_INFO_BTF"});
  }
  for (const auto& choice : compressors()) {
    const auto tool = tool_chosen(choice, kconfig);
    if (tool && (!tool->option.starts_with("CONFIG_MODULE_") || compresses_modules(kconfig))) {
      needs.tools.push_back(*tool);
    }
  }
  return needs;
}

}  // namespace bootsift
