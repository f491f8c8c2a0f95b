#include "machine/system/account.hpp"

#include <grp.h>
#include <pwd.h>

#include <climits>

namespace bootsift {

std::optional<Account> find_account(const std::string& name) {
  const passwd* const entry = ::getpwnam(name.c_str());
  if (entry == nullptr) {
    return std::nullopt;
  }
  Account account{name, entry->pw_uid, entry->pw_gid, std::vector<gid_t>(NGROUPS_MAX), entry->pw_dir};
  int count = NGROUPS_MAX;
  ::getgrouplist(name.c_str(), account.group, account.groups.data(), &count);
  account.groups.resize(count);
  return account;
}

std::optional<std::string> name_of_user(uid_t user) {
  const passwd* const entry = ::getpwuid(user);
  return entry == nullptr ? std::nullopt : std::optional<std::string>(entry->pw_name);
}

}  // namespace bootsift
