#include <iostream>
#include <utility>

#include <fmt/format.h>

#include <forcelink/job.hpp>

#include "commands.hpp"
#include "progress_line.hpp"

namespace forcelink::cli {
namespace {

std::string summary(const Progress& end, std::size_t particles) {
  std::string text = fmt::format("{} steps of {} particles", end.step, particles);
  if (end.step == 0) return text;
  const double rate = static_cast<double>(end.step) / end.seconds;
  return fmt::format("{} in {:.2f} s: {:.1f} steps/s, {:.2f} million particle-steps/s", text, end.seconds,
                     rate, rate * static_cast<double>(particles) / 1e6);
}

}  // namespace

void run(const std::filesystem::path& config, Options options, std::optional<std::uint64_t> steps) {
  ProgressLine line;
  options.on_message = [&](const std::string& message) {
    line.erase();
    std::cerr << message << '\n';
  };
  Job job(config, std::move(options));
  Progress latest;
  job.run(steps, [&](const Progress& progress) {
    latest = progress;
    if (progress.step < progress.total_steps) line.show(progress);
  });
  line.erase();
  std::cerr << summary(latest, job.simulation().particle_count()) << '\n';
}

}  // namespace forcelink::cli
