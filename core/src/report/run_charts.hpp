// Chooses the charts of a run, and their points.
#pragma once

#include <vector>

#include "report/chart.hpp"
#include "report/report.hpp"

namespace forcelink::report {

/// Whether the stage's steps advanced no simulated time.
bool is_minimization(const Report::Stage& stage);

/// Whether the particles are grains or parcels of fluid, whose motion is a huge temperature that means
/// nothing.
bool is_macroscopic(const Report& report);

/// The number of a stage, from 1, and its name.
std::string stage_label(const Report& report, std::size_t stage);

/// The observables against time, and each minimisation against its steps.
std::vector<Chart> history_charts(const Report& report);

Chart rdf_chart(const std::vector<Report::Rdf>& rdfs, const System& system);

/// The chart of g(r) among all particles of one frame, which must have at least two.
Chart frame_rdf_chart(const System& system);

Chart msd_chart(const Report& report);

}  // namespace forcelink::report
