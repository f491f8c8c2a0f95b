#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace bootsift {

struct Account {
  std::string name;
  uid_t user = 0;
  gid_t group = 0;
  std::vector<gid_t> groups;
  std::string home;
};

std::optional<Account> find_account(const std::string& name);
std::optional<std::string> name_of_user(uid_t user);

}  // namespace bootsift
