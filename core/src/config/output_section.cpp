#include "config/output_section.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "config/json_values.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

using Names = std::vector<std::string>;

constexpr std::size_t max_curves = 1000, max_bins_in_all = 10'000'000;

void limit_curves(const JsonCursor& list, std::size_t limit) {
  if (list.size() > limit)
    list.fail(fmt::format("{} curves are too many: the limit is {}", list.size(), limit));
}

/// Names that the config gives are assigned first, so that a default name never takes one of them.
Names name_interactions(const Config& config) {
  const std::vector<const InteractionConfig*> entries = config.all_interactions();
  std::set<std::string> taken;
  for (const InteractionConfig* const entry : entries) {
    if (!entry->name.empty() && !taken.insert(entry->name).second)
      entry->place.member("name").fail(
          fmt::format("an earlier interaction is called {} too", quote(entry->name)));
  }
  Names names;
  std::map<std::string, int> uses;
  for (const InteractionConfig* const entry : entries) {
    std::string name = entry->name;
    while (name.empty()) {
      const std::string force = entry->force_name();
      const int use = ++uses[force];
      const std::string candidate = use == 1 ? force : fmt::format("{}_{}", force, use);
      if (taken.insert(candidate).second) name = candidate;
    }
    names.push_back(name);
  }
  return names;
}

LogConfig read_log(const JsonCursor& log, const Config& config) {
  log.allow_keys({"file", "every", "add"});
  LogConfig result{log.at("file").path(config.folder), log.at("every").whole_number(1)};
  if (const auto add = log.find("add")) {
    for (std::size_t index = 0; index < add->size(); ++index) {
      const std::size_t choice =
          read_choice(add->at(index), "columns", {"pressure_tensor", "box", "energies", "rotational_energy"});
      if (choice == 0) result.pressure_tensor = true;
      if (choice == 1) result.box = true;
      if (choice == 2) result.energies = name_interactions(config);
      if (choice == 3) result.rotational_energy = true;
    }
  }
  return result;
}

std::size_t read_first_stage(const JsonCursor& analysis, const Config& config) {
  const std::optional<JsonCursor> stage = analysis.find("stage");
  if (!stage) return config.stages.size() - 1;
  Names names;
  for (const StageConfig& candidate : config.stages) {
    if (!candidate.name.empty()) names.push_back(candidate.name);
  }
  if (names.empty()) stage->fail(R"(no stage has a "name")");
  const std::string& name = names[read_choice(*stage, "stage", names)];
  return std::ranges::find(config.stages, name, &StageConfig::name) - config.stages.begin();
}

RdfConfig read_rdf(const JsonCursor& rdf, const Config& config) {
  rdf.allow_keys({"file", "every", "range", "bins", "pairs", "stage"});
  RdfConfig result{rdf.at("file").path(config.folder), rdf.at("every").whole_number(1),
                   read_first_stage(rdf, config), rdf.find("stage").has_value()};
  if (const auto range = rdf.find("range")) result.range = read_positive(*range);
  if (const auto bins = rdf.find("bins")) result.bins = bins->whole_number(1, RadialDistribution::max_bins);
  if (const auto pairs = rdf.find("pairs")) {
    if (pairs->size() == 0) pairs->fail_expected("at least one pair of sets");
    limit_curves(*pairs, std::min(max_curves, max_bins_in_all / result.bins));
    result.pairs = pairs->map([](const JsonCursor& pair) {
      pair.expect_size(2);
      return Names{pair.at(0).name(), pair.at(1).name()};
    });
  }
  return result;
}

MsdConfig read_msd(const JsonCursor& msd, const Config& config) {
  msd.allow_keys({"file", "every", "sets", "stage"});
  MsdConfig result{msd.at("file").path(config.folder), msd.at("every").whole_number(1),
                   read_first_stage(msd, config), msd.find("stage").has_value()};
  if (const auto sets = msd.find("sets")) {
    if (sets->size() == 0) sets->fail_expected("at least one set");
    limit_curves(*sets, max_curves);
    result.sets = sets->map([](const JsonCursor& set) { return set.name(); });
  }
  return result;
}

}  // namespace

OutputConfig read_output(const JsonCursor& output, const Config& config) {
  output.allow_keys({"log", "trajectory", "checkpoint", "final", "report", "rdf", "msd"});
  const auto file_of = [&](const JsonCursor& entry, const Names& keys) {
    entry.allow_keys(keys);
    return entry.at("file").path(config.folder);
  };
  OutputConfig result;
  if (const auto log = output.find("log")) result.log = read_log(*log, config);
  if (const auto trajectory = output.find("trajectory"))
    result.trajectory = {file_of(*trajectory, {"file", "every"}), trajectory->at("every").whole_number(1)};
  if (const auto checkpoint = output.find("checkpoint")) {
    const std::optional<JsonCursor> every = checkpoint->find("every");
    result.checkpoint = {file_of(*checkpoint, {"file", "every"}),
                         every ? every->whole_number(1) : UINT64_MAX};
  }
  if (const auto final_state = output.find("final")) result.final_state = file_of(*final_state, {"file"});
  if (const auto report = output.find("report")) result.report = file_of(*report, {"file"});
  if (const auto rdf = output.find("rdf")) result.rdf = read_rdf(*rdf, config);
  if (const auto msd = output.find("msd")) result.msd = read_msd(*msd, config);
  return result;
}

}  // namespace forcelink
