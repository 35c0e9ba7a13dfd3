// The mean squared displacement, averaged over origins.
//
// Level k keeps one origin, measures from it after 1 to 4 times 4^k samples, and then takes a new one. So
// each doubling of a run's length costs half a copy of the positions.

#include "observe/displacement.hpp"
#include "output/accumulator.hpp"
#include "output/members.hpp"
#include "output/sample_clock.hpp"
#include "simulation/observer_of.hpp"
#include "system/box.hpp"

namespace forcelink {
namespace {

constexpr std::uint64_t lags_per_level = 4;

class DisplacementAverage final : public Accumulator {
 public:
  DisplacementAverage(const TableConfig& config, Simulation& simulation)
      : config_(config), simulation_(simulation), observer_(observer_of(simulation)) {}

  [[nodiscard]] bool needs_only_totals() const override { return false; }

  void try_out(Instruments& /*now*/) const override {
    for (const std::string& set : config_.names) members_to_measure(simulation_, set, "displacement");
  }

  void add(Instruments& /*now*/) override {
    const bool follows =
        clock_.add(observer_.frame().now().step, observer_.frame().now().time, config_.every);
    if (!follows || removes_drift_ != simulation_.conserves_momentum()) follow_edit();
    removes_drift_ = simulation_.conserves_momentum();
    const Origin here{observer_.frame().fractions(/*unwrapped=*/true),
                      removes_drift_ ? observing::center_of_mass(observer_) : Vector{}};
    if (origins_.empty()) {
      origins_ = {here};
      age_ = 0;
      return;
    }
    ++age_;
    for (std::uint64_t level = 0, spacing = 1; age_ % spacing == 0; ++level, spacing *= lags_per_level) {
      const std::uint64_t lag = (age_ / spacing - 1) % lags_per_level + 1;
      if (level == 0 || lag > 1)
        measure(origins_[level], here, lag * spacing);  // the level below has had the first
      if (lag < lags_per_level) break;
      if (level + 1 == origins_.size()) origins_.push_back(Origin(origins_[level]));
      origins_[level] = here;
    }
  }

  /// What has been summed stays.
  void follow_edit() override { origins_.clear(); }

  [[nodiscard]] Report::Table table() const override {
    Report::Table table{.columns = {"time"}, .axes = 1, .is_over_lags = true};
    for (const std::string& set : config_.names) table.columns.push_back("msd_" + set);
    for (const auto& [lag, by_set] : sums_) {
      std::vector<double>& row = table.rows.emplace_back(1, double(lag) * clock_.interval());
      for (const auto& [sum, origins] : by_set) row.push_back(origins > 0 ? sum / origins : NAN);
    }
    return table;
  }

  void save(Packer& packer) const override {
    packer(clock_, age_, removes_drift_, sums_, std::uint64_t{origins_.size()});
    observing::ObservedFrame& frame = observer_.frame();
    for (const Origin& origin : origins_)
      packer(origin.center, frame.device().download(origin.positions.vectors.get(), frame.count()));
  }

  void restore(Unpacker& unpack) override {
    std::uint64_t levels = 0;
    unpack(clock_, age_, removes_drift_, sums_, levels);
    for (std::vector<Triple<double>> positions; origins_.size() < levels;) {
      Origin& origin = origins_.emplace_back();
      unpack(origin.center, positions);
      if (positions.size() != observer_.frame().count())
        throw InputError("the saved displacements are of other particles");
      origin.positions = {observer_.frame().device().upload(positions)};
    }
  }

 private:
  struct Origin {
    observing::VectorValues positions;
    Vector center{};
  };
  struct Sum {
    double sum = 0, origins = 0;
  };

  void measure(const Origin& origin, const Origin& here, std::uint64_t lag) {
    const observing::Values squares = observing::squared_displacements(
        observer_, origin.positions, as_vector(as_triple(here.center) - as_triple(origin.center)));
    std::vector<Sum>& by_set = sums_.try_emplace(lag, config_.names.size()).first->second;
    for (std::size_t k = 0; k < by_set.size(); ++k) {
      const double mean = observing::mean_over(observer_, squares, observer_.mask(config_.names[k]));
      if (!std::isnan(mean)) by_set[k] = {by_set[k].sum + mean, by_set[k].origins + 1};
    }
  }

  const TableConfig& config_;
  Simulation& simulation_;
  observing::Observer& observer_;
  std::vector<Origin> origins_;  ///< by level
  std::uint64_t age_ = 0;        ///< in samples, since the first of those was taken
  bool removes_drift_ = false;
  std::map<std::uint64_t, std::vector<Sum>> sums_;  ///< by lag, and then by set
  SampleClock clock_;
};

}  // namespace

std::unique_ptr<Accumulator> make_displacement_average(const TableConfig& config, Simulation& simulation) {
  return std::make_unique<DisplacementAverage>(config, simulation);
}

}  // namespace forcelink
