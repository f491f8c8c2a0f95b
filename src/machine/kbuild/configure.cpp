#include "machine/kbuild/configure.hpp"

#include "core/kernel/kconfig_obedience.hpp"
#include "core/kernel/kconfig_search.hpp"
#include "core/kernel/kconfig_trim.hpp"

namespace bootsift {
namespace {

/// Distributions point these at files of their source package. Each has its value for "no such file".
const Variables& options_that_name_files() {
  static const Variables options{{"CONFIG_SYSTEM_TRUSTED_KEYS", ""},
                                 {"CONFIG_SYSTEM_REVOCATION_KEYS", ""},
                                 {"CONFIG_SYSTEM_BLACKLIST_HASH_LIST", ""},
                                 {"CONFIG_EFI_SBAT_FILE", ""},
                                 {"CONFIG_MODULE_SIG_KEY", "certs/signing_key.pem"}};
  return options;
}

/// The files are looked for where the build runs. A line that the plan asked for stays as it is.
Strings lines_for_missing_files(Workplace& workplace, const Kconfig& wanted, const Kconfig& asked) {
  std::string script;
  for (const auto& [name, fallback] : options_that_name_files()) {
    const std::string file = replace_all(wanted.value(name).value_or(""), "\"", "");
    if (!file.empty() && file != fallback && !asked.has(name)) {
      script += fmt::format("[ -e {} ] || echo '{}=\"{}\"'\n", single_quoted(file), name, fallback);
    }
  }
  if (script.empty()) {
    return {};
  }
  workplace.run_step("looking for the files that the kconfig names", fmt::format("({}) >../missing", script));
  return split(workplace.read("missing"), "\n");
}

/// What localmodconfig makes of the kconfig that `make` has just completed.
Kconfig local_kconfig(Make& make, const InUse& in_use) {
  Workplace& workplace = make.workplace();
  workplace.write("objects/modules-in-use", in_use.text());
  workplace.run_step(
      "trimming", R"(yes '' | LSMOD="$BOOTSIFT_OBJECTS/modules-in-use" )" + make.command("localmodconfig"));
  return Kconfig(workplace.read("objects/.config"));
}

}  // namespace

std::string wanted_kconfig(const BuildSpec& spec, const fs::path& inputs) {
  std::string base = spec.kconfig.empty() ? "" : read_file(inputs / spec.kconfig);
  if (spec.options.empty() && spec.tried_options.empty()) {
    return base;
  }
  return with_options(with_options(base, spec.options), spec.tried_options);
}

std::string configure(Make& make, const std::string& wanted, const BuildSpec& spec, const fs::path& inputs,
                      const SourceTree& source, const Revision& revision) {
  Kconfig asked(join(spec.options, "\n"));
  Kconfig adjusted(wanted);
  adjusted.lay_over(lines_for_missing_files(make.workplace(), adjusted, asked));
  // The release must come from LOCALVERSION alone.
  adjusted.lay_over({line_for_off("CONFIG_LOCALVERSION_AUTO")});
  std::string completed = make.complete(adjusted.text());
  if (spec.modules_in_use.empty()) {
    return completed;
  }
  // localmodconfig only picks the modules. Its own result has lost the settings below those that must return.
  Kconfig full(completed);
  const InUse in_use = InUse::from_text(read_file(inputs / spec.modules_in_use));
  asked.lay_over(spec.tried_options);
  const KconfigRules rules =
      asked.names().empty() ? KconfigRules{} : read_kconfig_rules(source.kconfig_files(revision.tree), full);
  full.lay_over(trimming_lines(full, local_kconfig(make, in_use), asked, rules, in_use.btf));
  return make.complete(full.text());
}

void require_options(const Config& config, const std::string& final_kconfig, const SourceTree& source,
                     const Revision& revision) {
  constexpr std::size_t most_named = 10;
  const Kconfig asked(join(config.build.value().options, "\n"));
  const Kconfig built(final_kconfig);
  if (plainly_obeys(built, asked)) {
    return;
  }
  const KconfigRules rules = read_kconfig_rules(source.kconfig_files(revision.tree), built);
  Strings sentences = disobeyed_lines(built, asked, rules, config.role != Role::measured);
  if (const std::size_t count = sentences.size(); count > most_named) {
    sentences.resize(most_named);
    sentences.push_back(fmt::format("Nor did {} more.", count - most_named));
  }
  if (!sentences.empty()) {
    std::string text = join(sentences, " ");
    // Reports end the sentence themselves.
    text.erase(text.find_last_not_of('.') + 1);
    throw BuildFault(BuildBlame::mismatch, "{}", text);
  }
}

Strings options_between(const std::string& good, const std::string& bad, bool is_final,
                        const SourceTree& source, const Revision& revision) {
  return options_to_search(good, bad, read_kconfig_rules(source.kconfig_files(revision.tree), Kconfig(bad)),
                           is_final);
}

}  // namespace bootsift
