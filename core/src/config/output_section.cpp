#include "config/output_section.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "config/json_values.hpp"
#include "observe/named_totals.hpp"
#include "system/attributes.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

using Names = std::vector<std::string>;

constexpr std::size_t max_curves = 1000, max_bins_in_all = 10'000'000;

void limit_curves(const JsonCursor& list, std::size_t limit) {
  if (list.size() > limit)
    list.fail(fmt::format("{} curves are too many: the limit is {}", list.size(), limit));
}

/// The names that are one number at each step, and with `with_bins` the profiles and histograms too.
Names measurable(const OutputConfig& output, bool with_bins) {
  Names names = output.energy_columns;
  for (const NamedTotal& total : named_totals) names.emplace_back(total.name);
  for (const auto& [name, observable] : output.observables) {
    if (with_bins || !observable.has_bins()) names.push_back(name);
  }
  return names;
}

/// Interactions may share a name until something measures one of them.
void refuse_shared_names(const Config& config) {
  std::set<std::string> taken;
  for (const InteractionConfig* const entry : config.all_interactions()) {
    if (!entry->name.empty() && !taken.insert(entry->name).second)
      entry->place.member("name").fail(
          fmt::format("an earlier interaction is called {} too", quote(entry->name)));
  }
}

std::string read_measurable(const JsonCursor& name, const OutputConfig& output, bool with_bins) {
  const auto found = output.observables.find(name.string());
  if (!with_bins && found != output.observables.end() && found->second.has_bins())
    name.fail(quote(name.string()) + R"( has bins, so it goes only into "averages")");
  const Names names = measurable(output, with_bins);
  if (std::ranges::count(names, name.string()) == 0)
    name.fail(fmt::format("{} is no observable and no column of the log; the nearest is {}",
                          quote(name.string()), quote(nearest_name(name.string(), names))));
  return name.string();
}

LogConfig read_log(const JsonCursor& log, const Config& config, const OutputConfig& output) {
  log.allow_keys({"file", "every", "add"});
  LogConfig result{log.at("file").path(config.folder), log.at("every").whole_number(1)};
  Names choices = {"pressure_tensor", "box", "energies", "rotational_energy"};
  const std::size_t groups = choices.size();
  for (const auto& entry : output.observables) choices.push_back(entry.first);
  std::set<std::string> added;
  Names observables;
  const std::optional<JsonCursor> add = log.find("add");
  for (std::size_t index = 0; add && index < add->size(); ++index) {
    const std::size_t choice = read_choice(add->at(index), "columns", choices);
    if (added.insert(choices[choice]).second && choice >= groups)
      observables.push_back(read_measurable(add->at(index), output, /*with_bins=*/false));
  }
  for (const auto& [name, observable] : output.observables) {
    if (std::holds_alternative<Counter>(observable.what) && !added.contains(name))
      observables.push_back(name);
  }
  for (const NamedTotal& total : named_totals) {
    if (total.group.empty() || added.contains(std::string(total.group)))
      result.columns.emplace_back(total.name);
  }
  if (added.contains("energies")) {
    refuse_shared_names(config);
    result.columns.insert(result.columns.end(), output.energy_columns.begin(), output.energy_columns.end());
  }
  result.columns.insert(result.columns.end(), observables.begin(), observables.end());
  return result;
}

Names read_frame_quantities(const JsonCursor& add) {
  Names names;
  for (std::size_t index = 0; index < add.size(); ++index) {
    const std::string name = add.at(index).name();
    if (!is_identifier(name)) add.at(index).fail(R"(expected a name; give a formula one in "quantities")");
    if (const char* const problem = problem_with_attribute_name(name))
      add.at(index).fail(fmt::format("it would be written as an attribute, and {}", problem));
    if (name == "force") {
      names.insert(names.end(), {"fx", "fy", "fz"});
    } else if (name == "virial") {
      for (const char* const axes : {"xx", "yy", "zz", "xy", "xz", "yz"}) names.push_back(name + '_' + axes);
    } else {
      names.push_back(name);
    }
  }
  return names;
}

std::size_t read_stage_name(const JsonCursor& stage, const Config& config) {
  Names names;
  for (const StageConfig& candidate : config.stages) {
    if (!candidate.name.empty()) names.push_back(candidate.name);
  }
  if (names.empty()) stage.fail(R"(no stage has a "name")");
  const std::string& name = names[read_choice(stage, "stage", names)];
  return std::ranges::find(config.stages, name, &StageConfig::name) - config.stages.begin();
}

std::size_t read_first_stage(const JsonCursor& analysis, const Config& config) {
  const std::optional<JsonCursor> stage = analysis.find("stage");
  return stage ? read_stage_name(*stage, config) : config.stages.size() - 1;
}

/// What averages and correlations have in common.
TableConfig read_table(const JsonCursor& entry, TableConfig::Kind kind, std::string key,
                       const Config& config) {
  TableConfig table{kind, std::move(key), entry.at("file").path(config.folder),
                    entry.at("every").whole_number(1), read_first_stage(entry, config)};
  table.title = entry.at("file").string();
  table.stage_is_named = entry.find("stage").has_value();
  if (const auto until = entry.find("until")) {
    table.last_stage = read_stage_name(*until, config);
    if (table.last_stage < table.stage)
      until->fail(R"(it comes before the "stage", which is the last one by default)");
  }
  return table;
}

JsonCursor read_curves(const JsonCursor& entry, const char* key) {
  JsonCursor list = entry.at(key);
  if (list.size() == 0) list.fail_expected("at least one name");
  limit_curves(list, max_curves);
  return list;
}

TableConfig read_average(const JsonCursor& entry, std::size_t index, const Config& config,
                         const OutputConfig& output) {
  entry.allow_keys({"file", "every", "stage", "until", "of", "derive"});
  TableConfig table =
      read_table(entry, TableConfig::Kind::average, fmt::format("averages[{}]", index), config);
  const auto axes_of = [&](const std::string& name) {
    const auto found = output.observables.find(name);
    return found != output.observables.end() && found->second.has_bins()
               ? std::get<Observable>(found->second.what).by
               : std::vector<Axis>();
  };
  const JsonCursor of = read_curves(entry, "of");
  for (std::size_t k = 0; k < of.size(); ++k) {
    table.names.push_back(read_measurable(of.at(k), output, /*with_bins=*/true));
    if (axes_of(table.names[k]) != axes_of(table.names[0]))
      of.at(k).fail(
          fmt::format("it has other bins than {}, so it needs a file of its own", quote(table.names[0])));
  }
  const std::optional<JsonCursor> derive = entry.find("derive");
  for (const std::string& name : derive ? derive->keys() : Names()) {
    if (!is_identifier(name) || std::ranges::count(table.names, name) > 0)
      derive->at(name).fail("expected a new name, of letters, digits and _");
    table.derived.emplace_back(name, read_formula(derive->at(name)));
  }
  return table;
}

TableConfig read_correlation(const JsonCursor& entry, std::size_t index, const Config& config,
                             const OutputConfig& output) {
  using enum TableConfig::Kind;
  entry.allow_keys({"file", "every", "stage", "until", "of", "factor", "displacement"});
  const bool of_sets = entry.one_of_keys({"of", "displacement"}) == "displacement";
  TableConfig table =
      read_table(entry, of_sets ? displacement : correlation, fmt::format("correlations[{}]", index), config);
  const auto dt_of = [](const IntegratorConfig& integrator) {
    return std::visit([](const auto& method) { return method.dt; }, integrator.method);
  };
  const std::size_t last = std::min(table.last_stage, config.stages.size() - 1);
  for (std::size_t k = 0; k <= last; ++k) {
    const auto &final = config.stages[last].integrator, &each = config.stages[k].integrator;
    if (final && each && (config.stages[k].minimises() || dt_of(*each) != dt_of(*final)))
      table.earliest_stage = k + 1;
  }
  if (table.stage < table.earliest_stage)
    entry.fail(
        R"(its samples must be evenly spaced in time, so its stages need one "dt" and no "fire"; choose them with "stage" and "until")");
  if (of_sets) {
    refuse_keys(entry, {"factor"}, R"(goes with "of")");
    table.names = read_curves(entry, "displacement").map([](const JsonCursor& set) { return set.name(); });
    return table;
  }
  const JsonCursor of = read_curves(entry, "of");
  for (std::size_t k = 0; k < of.size(); ++k) {
    const JsonCursor curve = of.at(k);
    if (curve.is_array()) curve.expect_size(2);
    table.names.push_back(
        read_measurable(curve.is_array() ? curve.at(0) : curve, output, /*with_bins=*/false));
    table.earlier_names.push_back(
        read_measurable(curve.is_array() ? curve.at(1) : curve, output, /*with_bins=*/false));
  }
  if (const auto factor = entry.find("factor")) table.factor = read_formula(*factor);
  return table;
}

void read_observables(const JsonCursor& observables, const Config& config, OutputConfig& output) {
  refuse_shared_names(config);
  const Names interactions = name_interactions(config);
  Names taken = measurable(output, /*with_bins=*/true);
  taken.insert(taken.end(), {"pressure_tensor", "box", "energies", "count", "t", "dt", "N", "lx", "ly", "lz",
                             "dimensions", "boltzmann", "inertia_unit", "pressure_unit", "pi"});
  for (const std::string& name : observables.keys()) {
    const JsonCursor entry = observables.at(name);
    if (!is_identifier(name)) entry.fail("expected a name that a formula can use: letters, digits and _");
    if (std::ranges::count(taken, name) > 0)
      entry.fail("the name is built in, or is a variable's; choose another");
    output.observables.emplace(name, read_observable(entry, interactions));
  }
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

/// Names that the config gives are assigned first, so that a default name never takes one of them.
Names name_interactions(const Config& config) {
  const std::vector<const InteractionConfig*> entries = config.all_interactions();
  std::set<std::string> taken;
  for (const InteractionConfig* const entry : entries) taken.insert(entry->name);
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

OutputConfig read_output(const JsonCursor& top, const Config& config) {
  OutputConfig result;
  for (const std::string& name : name_interactions(config)) result.energy_columns.push_back("energy_" + name);
  for (const VariableConfig& entry : config.variables) {
    if (std::ranges::count(measurable(result, /*with_bins=*/true), entry.name) > 0)
      entry.place.fail("the log has a column of this name; choose another");
    result.observables.emplace(entry.name, ObservableConfig{Observable{.formula = entry.name}, entry.place});
  }
  if (!config.variables.empty())
    result.observables.emplace("bias_energy",
                               ObservableConfig{Observable{.formula = "bias_energy"}, top.place()});
  for (const StageConfig& stage : config.stages) {
    for (const std::string& name : stage.driving.counters()) {
      const auto& [place, is_new] =
          result.observables.emplace(name, ObservableConfig{Counter{name}, top.place()});
      if (!std::holds_alternative<Counter>(place->second.what))
        place->second.place.fail("the log has a column of this name; choose another");
    }
  }
  if (const auto observables = top.find("observables")) read_observables(*observables, config, result);
  if (!top.find("output")) return result;

  const JsonCursor output = top.at("output");
  output.allow_keys(
      {"log", "trajectory", "checkpoint", "final", "report", "rdf", "msd", "averages", "correlations"});
  const auto file_of = [&](const JsonCursor& entry, const Names& keys) {
    entry.allow_keys(keys);
    return entry.at("file").path(config.folder);
  };
  if (const auto log = output.find("log")) result.log = read_log(*log, config, result);
  if (const auto trajectory = output.find("trajectory")) {
    result.trajectory = {file_of(*trajectory, {"file", "every", "add"}),
                         trajectory->at("every").whole_number(1)};
    if (const auto add = trajectory->find("add")) result.frame_quantities = read_frame_quantities(*add);
  }
  if (const auto checkpoint = output.find("checkpoint")) {
    const std::optional<JsonCursor> every = checkpoint->find("every");
    result.checkpoint = {file_of(*checkpoint, {"file", "every"}),
                         every ? every->whole_number(1) : UINT64_MAX};
  }
  if (const auto final_state = output.find("final")) result.final_state = file_of(*final_state, {"file"});
  if (const auto report = output.find("report")) result.report = file_of(*report, {"file"});
  if (const auto rdf = output.find("rdf")) result.rdf = read_rdf(*rdf, config);
  if (const auto msd = output.find("msd")) result.msd = read_msd(*msd, config);
  for (const auto& [key, read] :
       {std::pair{"averages", &read_average}, {"correlations", &read_correlation}}) {
    const std::optional<JsonCursor> tables = output.find(key);
    for (std::size_t k = 0; tables && k < tables->size(); ++k)
      result.tables.push_back(read(tables->at(k), k, config, result));
  }
  if (!result.tables.empty()) refuse_shared_names(config);
  return result;
}

}  // namespace forcelink
