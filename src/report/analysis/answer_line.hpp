#pragma once

#include <string>
#include <vector>

#include "core/base/text.hpp"

namespace bootsift {

/// One line of the answer that opens a report, in the parts that a format may set apart.
struct AnswerLine {
  /// What the finding is about, such as "pti=on". Empty if the finding is a whole sentence.
  std::string subject;
  std::string finding;
  /// One of several candidates, which plain text shows as a list.
  bool is_candidate = false;

  /// "SUBJECT: FINDING", or the finding alone.
  [[nodiscard]] std::string text() const { return subject.empty() ? finding : subject + ": " + finding; }
};

using Answer = std::vector<AnswerLine>;

inline Strings texts_of(const Answer& answer) {
  Strings texts;
  for (const auto& line : answer) {
    texts.push_back(line.text());
  }
  return texts;
}

/// For formats that have no markup for a list.
inline std::string plain_text_of(const AnswerLine& line) {
  return (line.is_candidate ? "- " : "") + line.text();
}

}  // namespace bootsift
