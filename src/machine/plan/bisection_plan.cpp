#include "machine/plan/bisection_plan.hpp"

#include <sstream>

#include "machine/plan/section.hpp"

namespace bootsift {
namespace {

toml::array list_of(const Strings& texts) {
  toml::array list;
  list.insert(list.end(), texts.begin(), texts.end());
  return list;
}

Strings paths_in(const fs::path& directory, Strings names) {
  std::ranges::transform(names, names.begin(),
                         [&](const std::string& name) { return (directory / name).string(); });
  return names;
}

/// The run's own copies, since a row may have had files that [build] does not name.
void set_build_inputs(toml::table& build, const BuildSpec& spec, const fs::path& inputs) {
  build.erase("patches");
  if (!spec.patches.empty()) {
    build.insert("patches", list_of(paths_in(inputs, spec.patches)));
  }
  if (!spec.kconfig.empty()) {
    Strings kconfig = paths_in(inputs, {spec.kconfig});
    kconfig.insert(kconfig.end(), spec.options.begin(), spec.options.end());
    build.insert_or_assign("kconfig", list_of(kconfig));
  }
}

}  // namespace

std::string bisection_plan(const std::string& matrix_plan, const std::string& name,
                           const std::string& benchmark, const BisectionDraft& draft,
                           const fs::path& inputs) {
  toml::table plan = parse_toml(matrix_plan, "the run's plan");
  toml::table bisect{{"over", spelling(draft.over)},
                     {"good", draft.good},
                     {"bad", draft.bad.at(0)},
                     {"benchmark", benchmark}};
  if (draft.over == Over::patches) {
    bisect.insert_or_assign("bad", list_of(paths_in(inputs, draft.bad)));
  }
  if (draft.kernel.size() == 1) {
    bisect.insert("kernel", draft.kernel[0]);
  } else if (!draft.kernel.empty()) {
    bisect.insert("kernel", list_of(draft.kernel));
  }
  if (!draft.flags.empty()) {
    bisect.insert("flags", format_words(draft.flags));
  }
  if (const auto removed = plan["matrix"]["remove"]) {
    bisect.insert("remove", *removed.node());
  }
  if (draft.over == Over::commits && !plan["build"]["repo"]) {
    bisect.insert("repo", "../linux");
  }
  if (auto* const build = plan["build"].as_table(); build != nullptr && draft.build) {
    set_build_inputs(*build, *draft.build, inputs);
  }
  if (auto* const measure = plan["measure"].as_table()) {
    for (const char* const key : {"boots", "max_boots", "max_reboots", "decide"}) {
      measure->erase(key);
    }
  }
  plan.erase("matrix");
  plan.erase("config");
  plan.insert_or_assign("name", name);
  plan.insert("bisect", std::move(bisect));
  std::ostringstream text;
  text << plan << '\n';
  return text.str();
}

}  // namespace bootsift
