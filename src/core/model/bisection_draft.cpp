#include "core/model/bisection_draft.hpp"

#include "core/base/error.hpp"
#include "core/kernel/release.hpp"

namespace bootsift {
namespace {

Error cannot_draft(const Config& good, const Config& bad, std::string_view why) {
  return Error(
      "the largest regression is '{}' against '{}', {}. Write that plan yourself: docs/bisection.md has the "
      "kinds.",
      bad.name, good.name, why);
}

BisectionDraft between_builds(const Config& good, const Config& bad) {
  const BuildSpec& from = good.build.value();
  const BuildSpec& to = bad.build.value();
  if (from.kconfig != to.kconfig || from.options != to.options || !from.reverts.empty() ||
      !to.reverts.empty()) {
    throw cannot_draft(good, bad, "which differ in their kconfig, or have reverts");
  }
  if (from.patches == to.patches) {
    return {.over = Over::commits, .good = from.commit, .bad = {to.commit}, .build = from};
  }
  const auto [shared_end, added] = std::ranges::mismatch(from.patches, to.patches);
  if (from.commit != to.commit || shared_end != from.patches.end()) {
    throw cannot_draft(good, bad, "whose patches are not one series on top of the other");
  }
  return {.over = Over::patches, .good = from.commit, .bad = {added, to.patches.end()}, .build = from};
}

Strings as_in_a_plan(const Kernel& kernel) {
  return kernel.ready_made ? kernel.ready_made->paths
                           : Strings{kernel.release.empty() ? kernel.image : kernel.release};
}

/// Releases need no compiler, so those come first while any lies between the two.
BisectionDraft between_releases(const Config& good, const Config& bad, const Strings& installed) {
  const bool has_one_between = std::ranges::any_of(installed, [&](const std::string& release) {
    return is_older(good.kernel.release, release) && is_older(release, bad.kernel.release);
  });
  const auto from = upstream_tag(good.kernel.release);
  const auto to = upstream_tag(bad.kernel.release);
  if (has_one_between && !good.kernel.ready_made && !bad.kernel.ready_made) {
    return {.over = Over::kernels, .good = good.kernel.release, .bad = {bad.kernel.release}};
  }
  if (!from || !to || from == to) {
    throw cannot_draft(good, bad, "between which lies no installed kernel, and no range of upstream tags");
  }
  return {.over = Over::commits, .good = *from, .bad = {*to}};
}

}  // namespace

BisectionDraft draft_bisection(const Config& good, const Config& bad, const Strings& installed) {
  if (!good.sysctls.empty() || !bad.sysctls.empty()) {
    throw cannot_draft(good, bad, "which set sysctls, as a bisection cannot");
  }
  if (good.kernel.is_same_as(bad.kernel)) {
    if (good.flags == bad.flags || good.build) {
      throw cannot_draft(
          good, bad, good.build ? "which share a kernel that must be installed first" : "which boot alike");
    }
    return {.good = format_words(good.flags),
            .bad = {format_words(bad.flags)},
            .kernel = as_in_a_plan(good.kernel)};
  }
  if (good.flags != bad.flags) {
    throw cannot_draft(good, bad, "which differ in both their kernel and their flags");
  }
  BisectionDraft draft =
      good.build && bad.build ? between_builds(good, bad) : between_releases(good, bad, installed);
  draft.flags = good.flags;
  return draft;
}

}  // namespace bootsift
