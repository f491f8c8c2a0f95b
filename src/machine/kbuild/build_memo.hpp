#pragma once

#include "machine/kbuild/source_tree.hpp"

namespace bootsift {

/// Something from the last build that the next may take over, if its source is near enough.
class BuildMemo {
 public:
  using PathTest = bool (*)(std::string_view path);

  /// `request` is a digest of all that it depends on, other than the source.
  BuildMemo(fs::path file, std::string request) : file_(std::move(file)), request_(std::move(request)) {}

  /// Nothing if the request is another, or if a file that `matters` has changed since.
  [[nodiscard]] std::optional<std::string> find(const SourceTree& source, const Revision& revision,
                                                PathTest matters) const;
  void keep(const Revision& revision, const std::string& text) const;

 private:
  fs::path file_;
  std::string request_;
};

}  // namespace bootsift
