#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <forcelink/simulation.hpp>

#include "analysis/radial_frame.hpp"
#include "output/output_config.hpp"
#include "report/report.hpp"

namespace forcelink {

/// The g(r) of a run, for each pair of sets.
class RdfSeries {
 public:
  RdfSeries(RdfConfig config, Simulation& simulation);

  [[nodiscard]] const RdfConfig& config() const { return config_; }

  /// The step at which it began, if it has.
  [[nodiscard]] std::optional<std::uint64_t> origin() const { return origin_; }

  /// The default range comes from the simulation's present box.
  void begin(const Simulation& simulation);
  /// Takes the members that the sets have now. A pair of sets with no pair of particles takes no frames.
  void follow_particles(Simulation& simulation);

  /// Takes the present step as a frame, on the device.
  void add(Simulation& simulation);

  /// Empty before the first frame.
  [[nodiscard]] std::vector<Report::Rdf> curves() const;
  [[nodiscard]] std::string csv() const;

  /// Only once it has begun. restore() throws an InputError if the bytes are of another config. Unless the
  /// config names a stage, it keeps the one that it began in.
  [[nodiscard]] std::string saved() const;
  void restore(const std::string& bytes);

 private:
  void make_distributions();
  [[nodiscard]] bool has_pairs(std::size_t pair) const;
  [[nodiscard]] std::string settings() const;

  RdfConfig config_;
  std::vector<std::vector<bool>> members_;  ///< two for each pair
  std::optional<std::uint64_t> origin_;
  double range_ = 0;
  std::vector<RadialDistribution> distributions_;
  std::vector<std::optional<RadialSets>> sets_;  ///< of each pair that has a pair of particles
};

}  // namespace forcelink
