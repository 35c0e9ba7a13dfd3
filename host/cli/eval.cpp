#include <iostream>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <forcelink/job.hpp>

#include "commands.hpp"

namespace forcelink::cli {

void eval(const std::filesystem::path& config, Options options, const Overrides& overrides) {
  options.on_message = [](const std::string& message) { std::cerr << message << '\n'; };
  Job job(config, std::move(options), overrides);
  const Observables totals = job.simulation().observe();
  const std::vector<Vector> forces = job.simulation().forces();

  // Written row by row: as a JSON document, millions of forces would take several times their own memory.
  std::cout << fmt::format(R"({{"particles": {}, "potential_energy": {}, "virial": [{}], "forces": [)",
                           forces.size(), totals.potential_energy, fmt::join(totals.virial, ", "));
  const char* separator = "\n";
  for (const Vector& force : forces) {
    std::cout << fmt::format("{}[{}]", std::exchange(separator, ",\n"), fmt::join(force, ", "));
  }
  std::cout << "\n]}\n";
}

}  // namespace forcelink::cli
