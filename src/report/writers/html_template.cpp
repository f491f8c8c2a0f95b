#include "report/writers/html_template.hpp"

#include <fmt/format.h>

#include <kainjow/mustache.hpp>

#include "core/base/embedded.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace bootsift {
namespace {

namespace mustache = kainjow::mustache;

/// As in most of Mustache's kin, an empty string is false.
mustache::data template_data(const View& view) {
  if (view.is_object()) {
    mustache::data object;
    for (const auto& [key, value] : view.items()) {
      object[key] = template_data(value);
    }
    return object;
  }
  if (view.is_array()) {
    mustache::data list(mustache::data::type::list);
    for (const auto& item : view) {
      list.push_back(template_data(item));
    }
    return list;
  }
  if (view.is_number()) {
    return fmt::format("{:.5g}", view.get<double>());
  }
  if (view.is_string() && !view.get_ref<const std::string&>().empty()) {
    return printable(view.get_ref<const std::string&>());
  }
  return view == true;
}

}  // namespace

std::string fill_html(const std::string& name, const View& view) {
  static std::map<std::string, mustache::mustache> parsed;
  if (!parsed.contains(name)) {
    parsed.emplace(name, std::string(embedded_files().at("web/" + name + ".html")));
  }
  mustache::mustache& page = parsed.at(name);
  std::string html = page.render(template_data(view));
  if (!page.is_valid()) {
    throw Error("the template {} is faulty: {}", name, page.error_message());
  }
  return html;
}

}  // namespace bootsift
