#include "boot/loader.hpp"

#include <fmt/core.h>

#include "boot/command_loader.hpp"
#include "boot/grub_loader.hpp"
#include "boot/kernels.hpp"

namespace bootsift {

std::unique_ptr<Loader> make_loader(const Machine& machine, const BootSettings& settings,
                                    const Origin& origin) {
  if (settings.method == "command") {
    return make_command_loader(settings, origin);
  }
  return make_grub_loader(machine, settings);
}

void inspect_length(const BootRequest& request, std::size_t added, Findings& findings) {
  constexpr std::size_t usual_limit = 2047;
  const std::size_t limit = read_image_header(request.kernel.image).line_limit.value_or(usual_limit);
  if (const std::size_t length = added + format_words(request.line).size(); length > limit) {
    add_once(
        findings.refusals,
        fmt::format("a command line would be {} bytes long, over the kernel's limit of {}, and would lose "
                    "its last words. Shorten the flags, or drop inherited words with [matrix] remove.",
                    length, limit));
  }
}

}  // namespace bootsift
