#include "report/writers/html_views.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <set>

#include "report/analysis/figures.hpp"

namespace bootsift {
namespace {

const char* class_of(doc::Tone tone) {
  constexpr std::array names{"", "better", "worse", "same", "inconclusive", "culprit"};
  return names.at(static_cast<std::size_t>(tone));
}

/// The first cell is apart from the rest, since a picture may follow it.
View row_view(const doc::Row& row, std::string_view alignment) {
  View view{{"first", row.cells.at(0)}, {"row_tone", class_of(row.tone)}, {"cells", View::array()}};
  for (std::size_t i = 1; i < row.cells.size(); ++i) {
    view["cells"].push_back({{"text", row.cells[i]},
                             {"is_number", alignment.at(i) == 'r'},
                             {"tone", class_of(i < row.tones.size() ? row.tones[i] : doc::Tone::plain)}});
  }
  return view;
}

/// Spans the values and not zero, so its ends are labelled.
class ValueAxis {
 public:
  explicit ValueAxis(const std::vector<doc::Strip>& strips) {
    for (const auto& strip : strips) {
      std::ranges::for_each(strip.points, [&](double point) { include(point); });
      if (strip.value) {
        include(std::max(*strip.value - strip.standard_error.value_or(0), std::min(0.0, *strip.value)));
        include(*strip.value + strip.standard_error.value_or(0));
      }
    }
    // At least 4% of the value wide, so that a difference of nothing does not fill the chart.
    const double middle = low_ / 2 + high_ / 2;
    const double half = std::max({0.55 * (high_ - low_), 0.02 * std::abs(middle), 1e-9});
    low_ = low_ >= 0 ? std::max(0.0, middle - half) : middle - half;
    high_ = middle + half;
  }

  [[nodiscard]] View ends() const {
    const bool is_known = std::isfinite(high_ - low_);
    return {{"left", is_known ? value_cell(low_) : ""}, {"right", is_known ? value_cell(high_) : ""}};
  }

  /// In thousandths of the width.
  [[nodiscard]] long place(double value) const {
    const double share = (value - low_) / (high_ - low_);
    return std::isfinite(share) ? std::lround(1000 * std::clamp(share, 0.0, 1.0)) : 0;
  }

 private:
  void include(double value) {
    low_ = std::min(low_, value);
    high_ = std::max(high_, value);
  }

  double low_ = HUGE_VAL;
  double high_ = -HUGE_VAL;
};

/// Dots are strokes of no length, which stay round however the drawing is stretched.
View strip_view(const doc::Strip& strip, const ValueAxis& axis) {
  // Successive dots take different heights, so that equal values do not hide one another.
  constexpr std::array<std::size_t, 5> heights{5, 11, 7, 13, 9};
  std::set<std::pair<long, std::size_t>> spots;
  for (std::size_t i = 0; i < strip.points.size(); ++i) {
    spots.emplace(axis.place(strip.points[i]), heights.at(i % heights.size()));
  }
  std::string dots;
  for (const auto& [across, down] : spots) {
    dots += fmt::format("M{} {}h.1", across, down);
  }
  std::string cross;
  if (const auto& value = strip.value) {
    const double error = strip.standard_error.value_or(0);
    cross = fmt::format("M{} 1v16M{} 9H{}", axis.place(*value), axis.place(*value - error),
                        axis.place(*value + error));
  }
  return {{"dots", dots}, {"cross", cross}};
}

/// Spans one and every ratio, with some room, so that a step of a few percent shows.
std::pair<double, double> ratio_range(const doc::CurveChart& chart) {
  constexpr double step = 0.02;
  double low = 1;
  double high = 1;
  for (const auto& curve : chart.curves) {
    for (const auto& value : curve.values) {
      low = std::min(low, value.value_or(1));
      high = std::max(high, value.value_or(1));
    }
  }
  return {std::max(0.0, step * (std::round(low / step) - 1)), step * (std::round(high / step) + 1)};
}

/// From zero, or from the lowest value if that is below, to a round number.
std::pair<double, double> value_range(const doc::CurveChart& chart) {
  double low = 0;
  double high = 0;
  for (const auto& curve : chart.curves) {
    for (const auto& value : curve.values) {
      low = std::min(low, value.value_or(0));
      high = std::max(high, value.value_or(0));
    }
  }
  if (high <= 0) {
    return {low < 0 ? low : -1, 0};
  }
  const double step = std::pow(10, std::floor(std::log10(high))) / 5;
  return {low, step * std::ceil(high / step)};
}

}  // namespace

View table_view(const doc::Table& table) {
  View view{{"caption", table.caption}, {"is_folded", table.is_folded}, {"rows", View::array()}};
  if (!table.heading.empty()) {
    view["heading"] = row_view({table.heading}, table.alignment);
  }
  for (const auto& row : table.rows) {
    view["rows"].push_back(row_view(row, table.alignment));
  }
  return view;
}

View changes_view(const doc::ChangeChart& chart) {
  const doc::GainScale& scale = chart.scale;
  View view = table_view(chart.table);
  view["kind"] = chart.table.heading.size() > 1 ? "changes" : "glance";
  view["axis"] = {{"left", fmt::format("\u2190 {:.3g}x worse", std::exp(scale.left))},
                  {"right", fmt::format("{:.3g}x better \u2192", std::exp(scale.right))}};
  view["band"] = {
      {"low", scale.place(-scale.margin)}, {"zero", scale.place(0)}, {"high", scale.place(scale.margin)}};
  for (std::size_t row = 0; row < chart.marks.size(); ++row) {
    View& marks = view["rows"][row]["plot"]["marks"] = View::array();
    for (const auto& mark : chart.marks[row]) {
      View& drawn = marks.emplace_back(View{{"at", scale.place(mark.gain)},
                                            {"tone", class_of(mark.tone)},
                                            {"title", mark.title},
                                            {"is_overall", mark.is_overall}});
      if (mark.interval) {
        drawn["interval"] = {{"from", scale.place(mark.interval->first)},
                             {"to", scale.place(mark.interval->second)}};
      }
    }
  }
  return view;
}

View strips_view(const doc::StripChart& chart) {
  const ValueAxis axis(chart.strips);
  View view = table_view(chart.table);
  view["kind"] = "values";
  view["axis"] = axis.ends();
  for (std::size_t row = 0; row < chart.strips.size(); ++row) {
    view["rows"][row]["strip"] = strip_view(chart.strips[row], axis);
  }
  return view;
}

View curves_view(const doc::CurveChart& chart) {
  // More labels than this would overprint on a phone.
  constexpr std::size_t most_labels = 6;
  const auto range = chart.is_of_ratios ? ratio_range(chart) : value_range(chart);
  const auto across = [&](std::size_t step) {
    return (static_cast<double>(step) + 0.5) * 100 / static_cast<double>(chart.steps.size());
  };
  const auto down = [&](double value) {
    return 100 - 100 * (value - range.first) / (range.second - range.first);
  };
  View view{{"caption", chart.caption},
            {"param", chart.axis},
            {"high", value_cell(range.second)},
            {"middle", value_cell(range.first / 2 + range.second / 2)},
            {"low", value_cell(range.first)}};
  const std::size_t stride = (chart.steps.size() + most_labels - 1) / most_labels;
  for (std::size_t step = 0; step < chart.steps.size(); step += stride) {
    view["steps"].push_back({{"text", chart.steps[step]}, {"at", across(step)}});
  }
  view["step_width"] = static_cast<double>(100 * stride) / static_cast<double>(chart.steps.size());
  for (const auto& curve : chart.curves) {
    View drawn{{"name", curve.name}, {"number", view["curves"].size()}, {"points", View::array()}};
    std::string path;
    for (std::size_t step = 0; step < curve.values.size(); ++step) {
      if (const auto& value = curve.values[step]) {
        const bool is_joined = step > 0 && curve.values[step - 1] && !curve.detached.contains(step);
        path += fmt::format("{}{:.2f} {:.2f}", is_joined ? "L" : "M", across(step), down(*value));
        drawn["points"].push_back({{"x", across(step)},
                                   {"y", down(*value)},
                                   {"step", chart.steps[step]},
                                   {"is_ringed", curve.ringed.contains(step)}});
      }
    }
    drawn["path"] = path;
    view["curves"].push_back(drawn);
  }
  return view;
}

View flame_view(const doc::Flame& flame) {
  constexpr std::size_t row_height = 17;
  // A narrower box has no room for a letter.
  constexpr double narrowest_named = 2;
  View view{{"boxes", View::array()}};
  std::size_t height = 0;
  for (const auto& box : flame.boxes) {
    height = std::max(height, (box.depth + 1) * row_height);
    view["boxes"].push_back({{"name", box.width < narrowest_named ? "" : box.name},
                             {"title", box.title},
                             {"x", box.left},
                             {"y", box.depth * row_height},
                             {"width", box.width},
                             {"tone", box.excess > 0 ? "grew" : "shrank"},
                             {"strength", std::round(100 * std::abs(box.excess)) / 100},
                             {"is_touched", box.is_touched}});
  }
  view["height"] = height;
  return view;
}

}  // namespace bootsift
