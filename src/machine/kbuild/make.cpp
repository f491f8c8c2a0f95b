#include "machine/kbuild/make.hpp"

#include "core/kernel/kconfig.hpp"

namespace bootsift {
namespace {

std::string make_command(std::string_view arguments) {
  return fmt::format(
      R"(make O="$BOOTSIFT_OBJECTS" LOCALVERSION="$BOOTSIFT_LOCALVERSION" ${{BOOTSIFT_CC:+CC="$BOOTSIFT_CC"}} {})",
      arguments);
}

Strings adjustments(std::string_view kconfig) {
  // The release must come from LOCALVERSION alone, and be known before the build.
  Strings lines{"# CONFIG_LOCALVERSION_AUTO is not set"};
  for (const char* const name :
       {"CONFIG_SYSTEM_TRUSTED_KEYS", "CONFIG_SYSTEM_REVOCATION_KEYS", "CONFIG_MODULE_SIG_KEY"}) {
    const std::string file = replace_all(option_value(kconfig, name).value_or(""), "\"", "");
    if (!file.empty() && !(file.starts_with('/') && is_present(file))) {
      lines.push_back(
          fmt::format("{}=\"{}\"", name, contains(name, "SIG_KEY") ? "certs/signing_key.pem" : ""));
    }
  }
  return lines;
}

}  // namespace

void make_configure(BuildShell& shell, const fs::path& kconfig) {
  const fs::path used = fs::path(shell.variables.at("BOOTSIFT_OBJECTS")) / ".config";
  const std::string wanted = read_file(kconfig);
  write_file(used, with_options(wanted, adjustments(wanted)));
  shell.run_step("configuring", make_command("olddefconfig"));
  write_file(kconfig, read_file(used));
}

void make_kernel(BuildShell& shell, const fs::path& kconfig, const fs::path& output) {
  const auto ask = [&](const char* target) {
    return last_lines(shell.run_step(fmt::format("asking for the {}", target),
                                     make_command(fmt::format("-s --no-print-directory {}", target))),
                      1);
  };
  shell.run_step("compiling", make_command(R"(-j"$BOOTSIFT_JOBS" all)"));
  const fs::path image = fs::path(shell.variables.at("BOOTSIFT_OBJECTS")) / ask("image_name");
  if (!fs::is_regular_file(image)) {
    throw BuildFault("make left no {}", image.string());
  }
  write_file(output / "vmlinuz", read_file(image, 2047 * mebibyte));
  write_file(output / "release", ask("kernelrelease") + "\n");
  if (option_value(read_file(kconfig), "CONFIG_MODULES") == "y") {
    shell.run_step(
        "installing modules",
        make_command(
            R"(-j"$BOOTSIFT_JOBS" INSTALL_MOD_PATH="$BOOTSIFT_OUT/modules" INSTALL_MOD_STRIP=1 modules_install)"));
  }
}

std::optional<std::string> initrd_script() {
  for (const auto& [program, arguments] :
       {std::pair{"mkinitramfs", R"(-o "$BOOTSIFT_OUT/initrd" "$BOOTSIFT_RELEASE")"},
        {"dracut", R"(--force "$BOOTSIFT_OUT/initrd" "$BOOTSIFT_RELEASE")"},
        {"mkinitcpio", R"(-k "$BOOTSIFT_RELEASE" -g "$BOOTSIFT_OUT/initrd")"}}) {
    if (const auto found = find_program(program)) {
      return fmt::format("PATH={} {} {}", single_quoted(system_search_path()), single_quoted(found->string()),
                         arguments);
    }
  }
  return std::nullopt;
}

}  // namespace bootsift
