#pragma once

#include <optional>
#include <string>

namespace bootsift {

/// Reads a file's numbers by the one decimal mark that they all share.
class CsvNumbers {
 public:
  /// Every cell is shown first, since "1,250" can only be read once some other cell has been "0,5" or "0.5".
  void learn_from(const std::string& cell);

  /// With no such cell, a point is the decimal mark only where commas separate the fields.
  /// An InputError if it is no number, or could be two.
  [[nodiscard]] double read(const std::string& cell, char separator) const;

 private:
  std::optional<char> mark_;
};

}  // namespace bootsift
