#include "report/analysis/bisect_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/analysis/regzbot.hpp"

namespace bootsift {
namespace {

constexpr std::size_t short_commit = 12;

/// A commit in the kernel's own style: 1a2b3c4d5e6f ("subject").
std::string cited(const Named& name) {
  return name.author.empty() ? name.label
                             : fmt::format("{} (\"{}\")", name.label.substr(0, short_commit), name.subject);
}

std::string all_cited(const std::vector<Named>& names, std::string_view separator) {
  Strings parts(names.size());
  std::ranges::transform(names, parts.begin(), cited);
  return join(parts, separator);
}

std::string with_interval(const PercentChange& change) {
  return fmt::format("{:+.1f}% (95% interval {:+.1f}% to {:+.1f}%)", change.estimate, change.low,
                     change.high);
}

/// Rounded down, and never shown as certainty.
std::string confidence_text(double confidence) {
  return fmt::format("{:.1f}%", std::min(99.9, std::floor(confidence * 1000) / 10));
}

std::string effect_of(const BisectSummary& summary) {
  const bool mends = summary.settings.seeks_improvement;
  if (summary.settings.signal == Signal::metric) {
    return fmt::format("makes {} {}", summary.signal, mends ? "better" : "worse");
  }
  return fmt::format("{} {}", mends ? "mends" : "breaks", summary.signal);
}

std::string headline(const BisectSummary& summary) {
  const std::string sure =
      summary.confidence ? fmt::format(" Confidence: {}.", confidence_text(*summary.confidence)) : "";
  if (summary.outcome == BisectOutcome::found) {
    return fmt::format("Found: {}{} {}.{}", summary.culprits.size() > 1 ? "the combination of " : "",
                       all_cited(summary.culprits, " and "), effect_of(summary), sure);
  }
  if (summary.outcome == BisectOutcome::range) {
    return fmt::format("Range: one of {} candidates {}. Points that cannot be built or tested hide which.{}",
                       summary.culprits.size(), effect_of(summary), sure);
  }
  if (summary.outcome == BisectOutcome::no_regression) {
    return fmt::format("No {0}: for {1}, the bad end is no {2} than the good end.",
                       summary.settings.seeks_improvement ? "improvement" : "regression", summary.signal,
                       summary.settings.seeks_improvement ? "better" : "worse");
  }
  return fmt::format("Inconclusive: none of the {} candidates has been shown to be what {}.",
                     summary.candidates, effect_of(summary));
}

Strings size_sentences(const BisectSummary& summary) {
  Strings lines;
  if (summary.step && !summary.culprits.empty()) {
    lines.push_back(fmt::format("The step is {}.", with_interval(*summary.step)));
  }
  if (summary.gap) {
    lines.push_back(fmt::format("From end to end, the change is {}.", with_interval(*summary.gap)));
  }
  constexpr double nearly_always = 0.95;
  if (summary.failure_rate && *summary.failure_rate < nearly_always) {
    lines.push_back(
        fmt::format("On the bad side, it fails in about {:.0f}% of boots.", 100 * *summary.failure_rate));
  }
  const std::size_t length = summary.settings.over == Over::commits ? short_commit : std::string::npos;
  for (const auto& [from, to] : summary.rest) {
    lines.push_back(fmt::format("This explains only a part of the gap. More of it lies between {} and {}.",
                                from.substr(0, length), to.substr(0, length)));
  }
  return lines;
}

}  // namespace

Answer bisect_answer(const BisectSummary& summary) {
  Answer lines;
  const auto add_sentence = [&](const std::string& text) { lines.push_back({.finding = text}); };
  const auto add_candidate = [&](const std::string& text) {
    lines.push_back({.finding = text, .is_candidate = true});
  };
  add_sentence(headline(summary));
  for (const auto& culprit : summary.culprits) {
    if (summary.outcome == BisectOutcome::range) {
      add_candidate(cited(culprit));
    } else if (!culprit.author.empty()) {
      add_sentence("Commit " + culprit.label);
      add_sentence("Author: " + culprit.author);
    }
  }
  std::ranges::for_each(size_sentences(summary), add_sentence);
  for (const auto& suspect : summary.suspects) {
    add_candidate(
        fmt::format("{} likely: {}", confidence_text(suspect.probability.value_or(0)), cited(suspect)));
  }
  std::ranges::for_each(summary.notes, add_sentence);
  return lines;
}

Strings regression_mail(const BisectSummary& summary) {
  if (summary.culprits.empty() || summary.settings.seeks_improvement) {
    return {};
  }
  const BisectSettings& settings = summary.settings;
  int boots = 0;
  for (const auto& point : summary.points) {
    boots += std::max(point.boots, point.failures);
  }
  Strings lines{
      fmt::format("I bisected a regression between \"{}\" (good) and \"{}\" (bad){}. {} {}:",
                  settings.good.text, settings.bad.text,
                  (summary.kernel.empty() ? "" : ", on " + summary.kernel) +
                      (settings.flags.empty() ? "" : ", booted with " + format_words(settings.flags)),
                  summary.outcome == BisectOutcome::range ? "One of these" : "This", effect_of(summary)),
      ""};
  for (const auto& culprit : summary.culprits) {
    lines.push_back(cited(culprit));
  }
  Strings sentences = size_sentences(summary);
  sentences.push_back(fmt::format("bootsift reached this over {}, with {} confidence.",
                                  counted(boots, "boot"), confidence_text(summary.confidence.value_or(0))));
  lines.insert(lines.end(), {"", join(sentences, " ")});
  if (const auto range = introduced(summary)) {
    lines.insert(lines.end(), {"", "#regzbot introduced: " + *range});
  }
  return lines;
}

std::string replay_log(const BisectSummary& summary) {
  if (summary.settings.over != Over::commits) {
    return "";
  }
  std::string log = "git bisect start";
  log += summary.settings.paths.empty() ? "" : " '--'";
  for (const auto& path : summary.settings.paths) {
    log += " " + single_quoted(path);
  }
  log += fmt::format("\ngit bisect bad {}\ngit bisect good {}\n", summary.points.back().name.label,
                     summary.points.front().name.label);
  if (summary.culprits.empty()) {
    // Short of the stated confidence, no point between the ends has earned a label.
    return log;
  }
  // git keeps only the last bad commit that it is given, so the oldest must come last.
  for (auto point = summary.points.rbegin() + 1; point + 1 < summary.points.rend(); ++point) {
    if (point->on_bad_side.has_value()) {
      log += fmt::format("git bisect {} {}\n", *point->on_bad_side ? "bad" : "good", point->name.label);
    } else if (point->status != PointStatus::pending) {
      log += fmt::format("git bisect skip {}\n", point->name.label);
    }
  }
  return log;
}

}  // namespace bootsift
