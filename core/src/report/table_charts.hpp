#pragma once

#include "report/chart.hpp"
#include "report/report.hpp"

namespace forcelink::report {

/// One for each value of a table that has axes, but one for all of a correlation's. Each curve runs along the
/// last axis, and there is one for each of up to eight places on the others.
std::vector<Chart> table_charts(const Report::Table& table);

}  // namespace forcelink::report
