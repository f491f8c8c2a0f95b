#include "machine/kbuild/build_memo.hpp"

#include <fmt/format.h>

namespace bootsift {

std::optional<std::string> BuildMemo::find(const SourceTree& source, const Revision& revision,
                                           PathTest matters) const {
  const std::string text = read_if_present(file_).value_or("");
  const std::size_t first_line_end = text.find('\n');
  const Strings origin = split(text.substr(0, first_line_end));
  if (origin.size() != 2 || origin[0] != request_) {
    return std::nullopt;
  }
  const auto changed = source.changed_paths(revision.tree, origin[1]);
  if (!changed || std::ranges::any_of(*changed, matters)) {
    return std::nullopt;
  }
  return text.substr(first_line_end + 1);
}

void BuildMemo::keep(const Revision& revision, const std::string& text) const {
  write_file(file_, fmt::format("{} {}\n{}", request_, revision.tree, text));
}

}  // namespace bootsift
