#pragma once

#include <utility>
#include <vector>

#include "core/base/text.hpp"

namespace bootsift {

/// Strings in the form of argv and envp: an array of pointers that ends in a null one.
class ArgumentVector {
 public:
  explicit ArgumentVector(Strings strings) : strings_(std::move(strings)) {
    for (auto& text : strings_) {
      pointers_.push_back(text.data());
    }
    pointers_.push_back(nullptr);
  }
  ArgumentVector(const ArgumentVector&) = delete;
  ArgumentVector& operator=(const ArgumentVector&) = delete;

  [[nodiscard]] int count() const { return static_cast<int>(strings_.size()); }
  [[nodiscard]] char* const* data() const { return pointers_.data(); }

 private:
  Strings strings_;
  std::vector<char*> pointers_;
};

}  // namespace bootsift
