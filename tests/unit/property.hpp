#pragma once

#include <rapidcheck.h>

#include <string>

/// Text from a small alphabet, so that the characters that matter meet each other often.
inline rc::Gen<std::string> text_from(const std::string& alphabet) {
  return rc::gen::container<std::string>(rc::gen::elementOf(alphabet));
}
