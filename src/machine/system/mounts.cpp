#include "machine/system/mounts.hpp"

#include <fcntl.h>
#include <linux/fs.h>
#include <mntent.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <memory>

namespace bootsift {
namespace {

/// Empty where they cannot be read.
std::vector<Mount> read_mounts(const Machine& machine, const fs::path& table = "/proc/mounts") {
  const auto close_table = [](FILE* stream) { ::endmntent(stream); };
  const std::unique_ptr<FILE, decltype(close_table)> stream(::setmntent(machine.path(table).c_str(), "re"),
                                                            close_table);
  if (!stream) {
    return {};
  }
  // The options of an overlay list all of its layers.
  constexpr int longest_line = 64 << 10;
  std::vector<char> line(longest_line);
  std::vector<Mount> mounts;
  mntent entry{};
  while (::getmntent_r(stream.get(), &entry, line.data(), longest_line) != nullptr) {
    const Strings options = split(entry.mnt_opts, ",");
    const bool is_complete = !options.empty();
    if (is_complete) {
      mounts.push_back({entry.mnt_fsname, entry.mnt_dir, entry.mnt_type, options});
    }
  }
  return mounts;
}

}  // namespace

std::optional<Mount> mount_of(const Machine& machine, const fs::path& file) {
  const fs::path name = machine.name_of(file);
  std::optional<Mount> nearest;
  for (auto& mount : read_mounts(machine)) {
    // Of two mounts on one directory, the later hides the earlier.
    const bool is_nearer = !nearest || mount.directory.size() >= nearest->directory.size();
    if (is_nearer && is_within(name, mount.directory)) {
      nearest = std::move(mount);
    }
  }
  return nearest;
}

bool holds_mount(const fs::path& directory) {
  return std::ranges::any_of(read_mounts(Machine()), [&](const Mount& mount) {
    return mount.directory != directory && is_within(mount.directory, directory);
  });
}

bool is_left_unmounted(const Machine& machine, const fs::path& directory) {
  const auto is_there = [&](const Mount& mount) { return mount.directory == directory; };
  return std::ranges::any_of(read_mounts(machine, "/etc/fstab"), is_there) &&
         std::ranges::none_of(read_mounts(machine), is_there) && machine.has("/proc/mounts");
}

bool on_same_mount(const Machine& machine, const fs::path& a, const fs::path& b) {
  return mount_of(machine, a).value_or(Mount{}).directory == mount_of(machine, b).value_or(Mount{}).directory;
}

Strings device_stack(const Machine& machine, const std::string& device) {
  if (!device.starts_with("/dev/")) {
    return {};
  }
  Strings stack{machine.path(device).filename().string()};
  for (std::size_t i = 0; i < stack.size(); ++i) {
    for (const auto& lower : machine.list("/sys/class/block/" + stack[i] + "/slaves")) {
      if (!is_one_of(lower, stack)) {
        stack.push_back(lower);
      }
    }
  }
  return stack;
}

std::uint64_t free_space(const fs::path& file) {
  return is_present(file) ? fs::space(file).available : free_space(fs::absolute(file).parent_path());
}

void flush_journal(const Machine& machine, const fs::path& directory) {
  const auto mount = mount_of(machine, directory);
  if (!machine.is_real() || !mount) {
    return;
  }
  const Descriptor file = open_file(directory, O_RDONLY | O_DIRECTORY);
  ::syncfs(file.get());
  if (!is_one_of(mount->type, {"ext3", "ext4", "xfs"})) {
    return;
  }
  // Dying between these two calls would leave the file system frozen. So a child makes them, out of reach
  // of signals meant for bootsift, and bootsift thaws if even that child is killed.
  const pid_t child = ::fork();
  if (child == 0) {
    sigset_t all;
    ::sigfillset(&all);
    ::sigprocmask(SIG_SETMASK, &all, nullptr);
    ::setsid();
    if (::ioctl(file.get(), FIFREEZE, 0) == 0) {
      ::ioctl(file.get(), FITHAW, 0);
    }
    ::_exit(0);
  }
  if (child < 0) {
    return;
  }
  int status = 0;
  const auto ended = TEMP_FAILURE_RETRY(::waitpid(child, &status, 0));
  if (ended == child && WIFSIGNALED(status)) {
    ::ioctl(file.get(), FITHAW, 0);
  }
}

}  // namespace bootsift
