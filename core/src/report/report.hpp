// The HTML page of a run. Every string is plain text, of any bytes: the page escapes it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <forcelink/analysis.hpp>
#include <forcelink/system.hpp>

#include "report/history.hpp"

namespace forcelink {

/// The content of the page. An empty member is left off the page.
struct Report {
  struct Stage {
    std::string name;        ///< may be empty
    std::string integrator;  ///< its kind, as in the config
    History history;         ///< best with a row at the stage's first step and one at its last
  };
  struct Force {
    std::string description;  ///< as in: "lj" between "A" and "all"
    std::string origin;       ///< its plugin's file, its source file, or its formula
    std::string name{};       ///< which tells it from others that are alike
    std::string stage{};      ///< where it acts; empty if the run has only one
  };
  struct Rdf {
    std::string first, second;  ///< the sets
    std::vector<RadialBin> bins;
  };
  struct Msd {
    std::string set;
    std::vector<double> times, values;  ///< times are since the origin; any number of them
  };

  struct Table {
    std::vector<std::string> columns;
    std::size_t axes = 0;       ///< how many of the first columns say where a row is
    bool is_over_lags = false;  ///< its axis is a time, in steps that grow; if not, each value has its error
    bool has_integral = false;  ///< in the last column
    std::vector<std::vector<double>> rows{};
    std::string title{};
  };

  std::string title;    ///< such as the config's path
  std::string outcome;  ///< why the run ended early; empty if it finished

  std::vector<Stage> stages;  ///< those begun, in order; a run without stages has one
  std::vector<Rdf> rdfs;      ///< if there are none, the page shows that of `system`
  std::vector<Msd> msds;
  std::vector<Table> tables;
  System system;  ///< the last frame, from Simulation::state(); it also gives the units

  std::string config;                  ///< the text of the file
  std::vector<std::string> overrides;  ///< each as path=value
  std::vector<Force> forces;
  std::string device;             ///< in words
  std::string precision;          ///< "mixed" or "double"
  std::uint64_t steps = 0;        ///< made so far
  std::uint64_t timed_steps = 0;  ///< those made in `seconds`; fewer than `steps` after a resume
  double seconds = 0;
};

/// Renders a self-contained HTML page. The page's size is bounded, except by the text and the number of
/// curves.
std::string render_report(const Report& report);

}  // namespace forcelink
