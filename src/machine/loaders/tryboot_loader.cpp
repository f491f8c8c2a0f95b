#include "machine/loaders/tryboot_loader.hpp"

#include "core/base/error.hpp"
#include "machine/loaders/loader_checks.hpp"
#include "machine/loaders/staging.hpp"
#include "machine/system/mounts.hpp"
#include "machine/system/this_boot.hpp"

namespace bootsift {
namespace {

/// Gone after any reboot, as the firmware's own flag is.
constexpr const char* tryboot_request = "/run/bootsift/tryboot";
constexpr std::string_view tryboot_opening = "# Made by bootsift for one trial.\n";
constexpr const char* line_file = "bootsift-cmdline.txt";

/// A copy and no `include`, since the firmware's first stage does not follow those.
std::string tryboot_text(const std::string& config, const Staging::Paths& paths) {
  std::string text(tryboot_opening);
  for (const auto& line : split(config, "\r\n")) {
    const Strings words = split(line, " \t=");
    if (!words.empty() && !is_one_of(words[0], {"kernel", "cmdline", "initramfs", "ramfsfile", "ramfsaddr",
                                                "auto_initramfs"})) {
      text += line + "\n";
    }
  }
  // With a slash in front, a name is not put below os_prefix.
  text += fmt::format("[all]\nauto_initramfs=0\nkernel={}\ncmdline=/{}\n", paths.image, line_file);
  return paths.initrds.empty() ? text
                               : text + fmt::format("initramfs {} followkernel\n", join(paths.initrds, ","));
}

fs::path required_pi_firmware(const Machine& machine) {
  if (const auto directory = find_pi_firmware(machine)) {
    return *directory;
  }
  throw Error(
      "this is no Raspberry Pi with a config.txt in /boot/firmware or /boot. Mount that partition, or set "
      "another [boot] method.");
}

class TrybootLoader : public Loader {
 public:
  explicit TrybootLoader(const Machine& machine)
      : machine_(machine), directory_(required_pi_firmware(machine)), staging_(machine, directory_) {}

  [[nodiscard]] std::vector<MenuEntry> entries() const override { return {}; }

  void inspect(Findings& findings) const override {
    for (const char* const name : {"tryboot.txt", line_file}) {
      findings.files.push_back((directory_ / name).string());
    }
    findings.not_survived.emplace_back(
        "a kernel that is damaged after arming: the firmware then waits for a reset");
    findings.notes.emplace_back("Every trial uses the device tree and the overlays that config.txt names.");
    require_writable(machine_, directory_, findings);
    if (is_owners()) {
      findings.refusals.push_back(fmt::format(
          "{0}/tryboot.txt or {0}/{1} is not bootsift's, and a trial would replace it. Move it away.",
          directory_.string(), line_file));
    }
    if (contains(read_fact(file("autoboot.txt")).value_or(""), "tryboot_a_b=1")) {
      findings.refusals.push_back(fmt::format(
          "{}/autoboot.txt uses tryboot for this system's own updates. Set [boot] method = \"kexec\".",
          directory_.string()));
    }
  }

  void inspect(const BootRequest& request, Findings& findings) const override {
    refuse_unified_image(request.kernel, findings);
    // The home line holds the firmware's own words, which it will put in front again.
    const std::size_t owners = read_fact(file("cmdline.txt")).value_or("").size();
    const std::size_t booted = is_in_trial(machine_) ? 0 : machine_.command_line().size();
    inspect_length(request, booted - std::min(booted, owners), findings);
    staging_.inspect(request.kernel, findings);
  }

  void arm(const BootRequest& request) override {
    disarm();
    require_fit(*this, request);
    write_file(file("tryboot.txt"),
               tryboot_text(read_file(file("config.txt")), staging_.stage(request.kernel)));
    write_file(file(line_file), format_words(request.line) + "\n", 0600);
    flush_journal(machine_, machine_.path(directory_));
    write_file(machine_.path(tryboot_request), "");
  }

  void disarm() override {
    remove_file(machine_.path(tryboot_request));
    if (!is_owners()) {
      for (const char* const name : {line_file, "tryboot.txt"}) {
        remove_unfinished_write(file(name));
        remove_file(file(name));
      }
    }
    staging_.clear();
  }

  [[nodiscard]] bool is_armed() const override { return holds_tryboot_trial(machine_); }

 private:
  [[nodiscard]] fs::path file(const char* name) const { return machine_.path(directory_ / name); }

  /// tryboot.txt is written first and removed last, and so vouches for the other file.
  [[nodiscard]] bool is_owners() const {
    const auto text = read_if_present(file("tryboot.txt"));
    return text ? !text->starts_with(tryboot_opening) : is_present(file(line_file));
  }

  Machine machine_;
  fs::path directory_;
  Staging staging_;
};

}  // namespace

std::unique_ptr<Loader> make_tryboot_loader(const Machine& machine) {
  return std::make_unique<TrybootLoader>(machine);
}

std::optional<fs::path> find_pi_firmware(const Machine& machine) {
  if (!machine.fact("/proc/device-tree/model").value_or("").starts_with("Raspberry Pi")) {
    return std::nullopt;
  }
  for (fs::path directory : {"/boot/firmware", "/boot"}) {
    // Where the files have moved, a note of that is left in /boot under the same name.
    if (const auto config = machine.fact(directory / "config.txt");
        config && !config->starts_with("DO NOT EDIT THIS FILE")) {
      return directory;
    }
  }
  return std::nullopt;
}

bool holds_tryboot_trial(const Machine& machine) { return machine.has(tryboot_request); }

}  // namespace bootsift
