#include "core/base/units.hpp"

#include "core/base/text.hpp"

namespace bootsift {
namespace {

struct Prefix {
  Strings spellings;
  double size;
  /// It is also the first letter of many words, as in "uops", so it counts only before a time or a
  /// physical unit.
  bool is_doubtful = false;
};

/// The empty one comes first and "Ki" before "K", since an unknown word is read with the first that fits.
const std::vector<Prefix>& all_prefixes() {
  constexpr double ki = 1024;
  static const std::vector<Prefix> prefixes{{{""}, 1},
                                            {split("Ki ki kibi"), ki},
                                            {split("Mi mebi"), ki * ki},
                                            {split("Gi gibi"), ki * ki * ki},
                                            {split("Ti tebi"), ki * ki * ki * ki},
                                            {split("Pi"), ki * ki * ki * ki * ki},
                                            {split("k K kilo Kilo thousand"), 1e3},
                                            {split("M mega Mega million"), 1e6},
                                            {split("G g giga Giga billion"), 1e9},
                                            {split("T tera Tera"), 1e12},
                                            {split("P peta"), 1e15},
                                            {split("milli Milli"), 1e-3},
                                            {split("\u00b5 \u03bc \xb5 \ufffd micro Micro"), 1e-6},
                                            {split("nano Nano"), 1e-9},
                                            {split("pico"), 1e-12},
                                            {{"m"}, 1e-3, true},
                                            {{"u"}, 1e-6, true},
                                            {{"n"}, 1e-9, true},
                                            {{"p"}, 1e-12, true}};
  return prefixes;
}

struct BaseUnit {
  Dimension dimension;
  /// Units of one kind convert to each other.
  std::string kind;
  /// In nanoseconds or in bits, so that the usual sizes are whole numbers.
  double size = 1;
};

/// Counted things are listed in lower case, and match in any.
std::map<std::string, BaseUnit, std::less<>> make_base_units() {
  std::map<std::string, BaseUnit, std::less<>> units;
  const auto add = [&](std::string_view spellings, const BaseUnit& unit) {
    for (const auto& spelling : split(spellings)) {
      units.emplace(spelling, unit);
    }
  };
  add("s sec secs second seconds Sec Secs Second Seconds", {Dimension::time, "s", 1e9});
  add("min mins minute minutes Minute Minutes", {Dimension::time, "s", 60e9});
  add("h hr hrs hour hours Hour Hours", {Dimension::time, "s", 3600e9});
  add("B byte bytes Byte Bytes", {Dimension::size, "MB", 8});
  add("b bit bits Bit Bits", {Dimension::size, "MB", 1});
  for (const std::string_view spellings :
       {"Hz hertz", "J joule joules Joules", "W watt watts Watts", "Wh", "V", "A"}) {
    add(spellings, {Dimension::physical, split(spellings).front()});
  }
  for (const auto& spellings :
       split("op ops operation operations,req reqs request requests,msg msgs message messages,"
             "tx txn txns trans transaction transactions,iter iters iteration iterations,pkt pkts packet "
             "packets,"
             "query queries,call calls,event events,item items,key keys,row rows,record records,file files,"
             "page pages,hash hashes,cycle cycles,flop flops,iops,tps,rps,qps,pps,fps",
             ",")) {
    add(spellings, {Dimension::count, split(spellings).front()});
  }
  return units;
}

std::optional<BaseUnit> base_unit(std::string_view stem) {
  static const auto units = make_base_units();
  if (const auto exact = units.find(stem); exact != units.end()) {
    return exact->second;
  }
  const auto any_case = units.find(lower_case(stem));
  const bool is_count = any_case != units.end() && any_case->second.dimension == Dimension::count;
  return is_count ? std::optional(any_case->second) : std::nullopt;
}

bool goes_with(const Prefix& prefix, Dimension dimension) {
  if (dimension == Dimension::time) {
    return prefix.size <= 1;
  }
  return dimension == Dimension::physical || !prefix.is_doubtful;
}

struct PrefixedStem {
  const Prefix* prefix;
  std::string_view stem;
};

/// Every way to read the word as a prefix and a stem.
std::vector<PrefixedStem> stems_of(std::string_view word) {
  std::vector<PrefixedStem> stems;
  for (const auto& prefix : all_prefixes()) {
    for (const auto& spelling : prefix.spellings) {
      if (word.starts_with(spelling)) {
        stems.push_back({&prefix, word.substr(spelling.size())});
      }
    }
  }
  return stems;
}

std::optional<double> multiplier_of(std::string_view word) {
  for (const auto& [prefix, stem] : stems_of(word)) {
    // A lone "g" or "P" is more likely grams or a percentile.
    if (stem.empty() && prefix->size > 1 && word != "g" && word != "P") {
      return prefix->size;
    }
  }
  return std::nullopt;
}

/// Apart from a plural and letter case. But "m" may be milli where "M" is mega.
bool is_same_word(std::string_view one, std::string_view other) {
  const auto singular = [](std::string_view word) {
    return lower_case(word.size() > 3 && word.ends_with('s') ? word.substr(0, word.size() - 1) : word);
  };
  return singular(one) == singular(other) && one.starts_with('m') == other.starts_with('m');
}

std::optional<double> unknown_word_factor(std::string_view from, std::string_view to) {
  for (const auto& source : stems_of(from)) {
    for (const auto& target : stems_of(to)) {
      if (!source.prefix->is_doubtful && !target.prefix->is_doubtful && !source.stem.empty() &&
          is_same_word(source.stem, target.stem)) {
        return source.prefix->size / target.prefix->size;
      }
    }
  }
  return std::nullopt;
}

std::optional<double> word_factor(std::string_view from, std::string_view to) {
  if (from == to) {
    return 1;
  }
  const auto source = known_word(from);
  const auto target = known_word(to);
  if (!source && !target) {
    return unknown_word_factor(from, to);
  }
  if (!source || !target) {
    return std::nullopt;
  }
  const BaseUnit source_base = base_unit(source->stem).value();
  const BaseUnit target_base = base_unit(target->stem).value();
  if (source_base.kind != target_base.kind) {
    return std::nullopt;
  }
  return source->prefix * source_base.size / (target->prefix * target_base.size);
}

}  // namespace

bool is_multiplier(std::string_view word) { return multiplier_of(word).has_value(); }

std::optional<KnownWord> known_word(std::string_view word) {
  std::optional<KnownWord> found;
  for (const auto& [prefix, stem] : stems_of(word)) {
    // The longest stem wins: "Kiops" is thousands of IOPS.
    const auto base = base_unit(stem);
    if (base && goes_with(*prefix, base->dimension) && (!found || stem.size() > found->stem.size())) {
      found = {base->dimension, prefix->size, std::string(stem)};
    }
  }
  return found;
}

UnitParts split_unit(std::string_view unit) {
  const std::string text = replace_all(" " + join(split(unit), " "), " per ", "/");
  const std::size_t slash = std::min(text.find('/'), text.size());
  UnitParts parts{.head = trim(text.substr(0, slash)),
                  .per = trim(text.substr(std::min(slash + 1, text.size())))};
  const std::string first_word = parts.head.substr(0, parts.head.find(' '));
  if (const auto multiplier = multiplier_of(first_word)) {
    parts.multiplier = *multiplier;
    parts.head = trim(parts.head.substr(first_word.size()));
  }
  if (parts.per.empty() && (parts.head.ends_with("bps") || parts.head.ends_with("Bps"))) {
    parts.head.resize(parts.head.size() - 2);
    parts.per = "s";
  }
  return parts;
}

std::optional<double> unit_factor(std::string_view from, std::string_view to) {
  if (from == to) {
    return 1;
  }
  const UnitParts source = split_unit(from);
  const UnitParts target = split_unit(to);
  const auto head = word_factor(source.head, target.head);
  const auto per = word_factor(source.per, target.per);
  if (!head || !per) {
    return std::nullopt;
  }
  return source.multiplier / target.multiplier * *head / *per;
}

std::optional<std::string> standard_unit(std::string_view unit) {
  const UnitParts parts = split_unit(unit);
  const auto word = known_word(parts.head);
  if (!word || word->stem == "b" || unit.ends_with("Bps") ||
      (word->dimension != Dimension::time && word->dimension != Dimension::size)) {
    return std::nullopt;
  }
  const std::string per = word_factor(parts.per, "s") == 1 ? "s" : parts.per;
  return base_unit(word->stem).value().kind + (per.empty() ? "" : "/" + per);
}

}  // namespace bootsift
