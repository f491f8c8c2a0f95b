#include "cli/arguments.hpp"

// Its regular expressions would be compiled at every start, built-in workloads included.
#define CXXOPTS_NO_REGEX
#include <cxxopts.hpp>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/kernel/words.hpp"
#include "machine/system/argument_vector.hpp"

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
  const auto misuse = [&](const std::string& fault) {
    return InputError("{}. Usage: bootsift {} {}", fault, command.name, command.operands);
  };
  const bool needs_one = !command.operands.empty() && !command.operands.starts_with('[');
  if (needs_one && given.empty()) {
    throw misuse(command.operands + " is missing");
  }
  const bool takes_any_number = command.operands.ends_with("...");
  if (!takes_any_number && given.size() > split(command.operands).size()) {
    throw misuse("'" + given.back() + "' is one too many");
  }
}

/// `--root` or `--root=DIR`. word_name() spells dashes as underscores.
bool is_root_option(const std::string& argument) { return word_name(argument) == "__root"; }

std::string advice_on_options(const CommandSpec& command, const Strings& arguments) {
  const auto end_of_options = std::ranges::find(arguments, "--");
  if (std::any_of(arguments.begin(), end_of_options, is_root_option)) {
    return "--root goes before the command.";
  }
  return fmt::format("`bootsift {} --help` lists the options.", command.name);
}

}  // namespace

Machine take_root(Strings& arguments) {
  if (arguments.empty() || !is_root_option(arguments[0])) {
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
  const ArgumentVector argv(arguments);
  Invocation call{machine};
  try {
    auto options = options_of(command);
    const auto parsed = options.parse(argv.count(), argv.data());
    call.operands = parsed.unmatched();
    for (const auto& option : command.options) {
      if (parsed.count(option.name) == 0) {
        continue;
      }
      if (!option.value.empty()) {
        call.options[option.name] = parsed[option.name].as<std::string>();
      } else if (parsed[option.name].as<bool>()) {
        call.options[option.name] = "";
      }
    }
    if (parsed.count("help") > 0) {
      return {machine, {}, {{"help", ""}}};
    }
  } catch (const cxxopts::exceptions::exception& error) {
    throw InputError("{}. {}", error.what(), advice_on_options(command, arguments));
  }
  check_operands(command, call.operands);
  return call;
}

std::string command_help(const CommandSpec& command) { return options_of(command).help(); }

}  // namespace bootsift
