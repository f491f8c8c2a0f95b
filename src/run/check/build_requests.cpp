#include "run/check/build_requests.hpp"

#include "core/kernel/kconfig.hpp"
#include "machine/kbuild/build_fault.hpp"
#include "machine/kbuild/patch_series.hpp"
#include "machine/kbuild/repository.hpp"
#include "machine/kbuild/source_tree.hpp"
#include "machine/loaders/modules.hpp"
#include "machine/system/process.hpp"
#include "machine/system/scratch_directory.hpp"
#include "run/check/in_use.hpp"

namespace bootsift {
namespace {

constexpr std::size_t digest_in_name = 8;

std::string file_name(const fs::path& path) { return path.filename().string(); }

std::string read_kconfig_file(const std::string& file) {
  std::string text = read_file(file, 64 * mebibyte);
  if (with_options(text, {}).empty()) {
    throw InputError("{} sets no CONFIG_ option. Give a kernel's .config, uncompressed and saved as UTF-8.",
                     file);
  }
  if (const auto line = garbled_line(text)) {
    throw InputError(
        R"({}: the line '{}' would be ignored. Write it as CONFIG_NAME=VALUE or as "# CONFIG_NAME is not set", in plain text.)",
        file, printable(*line));
  }
  return text;
}

Strings lines_asked_for(const Strings& additions) {
  Strings lines;
  for (const auto& addition : additions) {
    const std::string text = option_name(addition) ? addition : with_options(read_kconfig_file(addition), {});
    std::ranges::copy(split(text, "\n"), std::back_inserter(lines));
  }
  return lines;
}

/// `patches` stands for the request's own.
std::string label_of(const BuildRequest& request, const Strings& patches) {
  Strings parts{request.ref.text};
  for (const auto& reverted : request.reverts) {
    parts.push_back("revert " + reverted);
  }
  parts.insert(parts.end(), patches.begin(), patches.end());
  if (!request.kconfig.base.empty()) {
    parts.push_back(file_name(request.kconfig.base));
  }
  for (const auto& addition : request.kconfig.additions) {
    parts.push_back(option_name(addition) ? addition : file_name(addition));
  }
  return join(parts, " + ");
}

/// A long list of files is known by its ends.
Strings short_names(const Strings& files) {
  constexpr std::size_t most_named = 3;
  if (files.size() > most_named) {
    return {fmt::format("{} to {}", file_name(files.front()), file_name(files.back()))};
  }
  Strings names;
  std::ranges::transform(files, std::back_inserter(names), file_name);
  return names;
}

void require_git() {
  if (!find_program("git")) {
    throw Error("patches are applied with git, which is not on the PATH. Install the package git.");
  }
}

/// The built-in build begins with `make olddefconfig`, which Linux's Makefile has as `%config`.
bool can_be_configured(const std::optional<std::string>& makefile) {
  return makefile && (contains(*makefile, "%config") || contains(*makefile, "olddefconfig"));
}

}  // namespace

std::string BuildResolver::attach(const std::string& name, const std::string& content) {
  constexpr std::size_t longest_name = 120;
  std::string unique = digest(content).substr(0, digest_in_name) + "-" +
                       printable(replace_all(name, "/", "-").substr(0, longest_name));
  proposal_.inputs[unique] = content;
  return unique;
}

std::string BuildResolver::attach_kconfig(const std::string& named) {
  if (named != "running") {
    return attach(file_name(named), read_kconfig_file(named));
  }
  const std::string& release = proposal_.spec.home.release;
  if (const auto text = kconfig_of(machine_, release)) {
    return attach("running.config", *text);
  }
  if (plan_.build.command.empty()) {
    add_once(proposal_.findings.refusals,
             fmt::format("the running kernel's kconfig is neither /boot/config-{} nor /proc/config.gz. Set "
                         "[build] kconfig to a file.",
                         release));
  }
  return "";
}

/// git passes over the first line, from which later messages take the name.
std::string BuildResolver::attach_patch(const std::string& name, const std::string& diff) {
  return attach(name, replace_all(name, "\n", " ") + "\n" + diff);
}

std::vector<AttachedPatch> BuildResolver::attach_series(const Strings& files, const std::string& where) {
  std::vector<std::pair<Patch, std::string>> patches;
  for (const auto& file : files) {
    require_git();
    for (const auto& patch : read_series(file)) {
      patches.emplace_back(patch, file_name(file));
    }
  }
  if (!files.empty() && patches.empty()) {
    throw InputError(
        "{}: there is no patch in {}. Give a diff, or a mailbox as `git format-patch` or `b4 am` writes it.",
        where, join(short_names(files), ", "));
  }
  std::vector<AttachedPatch> attached;
  for (const auto& [patch, file] : patches) {
    const bool has_subject = !patch.subject.empty();
    const std::string title = printable(
        fmt::format("{}/{} {}", attached.size() + 1, patches.size(), has_subject ? patch.subject : file));
    const std::string name = "patch " + title + (has_subject ? " (" + printable(file) + ")" : "");
    attached.push_back({attach_patch(name, patch.diff), title});
  }
  return attached;
}

void BuildResolver::inspect_revision(const Repository& repository, const KernelPattern& ref,
                                     const std::string& commit) {
  Findings& findings = proposal_.findings;
  if (plan_.build.command.empty() && !can_be_configured(repository.file_at(commit, "Makefile"))) {
    add_once(
        findings.refusals,
        fmt::format("{} is no kernel tree at {}: it has no Makefile for `make olddefconfig`. Name a clone of "
                    "Linux, or set [build] command.",
                    plan_.build.repo, ref.text));
  }
  try {
    if (repository.is_checked_out(ref.text) && repository.has_uncommitted_changes()) {
      add_once(findings.cautions,
               fmt::format(
                   "{} has uncommitted changes, which {} leaves out. To build them too, write ref = \"{}\"",
                   plan_.build.repo, ref.text, worktree_ref));
    }
  } catch (const Error& error) {
    // A commit can be built without reading the working tree.
    add_once(findings.cautions,
             fmt::format("{} leaves out any uncommitted changes, and bootsift {}", ref.text, error.what()));
  }
}

BuildSpec BuildResolver::unpatched(const BuildRequest& request) {
  const bool is_worktree = request.ref.text == worktree_ref;
  BuildSpec build{
      .kconfig = attach_kconfig(request.kconfig.base.empty() ? plan_.kconfig.base : request.kconfig.base),
      .options = lines_asked_for(plan_.kconfig.additions)};
  std::ranges::copy(lines_asked_for(request.kconfig.additions), std::back_inserter(build.options));
  build.modules_in_use =
      plan_.build.trim ? attach("modules in use", find_in_use(machine_, plan_).text()) : "";
  std::string changes;
  try {
    const Repository repository(plan_.build.repo);
    build.commit = repository.resolve(is_worktree ? "HEAD" : request.ref.text);
    for (const auto& reverted : request.reverts) {
      build.reverts.push_back(repository.resolve(reverted));
    }
    inspect_revision(repository, request.ref, build.commit);
    changes = is_worktree ? repository.uncommitted_changes() : "";
  } catch (const Error& error) {
    throw InputError("{}: {}", request.ref.where, error.what());
  }
  if (!changes.empty()) {
    require_git();
    build.patches.push_back(attach_patch("the patch of uncommitted changes", changes));
  }
  for (const auto& patch : attach_series(plan_.patches, request.ref.where)) {
    build.patches.push_back(patch.input);
  }
  return build;
}

void BuildResolver::try_patches(const BuildSpec& build, const KernelPattern& ref) {
  if (build.patches.empty() && build.reverts.empty()) {
    return;
  }
  const ScratchDirectory scratch;
  std::vector<fs::path> files;
  for (const auto& input : build.patches) {
    files.push_back(scratch.path() / std::to_string(files.size()));
    write_file(files.back(), proposal_.inputs.at(input));
  }
  try {
    const SourceTree source(plan_.build.repo, scratch.path() / "source");
    for (const auto& name : source.revision_of(build.commit, build.reverts, files).passed_over) {
      add_once(proposal_.findings.cautions,
               fmt::format("{} already holds {}, which is passed over", ref.text, name));
    }
  } catch (const BuildFault& fault) {
    add_once(proposal_.findings.refusals,
             fmt::format("{}: on {}, {}. Rebase it, or name the revision that it was made for.", ref.where,
                         ref.text, fault.what()));
  }
}

std::vector<BuildSpec> BuildResolver::builds_of(const BuildRequest& request) {
  BuildSpec build = unpatched(request);
  build.label = label_of(request, {});
  std::vector<BuildSpec> prefixes{build};
  for (const auto& patch : attach_series(request.patches, request.ref.where)) {
    build.patches.push_back(patch.input);
    build.label = label_of(request, {patch.title});
    prefixes.push_back(build);
  }
  try_patches(build, request.ref);
  if (request.each_patch) {
    return prefixes;
  }
  build.label = label_of(request, short_names(request.patches));
  return {build};
}

}  // namespace bootsift
