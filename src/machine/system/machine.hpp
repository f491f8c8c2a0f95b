#pragma once

#include "core/base/text.hpp"
#include "machine/system/files.hpp"

namespace bootsift {

/// The machine under test: this one, or a directory that stands in for one (`--root`).
class Machine {
 public:
  Machine() = default;
  explicit Machine(const fs::path& root);

  /// Only the real machine has a service manager to call, and may be rebooted.
  [[nodiscard]] bool is_real() const { return root_.empty(); }

  /// Where this process finds one of the machine's paths, with symbolic links followed as the machine
  /// would follow them: never out of the root.
  [[nodiscard]] fs::path path(const fs::path& on_machine) const;

  /// The reverse of path(). A file outside the root keeps its name.
  [[nodiscard]] fs::path name_of(const fs::path& found) const;

  /// The same, but a link at the end is named and not followed.
  [[nodiscard]] fs::path place_of(const fs::path& link) const {
    return path(link.parent_path()) / link.filename();
  }

  [[nodiscard]] bool has(const fs::path& on_machine) const { return is_present(path(on_machine)); }
  [[nodiscard]] std::optional<std::string> fact(const fs::path& on_machine) const {
    return read_fact(path(on_machine));
  }

  /// The names in one of the machine's directories, in order.
  [[nodiscard]] Strings list(const fs::path& on_machine) const;

  [[nodiscard]] std::string command_line() const;
  [[nodiscard]] std::string release() const;
  [[nodiscard]] std::string boot_id() const;
  [[nodiscard]] bool runs_systemd() const { return has("/run/systemd/system"); }
  [[nodiscard]] fs::path state_directory() const { return path("/var/lib/bootsift"); }

 private:
  fs::path root_;
};

/// The running bootsift program.
fs::path own_binary();

}  // namespace bootsift
