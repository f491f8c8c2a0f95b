#include "run/queue/marking.hpp"

#include "core/base/error.hpp"
#include "core/search/marks.hpp"
#include "run/check/steering.hpp"

namespace bootsift {
namespace {

Point last_booted_point(const State& state) {
  if (!state.last_booted) {
    throw InputError("run {} has not booted a kernel yet. Name the revision to mark.", state.id);
  }
  const Config& config = state.evidence.configs.at(*state.last_booted);
  if (!config.reverted.empty() || is_outside(*state.spec.bisect, config.point)) {
    throw InputError("the last kernel that was booted, {}, is no candidate. Name the revision to mark.",
                     config.name);
  }
  return config.point;
}

std::vector<Point> points_named(const State& state, const StoredPlan& plan,
                                const std::optional<std::string>& name) {
  const BisectSpec& spec = *state.spec.bisect;
  if (!spec.is_history() && (name || spec.settings.signal != Signal::hand)) {
    throw InputError(
        "a search over {} takes marks only with judge = \"hand\", and for the kernel that it booted.",
        spelling(spec.settings.over));
  }
  if (!name) {
    return {last_booted_point(state)};
  }
  std::vector<Point> points;
  for (const auto index : candidates_named(spec, plan.build.repo, *name)) {
    points.push_back({index});
  }
  if (points.empty()) {
    throw InputError("'{}' is not among the candidates between '{}' and '{}'.", *name,
                     spec.settings.good.text, spec.settings.bad.text);
  }
  return points;
}

std::string name_of(const State& state, const Point& point) {
  const auto& configs = state.evidence.configs;
  const auto known = std::ranges::find(configs, point, &Config::point);
  return known != configs.end() ? known->name
                                : config_at(*state.spec.bisect, state.evidence.good_end(), point).name;
}

}  // namespace

Marking marking_for(const State& state, const StoredPlan& plan, Mark::Kind kind,
                    const std::optional<std::string>& name) {
  const BisectSpec& spec = state.spec.bisect.value();
  std::vector<Point> points = points_named(state, plan, name);
  if (points.size() > 1 && kind != Mark::Kind::skip) {
    throw InputError("'{}' stands for {} candidates, and only `skip` takes several. Name one.", *name,
                     points.size());
  }
  std::erase_if(points, [&](const Point& point) { return point.empty() || point == bad_end(spec); });
  if (points.empty()) {
    throw InputError(
        "that is an end of the search, and the plan says what it is. To change it, start a new plan.");
  }
  Marking marking{.subject =
                      points.size() == 1 ? name_of(state, points[0]) : counted(points.size(), "candidate")};
  for (const auto& point : points) {
    marking.marked.marks.push_back({point, kind});
  }
  auto with_this = state.evidence.marks;
  with_this.push_back(marking.marked.marks);
  if (!leave_a_suspect(spec, marks_in_force(spec, with_this))) {
    throw InputError(
        "{} cannot be {}: with the earlier marks, that leaves no suspect. `bootsift mark undo` takes "
        "back the last.",
        marking.subject, spelling(kind));
  }
  marking.doubt =
      doubt_about(marking.marked.marks.front(), spec, state.evidence, state.spec.measure.margin_percent);
  return marking;
}

}  // namespace bootsift
