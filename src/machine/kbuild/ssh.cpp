#include "machine/kbuild/ssh.hpp"

#include "core/base/error.hpp"

namespace bootsift {
namespace {

/// ssh keeps the first value that it is given for an option, so these outweigh the plan's and the user's.
Strings fixed_options() {
  Strings options{"-T"};
  for (const char* const option :
       {"BatchMode=yes", "StrictHostKeyChecking=yes", "NoHostAuthenticationForLocalhost=no",
        "IdentityAgent=none", "ForwardAgent=no", "ControlPath=none", "RemoteCommand=none",
        "ConnectTimeout=30", "ServerAliveInterval=15", "ServerAliveCountMax=8"}) {
    options.insert(options.end(), {"-o", option});
  }
  return options;
}

}  // namespace

Command ssh_command(const Origin& origin, const BuildSettings& settings, const std::string& script) {
  Command command{
      .arguments = settings.ssh,
      .environment = {{"PATH", origin.env.at("PATH")}, {"HOME", origin.env.at("HOME")}, {"LC_ALL", "C"}},
      .directory = is_present(origin.directory) ? origin.directory : "/"};
  Strings& words = command.arguments;
  if (contains(words.at(0), "/")) {
    words[0] = fs::absolute(words[0], command.directory).string();
  }
  // The list may begin with a wrapper, such as `env` or `nice`.
  const auto ssh =
      std::ranges::find(words, "ssh", [](const fs::path& word) { return word.filename().string(); });
  const Strings options = fixed_options();
  words.insert(ssh == words.end() ? words.begin() + 1 : ssh + 1, options.begin(), options.end());
  words.insert(words.end(), {settings.host, "sh -c " + single_quoted(script)});
  if (!settings.ssh_user.empty()) {
    command.account = find_account(settings.ssh_user);
    if (!command.account) {
      throw Error("ssh is to run as {}, who started the run, and there is no such user.", settings.ssh_user);
    }
    command.environment["HOME"] = command.account->home;
  }
  return command;
}

std::string ssh_as_typed(const BuildSettings& settings) {
  return join(settings.ssh, " ") + " " + settings.host;
}

}  // namespace bootsift
