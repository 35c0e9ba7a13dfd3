#include <iostream>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <forcelink/job.hpp>

#include "commands.hpp"

namespace forcelink::cli {
namespace {

/// Row by row: as a JSON document, millions of vectors would take several times their own memory.
void print_vectors(std::string_view key, const std::vector<Vector>& vectors) {
  std::cout << fmt::format(R"(, "{}": [)", key);
  const char* separator = "\n";
  for (const Vector& vector : vectors)
    std::cout << fmt::format("{}[{}]", std::exchange(separator, ",\n"), fmt::join(vector, ", "));
  std::cout << "\n]";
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

void eval(const std::filesystem::path& config, Options options, const Overrides& overrides) {
  options.on_message = [](const std::string& message) { std::cerr << message << '\n'; };
  Job job(config, std::move(options), overrides);
  const Observables totals = job.simulation().observe();
  const std::vector<Vector> forces = job.simulation().forces();
  const std::vector<Vector> torques = job.simulation().torques();
  const Attributes attributes = job.simulation().state().attributes;

  std::cout << fmt::format(R"({{"particles": {}, "potential_energy": {}, "virial": [{}])", forces.size(),
                           totals.potential_energy, fmt::join(totals.virial, ", "));
  print_vectors("forces", forces);
  if (!torques.empty()) print_vectors("torques", torques);
  if (!attributes.empty()) print_attributes(attributes);
  std::cout << "}\n";
}

}  // namespace forcelink::cli
