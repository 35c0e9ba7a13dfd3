#include <forcelink/job.hpp>

#include <algorithm>
#include <chrono>
#include <set>
#include <system_error>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "io/config.hpp"
#include "io/csv_log.hpp"
#include "io/json_file.hpp"
#include "io/place.hpp"
#include "io/set_up.hpp"

namespace forcelink {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double seconds_between_reports = 0.2;

/// What messages call an interaction that is given as text.
constexpr const char* entry_name = "entry";

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Cuts a run into calls of simulate() that each take about as long as the wait between two reports. Shorter
/// ones would make a GPU wait for the host more often.
class Pacer {
 public:
  /// Makes between 1 and `most` steps.
  void advance(Simulation& simulation, std::uint64_t most) {
    const std::uint64_t steps = std::min(chunk_, most);
    const Clock::time_point start = Clock::now();
    simulation.simulate(steps);
    const double seconds = seconds_since(start);
    if (seconds < seconds_between_reports / 2 && steps == chunk_) chunk_ *= 2;
    if (seconds > seconds_between_reports * 2) chunk_ = (steps + 1) / 2;
  }

 private:
  std::uint64_t chunk_ = 1;
};

bool same_file(const std::filesystem::path& a, const std::filesystem::path& b) {
  std::error_code one_is_missing;
  return std::filesystem::equivalent(a, b, one_is_missing);
}

}  // namespace

struct Job::Impl {
  Impl(Config read, Options options)
      : config(std::move(read)), simulation(set_up(config, std::move(options))) {
    for (const InteractionConfig& interaction : config.interactions) protect_inputs(interaction.law);
  }

  void protect_inputs(const LawConfig& law) {
    for (const std::filesystem::path& file : law.possible_inputs()) force_inputs.insert(file);
  }

  [[nodiscard]] std::uint64_t total_steps(std::optional<std::uint64_t> asked) const {
    const Place top = config.top();
    if (!config.integrator) top.fail(R"(a run needs an "integrator", such as {"kind": "nve", "dt": 0.005})");
    const std::optional<std::uint64_t> total = asked ? asked : config.steps;
    if (!total) top.fail(R"(a run needs "steps", the number of steps to make)");
    if (*total < simulation.step()) {
      throw ArgumentError("steps",
                          fmt::format("the total is {}, but {} have been made", *total, simulation.step()));
    }
    return *total;
  }

  void open_log() {
    if (!config.log || log) return;
    const Place place = config.top().member("output").member("log").member("file");
    const std::filesystem::path& file = config.log->file;
    if (same_file(file, config.file)) place.fail("the log would overwrite the config");
    if (const auto* const data = std::get_if<std::filesystem::path>(&config.system);
        data && same_file(file, *data)) {
      place.fail("the log would overwrite the system's file");
    }
    for (const std::filesystem::path& input : force_inputs) {
      if (same_file(file, input)) place.fail("the log would overwrite a force's file, " + input.string());
    }
    place.blame([&] { log.emplace(file); });
  }

  [[nodiscard]] bool log_is_due() const { return log && simulation.step() % config.log->every == 0; }

  /// The number of steps to the next row of the log or to `total`, whichever comes first.
  [[nodiscard]] std::uint64_t steps_to_next_stop(std::uint64_t total) const {
    const std::uint64_t step = simulation.step();
    return log ? std::min(total - step, config.log->every - step % config.log->every) : total - step;
  }

  Config config;
  Simulation simulation;
  std::set<std::filesystem::path> force_inputs;
  std::optional<CsvLog> log;
  double seconds = 0;  ///< in earlier calls of run()
};

Job::Job(const std::filesystem::path& config, Options options)
    : impl_(std::make_unique<Impl>(read_config(config), std::move(options))) {}
Job::Job(const ConfigText& config, Options options)
    : impl_(std::make_unique<Impl>(parse_config(config.json, config.folder), std::move(options))) {}
Job::Job(Job&& other) noexcept = default;
Job& Job::operator=(Job&& other) noexcept = default;
Job::~Job() = default;

Simulation& Job::simulation() { return impl_->simulation; }

void Job::add_interaction(std::string_view entry) {
  const nlohmann::json document = parse_json(entry, entry_name);
  const JsonCursor top(document, Place(entry_name));
  const InteractionConfig interaction = read_interaction(top, impl_->config.folder);
  top.place().blame([&] { add_to(impl_->simulation, interaction); });
  impl_->protect_inputs(interaction.law);
}

void Job::set_force(std::size_t interaction, std::string_view entry) {
  const nlohmann::json document = parse_json(entry, entry_name);
  const JsonCursor top(document, Place(entry_name));
  const LawConfig law = read_replacement(top, impl_->config.folder);
  top.place().blame([&] { impl_->simulation.set_force(interaction, law.force, law.params); });
  impl_->protect_inputs(law);
}

Observables Job::run(std::optional<std::uint64_t> steps,
                     const std::function<void(const Progress&)>& on_progress) {
  Impl& job = *impl_;
  const std::uint64_t total = job.total_steps(steps);

  // The first observation links the kernels. That is not timed, and if it fails an older log is still there.
  Observables latest = job.simulation.observe();
  job.open_log();
  if (job.log_is_due()) job.log->write(latest);

  Pacer pacer;
  const Clock::time_point start = Clock::now();
  Clock::time_point last_report = start;
  while (job.simulation.step() < total) {
    if (on_progress && seconds_since(last_report) >= seconds_between_reports) {
      on_progress({job.simulation.step(), total, job.seconds + seconds_since(start)});
      last_report = Clock::now();
    }
    pacer.advance(job.simulation, job.steps_to_next_stop(total));
    if (job.log_is_due() || job.simulation.step() == total) latest = job.simulation.observe();
    if (job.log_is_due()) job.log->write(latest);
  }
  job.seconds += seconds_since(start);
  if (on_progress) on_progress({total, total, job.seconds});
  return latest;
}

}  // namespace forcelink
