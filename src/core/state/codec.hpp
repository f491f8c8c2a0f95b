#pragma once

#include "core/model/stored_plan.hpp"
#include "core/state/events.hpp"
#include "core/state/progress.hpp"

namespace bootsift {

/// Events and plans as they are stored: JSON, in which a field that is absent takes its default.
/// The decoders throw std::exception on damaged text.

std::string_view event_name(const Event& event);
std::string encode_event(const Event& event);
Event decode_event(std::string_view name, std::string_view text);

std::string encode_progress(const Progress& progress);
Progress decode_progress(std::string_view text);

std::string encode_plan(const StoredPlan& plan);
/// `spec` is that of the plan's run.
StoredPlan decode_plan(std::string_view text, const RunSpec& spec);

std::string encode_ticket(const Ticket& ticket);
Ticket decode_ticket(std::string_view text);

}  // namespace bootsift
