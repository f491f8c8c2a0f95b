#pragma once

#include <set>
#include <variant>

#include "core/stats/verdict.hpp"
#include "report/analysis/answer_line.hpp"

namespace bootsift {

/// A report as data: what is said, in what order. Text, Markdown and HTML each draw it, and escape it.
namespace doc {

/// What a line, a row or a mark stands for. Colour only ever repeats what the words say.
enum class Tone { plain, better, worse, same, inconclusive, culprit };

struct Lines {
  enum class Kind { alarms, answer, bisection, failures };
  Kind kind = Kind::answer;
  Answer lines;
};

struct Paragraph {
  std::string text;
  /// On how to read a picture, and so of no use without it.
  bool is_legend = false;
};

struct Warnings {
  Strings items;
};

struct Row {
  Strings cells;
  /// By cell, if any has one.
  std::vector<Tone> tones;
  Tone tone = Tone::plain;
};

struct Table {
  std::string caption;
  /// May be empty.
  Strings heading;
  /// One letter a column: 'l' or 'r'.
  std::string alignment;
  std::vector<Row> rows;
  bool is_folded = false;
};

/// On a scale of gain: the logarithm of a change, turned so that worse is negative.
struct Mark {
  double gain = 0;
  std::optional<std::pair<double, double>> interval;
  Tone tone = Tone::plain;
  std::string title;
  bool is_overall = false;
};

struct GainScale {
  /// The reach to each side of zero, and the margin.
  double left = 1;
  double right = 1;
  double margin = 0;

  /// In percent of the width.
  [[nodiscard]] double place(double gain) const {
    return std::clamp(100 * (gain + left) / (left + right), 0.0, 100.0);
  }
};

/// A table with marks after its first column. With no other column it is a picture alone.
struct ChangeChart {
  Table table;
  /// By row.
  std::vector<std::vector<Mark>> marks;
  GainScale scale;
};

/// One config's values of one metric.
struct Strip {
  std::vector<double> points;
  std::optional<double> value;
  std::optional<double> standard_error;
};

/// A table with a strip after its first column.
struct StripChart {
  Table table;
  /// By row.
  std::vector<Strip> strips;
};

struct Curve {
  std::string name;
  /// One for each step along the axis.
  std::vector<std::optional<double>> values;
  /// The steps to point out.
  std::set<std::size_t> ringed;
  /// The steps that are not joined to the one before.
  std::set<std::size_t> detached;
};

struct CurveChart {
  /// More lines than this cannot be told apart.
  static constexpr std::size_t most_curves = 6;

  std::string caption;
  std::string axis;
  Strings steps;
  std::vector<Curve> curves;
  /// Ratios are drawn around one, and other values from zero.
  bool is_of_ratios = false;
};

struct FlameBox {
  std::string name;
  std::string title;
  std::size_t depth = 0;
  /// In percent of the width.
  double left = 0;
  double width = 0;
  /// From -1 to 1: the part of its cost that only the dearer side has.
  double excess = 0;
  bool is_touched = false;
};

struct Flame {
  std::vector<FlameBox> boxes;
};

struct Verbatim {
  /// A script is never wrapped, and is the last thing in a text report, so that all from its title on can be
  /// run.
  enum class Kind { log, mail, script };
  Kind kind = Kind::log;
  std::string text;
};

using Block =
    std::variant<Lines, Paragraph, Warnings, Table, ChangeChart, StripChart, CurveChart, Flame, Verbatim>;

struct Section {
  /// For links and styles.
  std::string id;
  /// Empty for the opening.
  std::string title;
  std::vector<Block> blocks;
  /// Left out of a format that has no pictures.
  bool is_pictures = false;
};

struct Document {
  std::string title;
  std::string subtitle;
  /// None is empty.
  std::vector<Section> sections;
};

Tone tone_of(std::optional<Verdict> verdict);

/// A sweep's numbers, for a format that cannot draw its curves.
Table table_of(const CurveChart& chart);

}  // namespace doc

}  // namespace bootsift
