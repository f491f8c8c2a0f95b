#include "machine/plan/read_kernels.hpp"

#include "core/kernel/kconfig.hpp"
#include "core/kernel/kernel.hpp"
#include "machine/system/files.hpp"

namespace bootsift {
namespace {

fs::path from_plan(const std::string& name, const Origin& origin) {
  return fs::absolute(name.starts_with("~/") ? origin.env.at("HOME") + name.substr(1) : name,
                      origin.directory);
}

std::string existing_path(const Value& item, const Origin& origin) {
  const fs::path path = from_plan(item.name(), origin);
  if (!is_present(path)) {
    throw item.error(fmt::format("there is no {}. Paths start from the plan's directory.", path.string()));
  }
  return fs::canonical(path).string();
}

/// Numbers count as numbers, so that 2-b.patch comes before 10-a.patch.
Strings in_series_order(const std::vector<fs::path>& files) {
  Strings names;
  for (const auto& file : files) {
    names.push_back(file.string());
  }
  std::ranges::stable_sort(names, is_older);
  return names;
}

/// Quilt's list of patches, as `b4 am --quilt-ready` also writes it.
Strings listed_in(const fs::path& series, const Value& item) {
  Strings files;
  for (const auto& line : split(read_file(series, mebibyte), "\r\n")) {
    const Strings words = split(replace_all(line, "\xef\xbb\xbf", ""));
    if (words.empty() || words[0].starts_with('#')) {
      continue;
    }
    const auto options_end =
        std::ranges::find_if(words, [](const auto& word) { return word.starts_with('#'); });
    if (std::any_of(words.begin() + 1, options_end, [](const auto& word) { return word != "-p1"; })) {
      throw item.error(
          fmt::format("{} gives {} an option, and only -p1 is taken. Run `quilt refresh -p ab` on it.",
                      series.string(), words[0]));
    }
    const fs::path file = series.parent_path() / words[0];
    if (!is_present(file)) {
      throw item.error(fmt::format("{} lists {}, which is not there.", series.string(), words[0]));
    }
    files.push_back(file.string());
  }
  return files;
}

Strings patches_in(const fs::path& directory, const Value& item) {
  if (is_present(directory / "series")) {
    return listed_in(directory / "series", item);
  }
  auto files = list_directory(directory);
  std::erase_if(files, [](const fs::path& file) {
    return file.filename().string().starts_with('.') ||
           !is_one_of(lower_case(file.extension().string()), {".patch", ".diff", ".mbox", ".mbx", ".eml"});
  });
  return in_series_order(files);
}

KconfigRequest read_kconfig(const Value& list, const Origin& origin) {
  KconfigRequest request;
  for (const auto& item : list.items()) {
    const std::string text = trim(item.name());
    const bool is_first_file = request.base.empty();
    if (option_name(text)) {
      request.additions.push_back(text);
    } else if (text == "running" && !is_first_file) {
      throw item.error("\"running\" is a whole kconfig, and would replace the file before it. Put it first.");
    } else if (is_first_file) {
      request.base = text == "running" ? text : existing_path(item, origin);
    } else {
      request.additions.push_back(existing_path(item, origin));
    }
  }
  return request;
}

KernelPattern named_kernel(const Value& value) {
  const std::vector<Value> items = value.items();
  if (items.empty()) {
    throw value.error("an empty list names no kernel. List the packages that make one.");
  }
  KernelPattern pattern{items[0].name(), value.where()};
  for (std::size_t index = 1; index < items.size(); ++index) {
    pattern.more_packages.push_back(items[index].name());
  }
  return pattern;
}

KernelPattern kernel_with_modules(const Section& section, const Value& table) {
  const auto kernel = section.find("kernel");
  const auto modules = section.find("modules");
  if (!kernel && modules) {
    throw modules->error("'modules' belongs to an image. Add kernel = \"PATH\".");
  }
  KernelPattern pattern = kernel ? named_kernel(*kernel) : KernelPattern{.where = table.where()};
  pattern.modules = modules ? modules->name() : "";
  return pattern;
}

BuildRequest read_build_request(const Section& section, const Value& table, const Plan& plan) {
  if (plan.build.repo.empty()) {
    throw table.error(
        "this config is to be built, and needs a repository. Add:\n  [build]\n  repo = \"../linux\"");
  }
  BuildRequest request{.ref = {"HEAD", table.where()}};
  if (const auto ref = section.find("ref")) {
    request.ref = {ref->name(), ref->where()};
  }
  if (const auto reverts = section.find("revert")) {
    request.reverts = reverts->texts();
  }
  if (const auto patches = section.find("patches")) {
    request.patches = read_patches(*patches, plan.origin);
  }
  if (const auto kconfig = section.find("kconfig")) {
    request.kconfig = read_kconfig(*kconfig, plan.origin);
  }
  section.read("each_patch", request.each_patch);
  if (request.each_patch && request.patches.empty()) {
    throw table.error("'each_patch' needs a series. Add patches = [\"series.mbox\"].");
  }
  return request;
}

void read_build_host(const Section& section, BuildSettings& build) {
  if (const auto host = section.find("host")) {
    build.host = host->name();
    if (build.host.starts_with('-') || split(build.host).size() != 1) {
      throw host->error(
          "'host' is one word, as in \"me@big\". Options go in ssh = [\"ssh\", \"-p\", \"2222\"].");
    }
  }
  if (const auto ssh = section.find("ssh")) {
    build.ssh = ssh->texts();
    if (build.host.empty()) {
      throw ssh->error("'ssh' has no use without host = \"me@big\". Add that, or remove it.");
    }
    if (build.ssh.empty() || build.ssh[0].empty() || contains(build.ssh[0], " -")) {
      throw ssh->error("'ssh' is a list with one item for each word, as in [\"ssh\", \"-p\", \"2222\"].");
    }
  }
  section.read("patience", build.patience);
}

}  // namespace

std::string read_path(const Value& value, const Origin& origin) {
  const std::vector<Value> items = value.items();
  if (items.size() != 1) {
    throw value.error(fmt::format("'{}' needs a path, and only one.", value.key()));
  }
  return existing_path(items[0], origin);
}

Strings read_patches(const Value& list, const Origin& origin) {
  Strings patches;
  for (const auto& item : list.items()) {
    const fs::path path = from_plan(item.name(), origin);
    Strings files;
    if (!is_present(path) && item.name().find_first_of("*?[") != std::string::npos) {
      files = in_series_order(expand_glob(path));
    } else if (const std::string found = existing_path(item, origin); fs::is_directory(found)) {
      files = patches_in(found, item);
    } else {
      files = {found};
    }
    if (files.empty()) {
      throw item.error(
          fmt::format("there is no patch in {}. Name .patch, .diff or .mbox files.", path.string()));
    }
    patches.insert(patches.end(), files.begin(), files.end());
  }
  return patches;
}

KernelPattern read_kernel_pattern(const Value& value) {
  if (value.node().is_table()) {
    return kernel_with_modules(Section(value, "a kernel", "kernel modules"), value);
  }
  return named_kernel(value);
}

KernelChoice read_kernel_choice(const Section& section, const Value& table, const Plan& plan) {
  KernelChoice choice{.kernel = kernel_with_modules(section, table)};
  if (const auto name = section.find("name")) {
    choice.name = name->name();
  }
  if (!section.find("ref") && !section.find("patches") && !section.find("kconfig") &&
      !section.find("revert") && !section.find("each_patch")) {
    return choice;
  }
  if (section.find("kernel") || section.find("initrd")) {
    throw table.error(
        "a config has an installed 'kernel' and its 'initrd', or one to build from 'ref', 'patches' and "
        "'kconfig'. Remove one kind.");
  }
  choice.build = read_build_request(section, table, plan);
  return choice;
}

void read_build(const Value& table, Plan& plan) {
  const Section section(
      table, "[build]",
      "repo kconfig patches configure command post initrd jobs timeout env trim layouts host ssh "
      "patience");
  BuildSettings& build = plan.build;
  if (const auto repo = section.find("repo")) {
    build.repo = read_path(*repo, plan.origin);
  }
  if (const auto kconfig = section.find("kconfig")) {
    plan.kconfig = read_kconfig(*kconfig, plan.origin);
    if (plan.kconfig.base.empty()) {
      plan.kconfig.base = "running";
    }
  }
  if (const auto patches = section.find("patches")) {
    plan.patches = read_patches(*patches, plan.origin);
  }
  section.read("configure", build.configure);
  section.read("command", build.command);
  section.read("post", build.post);
  section.read("initrd", build.initrd);
  section.read("jobs", build.jobs, 1, 4096);
  section.read("timeout", build.timeout, 1s);
  section.read("trim", build.trim);
  if (const auto layouts = section.find("layouts")) {
    build.layouts = layouts->boolean();
  }
  if (build.trim && !build.command.empty()) {
    throw table.error("'trim' is part of the built-in build, which 'command' replaces. Remove one of them.");
  }
  if (const auto env = section.find("env")) {
    build.env = env->variables();
  }
  read_build_host(section, build);
}

}  // namespace bootsift
