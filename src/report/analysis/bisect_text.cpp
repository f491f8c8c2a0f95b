#include "report/analysis/bisect_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "report/analysis/regzbot.hpp"
#include "report/analysis/wording.hpp"

namespace bootsift {
namespace {

constexpr std::size_t short_commit = 12;

/// A commit in the kernel's own style: 1a2b3c4d5e6f ("subject").
std::string cited(const Named& name) {
  return name.author.empty() && name.subject.empty()
             ? name.label
             : fmt::format("{} (\"{}\")", name.label.substr(0, short_commit), name.subject);
}

std::string all_cited(const std::vector<Named>& names, std::string_view separator) {
  Strings parts(names.size());
  std::ranges::transform(names, parts.begin(), cited);
  return join(parts, separator);
}

std::string with_interval(const PercentChange& change) {
  return fmt::format("{} (95% interval {} to {})", ratio_text(ratio_from_percent(change.estimate)),
                     ratio_figure(ratio_from_percent(change.low)),
                     ratio_figure(ratio_from_percent(change.high)));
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

std::string culprits_as_subject(const BisectSummary& summary) {
  std::string all = all_cited(summary.culprits, " and ");
  if (summary.culprits.size() == 1) {
    return all;
  }
  const bool is_set = is_among(summary.settings.over, {Over::kconfig, Over::flags});
  return (is_set ? "the combination of " : "each of ") + all;
}

std::string revert_sentence(const BisectSummary& summary) {
  const std::string act =
      fmt::format("Reverting {} on the bad end", summary.culprits.size() > 1 ? "them" : "it");
  switch (summary.revert.value()) {
    case RevertVerdict::fixes:
      return act + (summary.settings.seeks_improvement ? " undoes the improvement." : " fixes it.");
    case RevertVerdict::partly:
      return act + " undoes the change only partly.";
    case RevertVerdict::does_not_fix:
      return act + " does not fix it.";
    case RevertVerdict::conflicts:
      break;
  }
  return act + " conflicts, or gives no kernel that works, so that was not tested.";
}

/// The distinct reasons, since a test may fail in several ways.
Strings failure_sentences(const BisectSummary& summary) {
  constexpr std::size_t most = 2;
  Strings reasons;
  Strings sentences;
  for (const auto& point : std::views::reverse(summary.points)) {
    if (point.on_bad_side.value_or(true) && !point.why_bad.empty() && !is_one_of(point.why_bad, reasons) &&
        reasons.size() < most) {
      reasons.push_back(point.why_bad);
      sentences.push_back(fmt::format("Under {}, {}.", cited(point.name), point.why_bad));
    }
  }
  return sentences;
}

std::string headline(const BisectSummary& summary) {
  const std::string sure =
      summary.confidence ? fmt::format(" Confidence: {}.", confidence_text(*summary.confidence)) : "";
  if (summary.outcome == BisectOutcome::found) {
    return fmt::format("Found: {} {}.{}", culprits_as_subject(summary), effect_of(summary), sure);
  }
  if (summary.outcome == BisectOutcome::likely) {
    return fmt::format(
        "Likely: {} {}. The two builds do differ, but any two differ a little by luck. To tell which this "
        "is, give "
        "each boot a new layout, with [build] layouts = true.",
        culprits_as_subject(summary), effect_of(summary));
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
  if (summary.culprits.size() > 1 && summary.culprits.front().step) {
    for (const auto& culprit : summary.culprits) {
      if (culprit.step) {
        lines.push_back(fmt::format("The step at {} takes its value to {}.", cited(culprit),
                                    with_interval(*culprit.step)));
      }
    }
  } else if (summary.step && !summary.culprits.empty()) {
    lines.push_back(fmt::format("The step takes its value to {}.", with_interval(*summary.step)));
  }
  if (summary.gap) {
    lines.push_back(fmt::format("From end to end, it goes to {}.", with_interval(*summary.gap)));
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
  for (const auto& [from, to] : summary.gradual) {
    lines.push_back(fmt::format("Between {} and {} the change is gradual, with no single step.",
                                from.substr(0, length), to.substr(0, length)));
  }
  std::ranges::copy(failure_sentences(summary), std::back_inserter(lines));
  if (summary.revert) {
    lines.push_back(revert_sentence(summary));
  }
  return lines;
}

const char* mail_subject(const BisectSummary& summary) {
  if (summary.outcome == BisectOutcome::range) {
    return "One of these";
  }
  if (summary.outcome == BisectOutcome::likely) {
    return "This probably";
  }
  return summary.culprits.size() > 1 && summary.settings.over == Over::commits ? "Each of these" : "This";
}

std::string method_sentence(const BisectSummary& summary) {
  const std::string reached = "bootsift reached this over " + counted(summary.boots, "boot");
  if (summary.settings.signal == Signal::hand) {
    return reached + ", each judged by hand.";
  }
  if (summary.outcome == BisectOutcome::likely) {
    return reached + ". It may be the luck of code alignment in these two builds.";
  }
  if (!summary.confidence) {
    return reached + ". It was not proved on fresh boots.";
  }
  return fmt::format("{}, and a blind test on fresh boots gives it {} confidence.", reached,
                     confidence_text(*summary.confidence));
}

/// git asks for a merge base to be tested whenever a good commit is no ancestor of the bad one, unless
/// `start` has already seen sound ends. But it gives up the replay if those ends leave nothing to search.
bool can_start_from_ends(const BisectSummary& summary) {
  const auto is_shown_good = [&](const std::string& base) {
    return std::ranges::any_of(summary.points, [&](const TestedPoint& point) {
      return point.name.label == base && point.on_bad_side == false;
    });
  };
  return !summary.culprits.empty() && summary.candidates > 1 &&
         std::ranges::all_of(summary.merge_bases, is_shown_good);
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
  Strings lines{
      fmt::format("I bisected a regression between \"{}\" (good) and \"{}\" (bad){}. {} {}:",
                  settings.good.text, settings.bad.text,
                  (summary.kernel.empty() ? "" : ", on " + summary.kernel) +
                      (settings.flags.empty() ? "" : ", booted with " + format_words(settings.flags)),
                  mail_subject(summary), effect_of(summary)),
      ""};
  for (const auto& culprit : summary.culprits) {
    lines.push_back(cited(culprit));
  }
  Strings sentences = size_sentences(summary);
  sentences.push_back(method_sentence(summary));
  lines.insert(lines.end(), {"", join(sentences, " ")});
  if (const auto range = introduced(summary); range && summary.outcome != BisectOutcome::likely) {
    lines.insert(lines.end(), {"", "#regzbot introduced: " + *range});
  }
  return lines;
}

std::string replay_log(const BisectSummary& summary) {
  if (summary.settings.over != Over::commits) {
    return "";
  }
  const std::string& good = summary.points.front().name.label;
  const std::string& bad = summary.points.back().name.label;
  std::string log = "git bisect start";
  if (can_start_from_ends(summary)) {
    Strings ends{bad, good};
    ends.insert(ends.end(), summary.merge_bases.begin(), summary.merge_bases.end());
    for (const auto& commit : ends) {
      log += " " + single_quoted(commit.substr(0, short_commit));
    }
  }
  log += summary.settings.paths.empty() ? "" : " '--'";
  for (const auto& path : summary.settings.paths) {
    log += " " + single_quoted(join(split(path, "/"), "/"));
  }
  log += fmt::format("\ngit bisect bad {}\ngit bisect good {}\n", bad, good);
  if (summary.culprits.empty()) {
    // Short of the stated confidence, no point between the ends has earned a label.
    return log;
  }
  // git keeps only the last bad commit that it is given, so the oldest must come last.
  for (auto point = summary.points.rbegin() + 1; point + 1 < summary.points.rend(); ++point) {
    if (point->on_bad_side.has_value()) {
      log += fmt::format("git bisect {} {}\n", *point->on_bad_side ? "bad" : "good", point->name.label);
    } else if (point->status != PointStatus::pending && !point->name.author.empty()) {
      // A commit with no author is one that a shallow clone lacks.
      log += fmt::format("git bisect skip {}\n", point->name.label);
    }
  }
  return log;
}

}  // namespace bootsift
