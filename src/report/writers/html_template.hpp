#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace bootsift {

/// What a template is filled from. A string is text, and is escaped unless the template asks for it raw.
using View = nlohmann::json;

/// Fills web/NAME.html.
std::string fill_html(const std::string& name, const View& view);

}  // namespace bootsift
