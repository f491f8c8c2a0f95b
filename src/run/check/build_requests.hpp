#pragma once

#include "machine/kbuild/repository.hpp"
#include "run/check/proposal.hpp"

namespace bootsift {

/// One patch of a series, copied into the run.
struct AttachedPatch {
  /// Among the run's inputs.
  std::string input;
  /// "2/7 mm: batch the flushes", or for a plain diff its file's name.
  std::string title;
};

/// Turns what a plan asks to have built into BuildSpecs, and copies all that they need into the proposal.
class BuildResolver {
 public:
  BuildResolver(const Machine& machine, const Plan& plan, Proposal& proposal)
      : machine_(machine), plan_(plan), proposal_(proposal) {}

  /// As a BuildFinder. Patches that do not apply are among the refusals.
  std::vector<BuildSpec> builds_of(const BuildRequest& request);

  std::vector<AttachedPatch> attach_series(const Strings& files, const std::string& where);

 private:
  std::string attach(const std::string& name, const std::string& content);
  std::string attach_kconfig(const std::string& named);
  std::string attach_patch(const std::string& name, const std::string& diff);
  void inspect_revision(const Repository& repository, const KernelPattern& ref, const std::string& commit);
  BuildSpec unpatched(const BuildRequest& request);
  void try_patches(const BuildSpec& build, const KernelPattern& ref);

  const Machine& machine_;
  const Plan& plan_;
  Proposal& proposal_;
};

}  // namespace bootsift
