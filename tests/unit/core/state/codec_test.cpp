#include "core/state/codec.hpp"

#include <set>

#include "filled_values.hpp"
#include "test.hpp"

using namespace bootsift;
using filling::differences;
using filling::Filler;

namespace {

/// A field that this names is missing from its struct's STORED list in codec.cpp.
template <typename Value, typename RoundTrip>
void check_every_field_survives(RoundTrip round_trip) {
  for (const Value& value : {Filler().filled<Value>(), Value{}}) {
    const Strings lost_fields = differences<Value>(value, round_trip(value));
    CAPTURE(lost_fields);
    CHECK(lost_fields.empty());
  }
}

template <typename Visit>
void for_each_event_kind(Visit visit) {
  [&]<typename... Kinds>(std::type_identity<std::variant<Kinds...>>) {
    (visit(Kinds{}), ...);
  }(std::type_identity<Event>());
}

std::vector<Role> roles_in_queued(std::string_view text) {
  const Event event = decode_event("queued", text);
  std::vector<Role> roles;
  for (const Config& config : std::get<event::Queued>(event).spec.configs) {
    roles.push_back(config.role);
  }
  return roles;
}

Role role_in_config_added(std::string_view text) {
  return std::get<event::ConfigAdded>(decode_event("config-added", text)).config.role;
}

struct Inner {
  bool is_set = true;
  Better better = Better::lower;
};

struct Outer {
  double number = 2;
  std::string text = "default";
  std::optional<Inner> inner = Inner{};
  std::set<int> set;
  std::map<std::string, Duration> map;
  std::pair<Timestamp, std::optional<bool>> pair;
};

}  // namespace

TEST_CASE("a filled value differs from a blank one in every part") {
  CHECK(differences(Filler().filled<Outer>(), Outer{}) ==
        Strings{"Outer field 1", "Outer field 2", "Outer field 3 > Inner field 1",
                "Outer field 3 > Inner field 2", "Outer field 4[0]", "Outer field 4[1]",
                "Outer field 5[0] field 1", "Outer field 5[0] field 2", "Outer field 5[1] field 1",
                "Outer field 5[1] field 2", "Outer field 6 field 1", "Outer field 6 field 2"});
}

TEST_CASE("every field of every event is stored") {
  for_each_event_kind([]<typename Kind>(const Kind& /*blank*/) {
    check_every_field_survives<Kind>([](const Event& event) {
      return std::get<Kind>(decode_event(event_name(event), encode_event(event)));
    });
  });
}

TEST_CASE("every kind of event is stored under a name of its own") {
  std::set<std::string_view> names;
  for_each_event_kind([&](const Event& event) { names.insert(event_name(event)); });
  CHECK(names.size() == std::variant_size_v<Event>);
}

TEST_CASE("every field of a plan is stored") {
  check_every_field_survives<StoredPlan>(
      [](const StoredPlan& plan) { return decode_plan(encode_plan(plan), {}); });
}

TEST_CASE("every field of a ticket is stored") {
  check_every_field_survives<Ticket>(
      [](const Ticket& ticket) { return decode_ticket(encode_ticket(ticket)); });
}

TEST_CASE("every field of a run's progress is stored") {
  check_every_field_survives<Progress>(
      [](const Progress& progress) { return decode_progress(encode_progress(progress)); });
}

TEST_CASE("format 1: a bisection's first two configs are its ends") {
  CHECK(roles_in_queued(R"({"spec": {"bisect": {}, "configs": [{"name": "v1"}, {"name": "v2"}]}})") ==
        std::vector{Role::good_end, Role::bad_end});
}

TEST_CASE("format 1: a matrix has no ends") {
  CHECK(roles_in_queued(R"({"spec": {"bisect": null, "configs": [{"name": "a"}, {"name": "b"}]}})") ==
        std::vector{Role::measured, Role::measured});
}

TEST_CASE("format 1: an added config is a search point") {
  CHECK(role_in_config_added(R"({"config": {"name": "0123abcd", "point": [3]}})") == Role::search_point);
}

TEST_CASE("a stored role is not replaced by the one that format 1 implies") {
  CHECK(roles_in_queued(
            R"({"spec": {"bisect": {}, "configs": [{"role": "bad-end"}, {"role": "good-end"}]}})") ==
        std::vector{Role::bad_end, Role::good_end});
  CHECK(role_in_config_added(R"({"config": {"role": "measured"}})") == Role::measured);
}

TEST_CASE("format 1: the rows' setups go to the last configs of the run") {
  const RunSpec spec{.configs = std::vector<Config>(5)};
  const StoredPlan plan =
      decode_plan(R"({"rows": [{"setup": "one"}, {"setup": ""}, {"setup": "three"}]})", spec);
  CHECK(plan.setups == std::map<ConfigId, std::string>{{2, "one"}, {4, "three"}});
  CHECK(decode_plan(R"({"rows": []})", spec).setups.empty());
}
