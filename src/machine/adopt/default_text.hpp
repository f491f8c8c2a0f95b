#pragma once

#include "core/kernel/flag_edit.hpp"

namespace bootsift {

/// The texts of /etc/default/grub and of the files that are read after it, in that order.
/// Flags are dropped from every plain assignment of a command line, and added to the last one of `variable`.
Strings edit_grub_defaults(Strings texts, const FlagEdit& edit, const std::string& variable);

/// Whether one of those texts has a plain assignment to it. One in a comment does not count.
bool is_assigned(const Strings& texts, const std::string& variable);

/// Of the last plain assignment among those texts. Empty if there is none.
std::string grub_default_value(const Strings& texts, const std::string& variable);

/// The last plain assignment among those texts is changed, or else one is added to the first text.
Strings set_grub_default(Strings texts, const std::string& variable, const std::string& value);

/// A BLS file with flags dropped from every `options` line. `spelt` is added to the first, which alone GRUB
/// reads.
std::string edit_bls_options(std::string_view text, const FlagEdit& edit, const std::string& spelt);

/// A loader.conf with this `default`.
std::string with_default_entry(std::string_view text, const std::string& id);

}  // namespace bootsift
