#include "output/rdf_series.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "output/csv_file.hpp"
#include "output/members.hpp"
#include "simulation/observer_of.hpp"
#include "system/box.hpp"
#include "text/packing.hpp"

namespace forcelink {

RdfSeries::RdfSeries(RdfConfig config, Simulation& simulation) : config_(std::move(config)) {
  for (const std::vector<std::string>& pair : config_.pairs) {
    for (const std::string& set : pair) members_.push_back(members_to_measure(simulation, set, "rdf.pairs"));
  }
  // What begin() would refuse is found before the first step.
  for (std::size_t k = 0; k < members_.size(); k += 2) {
    about("rdf", [&] {
      return RadialDistribution(members_[k], members_[k + 1], config_.range > 0 ? config_.range : 1, 1);
    });
  }
}

void RdfSeries::begin(const Simulation& simulation) {
  constexpr double default_spacings = 5;
  const Box box = simulation.box();
  const double spacing =
      std::pow(box.volume() / static_cast<double>(simulation.particle_count()), 1.0 / box.dimensions);
  range_ = config_.range > 0 ? config_.range : std::min(default_spacings * spacing, least_width(box) / 2);
  origin_ = simulation.step();
  make_distributions();
}

bool RdfSeries::has_pairs(std::size_t pair) const {
  const std::vector<bool>& first = members_[2 * pair];
  const std::vector<bool>& second = members_[2 * pair + 1];
  return std::ranges::count(first, true) * std::ranges::count(second, true) > (first == second ? 1 : 0);
}

/// Any that there are keep their sums.
void RdfSeries::make_distributions() {
  const std::vector<RadialDistribution> earlier = std::exchange(distributions_, {});
  sets_.assign(config_.pairs.size(), std::nullopt);
  const std::vector<bool> idle = {true, true};
  for (std::size_t pair = 0; pair < config_.pairs.size(); ++pair) {
    const bool is_idle = !has_pairs(pair);
    distributions_.emplace_back(is_idle ? idle : members_[2 * pair], is_idle ? idle : members_[2 * pair + 1],
                                range_, config_.bins);
    if (!is_idle) sets_[pair].emplace(members_[2 * pair], members_[2 * pair + 1]);
    if (!earlier.empty()) distributions_.back().restore(earlier[pair].state());
  }
}

void RdfSeries::follow_particles(Simulation& simulation) {
  for (std::size_t k = 0; k < members_.size(); ++k)
    members_[k] = simulation.members(config_.pairs[k / 2][k % 2]);
  if (origin_) make_distributions();
}

void RdfSeries::add(Simulation& simulation) {
  observing::ObservedFrame& frame = observer_of(simulation).frame();
  AnalysisDevice& device = frame.device();
  for (std::size_t pair = 0; pair < distributions_.size(); ++pair) {
    const auto count_pairs = [&](const std::vector<std::uint32_t>& centers, double reach, double bin_width,
                                 std::span<std::uint64_t> pairs) {
      const auto bins = static_cast<std::uint32_t>(pairs.size());
      const std::size_t copies = std::clamp(16384 / bins, 1U, 64U);
      const auto on_device = device.upload(centers);
      const auto counts = device.take<std::uint64_t>(copies * bins);
      const observing::SortedCells sorted = frame.cells(frame.mask(config_.pairs[pair][1]), reach);
      device.zero(counts.get(), copies * bins * sizeof(std::uint64_t));
      device.run(std::uint32_t(centers.size() * observing::Cells::around),
                 observing::CountPairs{sorted.cells, on_device.get(), bin_width, bins, std::uint32_t(copies),
                                       counts.get()});
      for (std::size_t k = 0; const std::uint64_t count : device.download(counts.get(), copies * bins))
        pairs[k++ % bins] += count;
    };
    const std::optional<RadialSets>& sets = sets_[pair];
    if (!sets) continue;
    RadialDistribution::State state = distributions_[pair].state();
    add_radial_frame(state, *sets, range_, frame.now().box, count_pairs);
    distributions_[pair].restore(std::move(state));
  }
}

std::vector<Report::Rdf> RdfSeries::curves() const {
  std::vector<Report::Rdf> result;
  for (std::size_t k = 0; k < distributions_.size(); ++k) {
    if (distributions_[k].state().frames > 0)
      result.push_back({config_.pairs[k][0], config_.pairs[k][1], distributions_[k].result()});
  }
  return result;
}

std::string RdfSeries::csv() const {
  std::vector<std::string> columns = {"r"};
  for (const std::vector<std::string>& pair : config_.pairs) {
    for (const char* const prefix : {"g_", "neighbors_"}) columns.push_back(prefix + pair[0] + '_' + pair[1]);
  }
  std::vector<std::vector<double>> rows;
  for (std::size_t k = 0; k < distributions_.size(); ++k) {
    const std::vector<RadialBin> bins = distributions_[k].result();
    for (std::size_t index = 0; index < bins.size(); ++index) {
      if (index == rows.size()) rows.emplace_back(columns.size())[0] = bins[index].r;
      rows[index][2 * k + 1] = bins[index].g;
      rows[index][2 * k + 2] = bins[index].neighbors;
    }
  }

  std::string text = csv_line(columns);
  for (const std::vector<double>& row : rows) text += csv_line(row);
  return text;
}

std::string RdfSeries::settings() const {
  return pack(config_.stage, config_.range, config_.bins, config_.pairs);
}

std::string RdfSeries::saved() const {
  Packer packer;
  packer(settings(), origin_.value_or(0), range_);
  for (const RadialDistribution& distribution : distributions_) {
    const RadialDistribution::State& state = distribution.state();
    packer(state.frames, state.pairs, state.centers, state.ideal);
  }
  return std::move(packer.bytes);
}

void RdfSeries::restore(const std::string& bytes) {
  Unpacker unpack(bytes);
  std::string old_settings;
  unpack(old_settings, origin_.emplace(), range_);
  if (!config_.stage_is_named) Unpacker{old_settings}(config_.stage);
  if (old_settings != settings())
    throw InputError(R"(it has begun with another "stage", "range", "bins" or "pairs")");
  make_distributions();
  for (RadialDistribution& distribution : distributions_) {
    RadialDistribution::State state;
    unpack(state.frames, state.pairs, state.centers, state.ideal);
    distribution.restore(std::move(state));
  }
}

}  // namespace forcelink
