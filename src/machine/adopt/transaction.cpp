#include "machine/adopt/transaction.hpp"

#include "core/base/error.hpp"
#include "machine/adopt/adoption_log.hpp"
#include "machine/loaders/detect.hpp"
#include "machine/loaders/image_file.hpp"

namespace bootsift {
namespace {

/// A run by kexec, for one, does not say whose menu holds the default entry.
Method loader_of_menu(const Machine& machine, Method of_run) {
  const auto has_menu = [](Method method) {
    return is_among(method, {Method::grub, Method::bls, Method::systemd_boot});
  };
  const Method method = has_menu(of_run) ? of_run : detect_loader(machine).method;
  if (!has_menu(method)) {
    throw Error(
        "`adopt` can change only the menus of GRUB and systemd-boot. Put the config's kernel and flags into "
        "this machine's loader by hand.");
  }
  return method;
}

}  // namespace

AdoptionTransaction::AdoptionTransaction(const Machine& machine, const MeasuredConfig& config)
    : machine_(machine), method_(loader_of_menu(machine, config.method)), kernel_(config.kernel) {
  const Words old_line = default_entry(machine_, method_).options;
  edit_ = edit_for(config.home_line, config.recipe, config.flags, old_line);
  adoption_ = plan_adoption(machine_, method_, kernel_, edit_);
  for (const auto& flag : config.flags) {
    if (!is_one_of(flag, old_line)) {
      adoption_.new_flags.push_back(flag);
    }
  }
}

bool AdoptionTransaction::is_default_already() const { return adoption_.changes.empty() && !shortfall(); }

bool AdoptionTransaction::is_image_replaced() const {
  return fingerprint_of(kernel_.image) != kernel_.fingerprint;
}

std::optional<std::string> AdoptionTransaction::shortfall() const {
  const MenuEntry entry = default_entry(machine_, method_);
  return entry.image == kernel_.image ? edit_.shortfall(entry.options) : "boots another kernel";
}

void AdoptionTransaction::commit() const {
  const AdoptionLog log(machine_);
  const int earlier_adoptions = log.count();
  // Under `--root` grub.cfg is not made anew, so it cannot show the change.
  const bool can_read_back = machine_.is_real() || adoption_.generated.empty();
  try {
    log.carry_out(adoption_);
    if (!can_read_back) {
      return;
    }
    if (const auto fault = shortfall()) {
      throw Error(
          "after this change the default entry {}. Something else decides that, such as tuned or an entry "
          "that was edited by hand; change it there.",
          *fault);
    }
  } catch (const Error& error) {
    // No file changes before the adoption is in the log.
    if (log.count() > earlier_adoptions) {
      log.take_back(log.reversal().value());
    }
    throw Error("{}\nThe files are as they were.", error.what());
  }
}

Adoption plan_undo(const Machine& machine) {
  const auto reversal = AdoptionLog(machine).reversal();
  if (!reversal) {
    throw Error("nothing has been adopted, so there is nothing to undo.");
  }
  return *reversal;
}

void commit_undo(const Machine& machine, const Adoption& reversal) {
  AdoptionLog(machine).take_back(reversal);
  const MenuEntry entry = default_entry(machine);
  for (const auto& flag : reversal.new_flags) {
    if (!entry.file.empty() && is_one_of(flag, entry.options)) {
      throw Error(
          "the files are as they were, but a kernel that was installed since has taken over '{}'. Remove it "
          "from {}.",
          flag, machine.name_of(entry.file).string());
    }
  }
}

}  // namespace bootsift
