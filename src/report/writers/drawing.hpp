#pragma once

#include "report/sections/document.hpp"

namespace bootsift {

/// Each draws a document in one format, and escapes its text.
std::string as_text(const doc::Document& document);
std::string as_markdown(const doc::Document& document);
std::string as_html(const doc::Document& document);

}  // namespace bootsift
