#include "machine/system/machine.hpp"

#include <sys/auxv.h>

#include <deque>

#include "core/base/error.hpp"

namespace bootsift {

Machine::Machine(const fs::path& root) {
  boost::system::error_code error;
  root_ = fs::canonical(root, error);
  if (root.empty() || error || !fs::is_directory(root_, error)) {
    throw InputError("--root needs a directory, and '{}' is not one.", root.string());
  }
}

fs::path Machine::path(const fs::path& on_machine) const {
  constexpr int most_links = 40;
  const fs::path top = is_real() ? "/" : root_;
  const Strings given = split(on_machine.string(), "/");
  std::deque<std::string> parts(given.begin(), given.end());
  fs::path found = top;
  int links = 0;
  while (!parts.empty()) {
    const std::string part = parts.front();
    parts.pop_front();
    if (part == "." || part == "..") {
      if (part == ".." && found != top) {
        found = found.parent_path();
      }
      continue;
    }
    boost::system::error_code not_a_link;
    const fs::path target = fs::read_symlink(found / part, not_a_link);
    if (not_a_link) {
      found /= part;
      continue;
    }
    ++links;
    if (links > most_links) {
      throw system_failure("follow", on_machine.string(), ELOOP);
    }
    if (target.is_absolute()) {
      found = top;
    }
    const Strings inner = split(target.string(), "/");
    parts.insert(parts.begin(), inner.begin(), inner.end());
  }
  return found;
}

fs::path Machine::name_of(const fs::path& found) const {
  if (is_real() || root_ == "/" || !is_within(found, root_)) {
    return found;
  }
  return found == root_ ? "/" : found.string().substr(root_.size());
}

Strings Machine::list(const fs::path& on_machine) const {
  Strings names;
  for (const auto& entry : list_directory(path(on_machine))) {
    names.push_back(entry.filename().string());
  }
  return names;
}

std::string Machine::command_line() const { return trim(read_file(path("/proc/cmdline"))); }
std::string Machine::release() const { return trim(read_file(path("/proc/sys/kernel/osrelease"))); }
std::string Machine::boot_id() const { return trim(read_file(path("/proc/sys/kernel/random/boot_id"))); }

fs::path own_binary() {
  // The kernel adds this to the name once an upgrade has replaced the file.
  const fs::path running = replace_all(fs::read_symlink("/proc/self/exe").string(), " (deleted)", "");
  // In the portable tarball that is the dynamic loader, which has none of its own.
  const bool is_portable = ::getauxval(AT_BASE) == 0 && is_present(running.parent_path() / "libbootsift");
  return is_portable ? running.parent_path().parent_path() / "bin/bootsift" : running;
}

}  // namespace bootsift
