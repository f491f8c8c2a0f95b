#include "cli/arguments.hpp"

// Its regular expressions would be compiled at every start, built-in workloads included.
#define CXXOPTS_NO_REGEX
#include <cxxopts.hpp>

#include "core/base/error.hpp"
#include "core/kernel/words.hpp"

namespace bootsift {
namespace {

/// Every value is taken as text: cxxopts splits lists at commas, and reads "2,5" as 2.
cxxopts::Options options_of(const CommandSpec& command) {
  cxxopts::Options options("bootsift " + command.name, command.summary + "\n");
  options.custom_help(trim(command.operands + " [OPTION...]"));
  for (const auto& option : command.options) {
    if (option.value.empty()) {
      options.add_options()(option.name, option.help);
    } else {
      options.add_options()(option.name, option.help, cxxopts::value<std::string>(), option.value);
    }
  }
  options.add_options()("h,help", "show this help");
  return options;
}

void check_operands(const CommandSpec& command, const Strings& given) {
  const std::size_t least = command.operands.empty() || command.operands.starts_with('[') ? 0 : 1;
  const std::size_t most = command.operands.ends_with("...") ? given.size() : split(command.operands).size();
  if (given.size() < least || given.size() > most) {
    throw InputError(
        "{}. Usage: bootsift {} {}",
        given.size() < least ? command.operands + " is missing" : "'" + given.back() + "' is one too many",
        command.name, command.operands);
  }
}

}  // namespace

Machine take_root(Strings& arguments) {
  if (arguments.empty() || word_name(arguments[0]) != "__root") {
    return {};
  }
  auto root = word_value(arguments[0]);
  arguments.erase(arguments.begin());
  if (!root && !arguments.empty()) {
    root = arguments[0];
    arguments.erase(arguments.begin());
  }
  return Machine(root.value_or(""));
}

Invocation parse_arguments(const CommandSpec& command, const Machine& machine, const Strings& arguments) {
  std::vector<const char*> pointers;
  for (const auto& argument : arguments) {
    pointers.push_back(argument.c_str());
  }
  Invocation call{machine};
  try {
    auto options = options_of(command);
    const auto parsed = options.parse(static_cast<int>(pointers.size()), pointers.data());
    call.operands = parsed.unmatched();
    for (const auto& option : command.options) {
      if (parsed.count(option.name) > 0 && (!option.value.empty() || parsed[option.name].as<bool>())) {
        call.options[option.name] = option.value.empty() ? "" : parsed[option.name].as<std::string>();
      }
    }
    if (parsed.count("help") > 0) {
      return {machine, {}, {{"help", ""}}};
    }
  } catch (const cxxopts::exceptions::exception& error) {
    throw InputError("{}. {}", error.what(),
                     contains(error.what(), "root")
                         ? "--root goes before the command."
                         : "`bootsift " + command.name + " --help` lists the options.");
  }
  check_operands(command, call.operands);
  return call;
}

std::string command_help(const CommandSpec& command) { return options_of(command).help(); }

}  // namespace bootsift
