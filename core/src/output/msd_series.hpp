#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <forcelink/simulation.hpp>

#include "observe/observer.hpp"
#include "output/output_config.hpp"
#include "report/report.hpp"

namespace forcelink {

/// The mean squared displacement of a run, for each set. It is of the particles that were in the set when it
/// began, for as long as they are there. It borrows the simulation.
class MsdSeries {
 public:
  MsdSeries(MsdConfig config, Simulation& simulation);

  [[nodiscard]] const MsdConfig& config() const { return config_; }
  [[nodiscard]] std::vector<std::string> columns() const;

  /// The step at which it began, if it has.
  [[nodiscard]] std::optional<std::uint64_t> origin() const { return origin_; }

  /// It may begin again.
  void begin(Drift drift);

  [[nodiscard]] Drift drift() const { return drift_; }

  /// From now on, the motion of the centre of mass is taken out, or kept. What has been taken out stays
  /// so.
  void set_drift(Drift drift);

  /// Goes on with the particles of these ids. If the centre of mass has jumped, its motion since the last row
  /// is kept, until set_drift() says otherwise.
  void follow_particles(const std::vector<std::int64_t>& ids, bool keeps_center);

  /// Returns the present step's row. A set that has lost all its particles has NaN.
  std::vector<double> add();

  /// With later rows thinned out, as suits a logarithmic axis.
  [[nodiscard]] const std::vector<Report::Msd>& curves() const { return curves_; }

  /// Only once it has begun. restore() throws an InputError if the bytes are of another config. Unless the
  /// config names a stage, it keeps the one that it began in.
  [[nodiscard]] std::string saved() const;
  void restore(const std::string& bytes);

 private:
  struct Cohort {
    std::vector<std::int64_t> ids;
    std::vector<bool> members;
    MeanSquaredDisplacement::State origin;
    /// The same, for all particles, once it is on the device.
    std::optional<std::pair<observing::Values, observing::VectorValues>> on_device{};
  };

  [[nodiscard]] std::string settings() const;
  void take_members(const std::vector<std::int64_t>& ids);
  void rebase(Drift drift, const Vector& center);

  MsdConfig config_;
  Simulation* simulation_;
  std::vector<Cohort> cohorts_;  ///< by set
  Vector last_center_{};         ///< of mass, at the last row
  std::optional<std::uint64_t> origin_;
  double origin_time_ = 0;
  Drift drift_ = Drift::kept;
  std::vector<Report::Msd> curves_;
};

}  // namespace forcelink
