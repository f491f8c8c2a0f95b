#include "machine/system/privacy.hpp"

#include <endian.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <array>
#include <cstdlib>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace bootsift {
namespace {

posix_acl_xattr_entry acl_entry(unsigned tag, unsigned permissions, uid_t user = ACL_UNDEFINED_ID) {
  return {htole16(static_cast<std::uint16_t>(tag)), htole16(static_cast<std::uint16_t>(permissions)),
          htole32(user)};
}

bool let_read(const fs::path& path, mode_t mode, uid_t reader) {
  constexpr unsigned owner_shift = 6;
  const unsigned reading = ACL_READ | ((mode & S_IXUSR) != 0 ? ACL_EXECUTE : 0);
  const struct {
    posix_acl_xattr_header header;
    std::array<posix_acl_xattr_entry, 5> entries;
  } acl{{htole32(POSIX_ACL_XATTR_VERSION)},
        {acl_entry(ACL_USER_OBJ, (mode & S_IRWXU) >> owner_shift), acl_entry(ACL_USER, reading, reader),
         acl_entry(ACL_GROUP_OBJ, mode & S_IRWXO), acl_entry(ACL_MASK, reading),
         acl_entry(ACL_OTHER, mode & S_IRWXO)}};
  return ::lsetxattr(path.c_str(), "system.posix_acl_access", &acl, sizeof acl, 0) == 0;
}

}  // namespace

Reader sudo_user() {
  const char* const text = std::getenv("SUDO_UID");
  if (::geteuid() != 0 || text == nullptr) {
    return std::nullopt;
  }
  const auto id = to_integer(text);
  if (!id || *id == 0 || !std::in_range<uid_t>(*id)) {
    return std::nullopt;
  }
  return static_cast<uid_t>(*id);
}

bool restrict_to(const fs::path& path, Reader reader, Passage passage) {
  struct stat status{};
  if (::lstat(path.c_str(), &status) != 0 || S_ISLNK(status.st_mode)) {
    return true;
  }
  const mode_t mode = (status.st_mode & S_IRWXU) | (passage == Passage::open ? S_IXGRP | S_IXOTH : 0);
  if (reader && let_read(path, mode, *reader)) {
    return true;
  }
  if ((status.st_mode & ACCESSPERMS) != mode && ::chmod(path.c_str(), mode) != 0) {
    throw system_failure("close to other users", path.string());
  }
  return !reader;
}

void make_private_directory(const fs::path& path, Reader reader, Passage passage) {
  if (!is_present(path)) {
    make_directory(path, S_IRWXU);
    restrict_to(path, reader, passage);
  }
}

void write_private_file(const fs::path& path, std::string_view bytes, Reader reader) {
  write_file(path, bytes, S_IRUSR | S_IWUSR);
  restrict_to(path, reader);
}

bool is_readable_by_others(const fs::path& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 && (status.st_mode & S_IROTH) != 0;
}

}  // namespace bootsift
