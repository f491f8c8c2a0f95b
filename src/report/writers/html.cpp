#include <array>

#include "core/base/embedded.hpp"
#include "report/sections/compose.hpp"
#include "report/writers/drawing.hpp"
#include "report/writers/html_views.hpp"

namespace bootsift {
namespace {

struct HtmlDrawing {
  std::string operator()(const doc::Lines& block) const {
    constexpr std::array kinds{"alarms", "answer", "answer bisection", "failures"};
    View view{{"kind", kinds.at(static_cast<std::size_t>(block.kind))}};
    for (const auto& line : block.lines) {
      view["items"].push_back({{"subject", line.subject}, {"text", line.finding}});
    }
    return fill_html("list", view);
  }

  std::string operator()(const doc::Warnings& warnings) const {
    constexpr std::size_t shown = 6;
    const bool folds = warnings.items.size() > shown + 2;
    View view{{"kind", "warnings"}};
    for (std::size_t i = 0; i < warnings.items.size(); ++i) {
      (folds && i >= shown ? view["folded"]["rest"] : view["items"]).push_back({{"text", warnings.items[i]}});
    }
    if (folds) {
      view["folded"]["count"] = std::to_string(warnings.items.size() - shown);
    }
    return fill_html("list", view);
  }

  std::string operator()(const doc::Paragraph& paragraph) const {
    return fill_html("text", {{"paragraph", paragraph.text}, {"is_legend", paragraph.is_legend}});
  }

  std::string operator()(const doc::Verbatim& verbatim) const {
    return fill_html("text", {{"verbatim", verbatim.text}});
  }
  std::string operator()(const doc::Table& table) const { return fill_html("table", table_view(table)); }
  std::string operator()(const doc::ChangeChart& chart) const {
    return fill_html("table", changes_view(chart));
  }
  std::string operator()(const doc::StripChart& chart) const {
    return fill_html("table", strips_view(chart));
  }
  std::string operator()(const doc::CurveChart& chart) const {
    return fill_html("curves", curves_view(chart));
  }
  std::string operator()(const doc::Flame& flame) const { return fill_html("flame", flame_view(flame)); }
};

}  // namespace

std::string as_html(const doc::Document& document) {
  View view{
      {"name", document.title}, {"run", document.subtitle}, {"style", embedded_files().at("web/report.css")}};
  for (const auto& section : document.sections) {
    // Block by block, so that a large page never has all its rows in memory as views.
    std::string body;
    for (const auto& block : section.blocks) {
      body += std::visit(HtmlDrawing{}, block);
    }
    view["sections"].push_back({{"id", section.id}, {"title", section.title}, {"body", std::move(body)}});
  }
  return fill_html("page", view);
}

std::string html_report(const ReportInput& input, const Analysis& analysis) {
  return as_html(compose(input, analysis));
}

}  // namespace bootsift
