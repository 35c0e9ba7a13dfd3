#include <algorithm>
#include <cmath>
#include <iostream>
#include <span>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <forcelink/job.hpp>

#include "commands.hpp"

namespace forcelink::cli {
namespace {

using Tensor = std::array<double, 6>;

/// Row by row: as a JSON document, millions of vectors would take several times their own memory.
template <class Row> void print_rows(std::string_view key, const std::vector<Row>& rows) {
  std::cout << fmt::format(R"(, "{}": [)", key);
  const char* separator = "\n";
  for (const Row& row : rows) std::cout << fmt::format("{}{}", std::exchange(separator, ",\n"), row);
  std::cout << "\n]";
}

std::vector<Tensor> virials_of(Simulation& simulation) {
  std::vector<Tensor> virials(simulation.particle_count());
  for (std::size_t k = 0; const char* const axes : {"xx", "yy", "zz", "xy", "xz", "yz"}) {
    for (std::size_t i = 0; const double value : simulation.per_particle(std::string("virial_") + axes))
      virials[i++][k] = value;
    ++k;
  }
  return virials;
}

void print_pairs(const Pairs& pairs) {
  std::cout << fmt::format(R"(, "pairs": {{"first": {}, "second": {})", pairs.first, pairs.second);
  print_rows("separations", pairs.separations);
  print_rows("forces", pairs.forces);
  print_rows("torques", pairs.torques);
  print_rows("energies", pairs.energies);
  std::vector<std::span<const double>> histories;
  for (std::size_t k = 0; k < pairs.histories.size(); k += pairs.history_size)
    histories.emplace_back(&pairs.histories[k], pairs.history_size);
  if (pairs.history_size > 0) print_rows("histories", histories);
  std::cout << '}';
}

/// JSON has no NaN.
std::string number_or_null(double value) { return std::isfinite(value) ? fmt::to_string(value) : "null"; }

void print_observables(const std::map<std::string, Measured>& observables) {
  std::cout << R"(, "observables": {)";
  const char* separator = "\n";
  for (const auto& [name, found] : observables) {
    std::cout << fmt::format(R"({}"{}": )", std::exchange(separator, ",\n"), name);
    std::vector<std::string> values(found.values.size());
    std::ranges::transform(found.values, values.begin(), number_or_null);
    std::cout << (found.axes.empty() ? values[0]
                                     : fmt::format(R"({{"axes": {}, "values": [{}], "counts": {}}})",
                                                   found.axes, fmt::join(values, ", "), found.counts));
  }
  std::cout << "\n}";
}

void print_attributes(const Attributes& attributes) {
  std::cout << R"(, "attributes": {)";
  const char* separator = "\n";
  for (const auto& [name, values] : attributes)
    std::cout << fmt::format(R"({}"{}": [{}])", std::exchange(separator, ",\n"), name,
                             fmt::join(values, ", "));
  std::cout << "\n}";
}

}  // namespace

void eval(const std::filesystem::path& config, Options options, const Overrides& overrides,
          const EvalFlags& flags) {
  options.on_message = [](const std::string& message) { std::cerr << message << '\n'; };
  Job job(config, std::move(options), overrides);
  const Observables totals = job.simulation().observe();
  const std::vector<Vector> forces = job.simulation().forces();
  const std::vector<Vector> torques = job.simulation().torques();
  const Attributes attributes = job.simulation().state().attributes;
  const std::vector<double> energies =
      flags.per_particle ? job.simulation().per_particle("energy") : std::vector<double>();
  const std::vector<Tensor> virials =
      flags.per_particle ? virials_of(job.simulation()) : std::vector<Tensor>();
  const Pairs pairs = flags.pairs_of ? job.pairs(*flags.pairs_of) : Pairs();
  const std::map<std::string, Measured> observables = job.observables();

  std::cout << fmt::format(R"({{"particles": {}, "potential_energy": {}, "virial": [{}])", forces.size(),
                           totals.potential_energy, fmt::join(totals.virial, ", "));
  print_rows("forces", forces);
  if (!torques.empty()) print_rows("torques", torques);
  if (!attributes.empty()) print_attributes(attributes);
  if (flags.per_particle) {
    print_rows("energies", energies);
    print_rows("virials", virials);
  }
  if (flags.pairs_of) print_pairs(pairs);
  if (!observables.empty()) print_observables(observables);
  std::cout << "}\n";
}

}  // namespace forcelink::cli
