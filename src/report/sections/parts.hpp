#pragma once

#include "report/analysis/analysis.hpp"
#include "report/sections/document.hpp"

namespace bootsift {

/// The sections that compose() puts in order. Each has no blocks where it has nothing to show.

doc::Section overview_section(const Results& results, const Analysis& analysis);
doc::Section mitigations_section(const Results& results, const Analysis& analysis);
doc::Section sweeps_section(const Results& results, const Analysis& analysis);
doc::Section history_section(const ReportInput& input);
doc::Section why_section(const ReportInput& input, const Analysis& analysis);
doc::Section grid_section(const Results& results, const Analysis& analysis);
doc::Section changes_section(const Results& results, const Analysis& analysis);
doc::Section benchmarks_section(const Results& results, const Analysis& analysis);
doc::Section configs_section(const ReportInput& input);
doc::Section system_section(const ReportInput& input, const Analysis& analysis);

/// For an analysis that has a fleet.
doc::Section combined_section(const Results& results, const Analysis& analysis);
doc::Section each_machine_section(const Results& results, const Analysis& analysis);
doc::Section machines_section(const Fleet& fleet);

/// "ops/s, higher is better".
std::string scale_caption(const Metric& metric);

}  // namespace bootsift
