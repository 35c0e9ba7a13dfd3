#include "output/msd_series.hpp"

#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "observe/displacement.hpp"
#include "output/members.hpp"
#include "system/box.hpp"
#include "text/packing.hpp"

namespace forcelink {

MsdSeries::MsdSeries(MsdConfig config, Simulation& simulation)
    : config_(std::move(config)), simulation_(&simulation) {
  for (const std::string& set : config_.sets) members_to_measure(simulation, set, "msd.sets");
}

std::vector<std::string> MsdSeries::columns() const {
  std::vector<std::string> names = {"step", "time"};
  for (const std::string& set : config_.sets) names.push_back("msd_" + set);
  return names;
}

void MsdSeries::take_members(const std::vector<std::int64_t>& ids) {
  for (const std::string& set : config_.sets) {
    Cohort& cohort = cohorts_.emplace_back(Cohort{.members = simulation_->members(set)});
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (cohort.members[i]) cohort.ids.push_back(ids[i]);
    }
    curves_.push_back({set});
  }
}

void MsdSeries::begin(Drift drift) {
  cohorts_.clear();
  curves_.clear();
  take_members(simulation_->state().ids);
  observing::Observer& observer = observer_of(*simulation_);
  observing::ObservedFrame& frame = observer.frame();
  drift_ = drift;
  origin_ = frame.now().step;
  origin_time_ = frame.now().time;
  const auto positions =
      frame.device().download(frame.fractions(/*unwrapped=*/true).vectors.get(), frame.count());
  const Vector center = observing::center_of_mass(observer);
  for (Cohort& cohort : cohorts_) {
    cohort.origin.center = center;
    for (std::size_t i = 0; i < positions.size(); ++i) {
      if (cohort.members[i]) cohort.origin.positions.push_back(as_vector(positions[i]));
    }
  }
}

/// `center` is where the centre of mass is when `drift` takes over.
void MsdSeries::rebase(Drift drift, const Vector& center) {
  for (Cohort& cohort : cohorts_) {
    for (Vector& position : cohort.origin.positions) {
      for (std::size_t axis = 0; drift_ == Drift::removed && axis < 3; ++axis)
        position[axis] += center[axis] - cohort.origin.center[axis];
    }
    cohort.origin.center = center;
    cohort.on_device.reset();
  }
  drift_ = drift;
  last_center_ = center;
}

void MsdSeries::set_drift(Drift drift) {
  rebase(drift, observing::center_of_mass(observer_of(*simulation_)));
}

void MsdSeries::follow_particles(const std::vector<std::int64_t>& ids, bool keeps_center) {
  if (!keeps_center) rebase(Drift::kept, last_center_);
  for (Cohort& cohort : cohorts_) {
    Cohort left{.members = std::vector<bool>(ids.size()), .origin = {cohort.origin.center}};
    for (std::size_t k = 0; k < cohort.ids.size(); ++k) {
      const auto found = std::ranges::lower_bound(ids, cohort.ids[k]);
      if (found == ids.end() || *found != cohort.ids[k]) continue;
      left.ids.push_back(cohort.ids[k]);
      left.members[found - ids.begin()] = true;
      left.origin.positions.push_back(cohort.origin.positions[k]);
    }
    cohort = std::move(left);
  }
}

std::vector<double> MsdSeries::add() {
  constexpr double least_growth = 1.005;  // about 460 points to a decade
  observing::Observer& observer = observer_of(*simulation_);
  observing::ObservedFrame& frame = observer.frame();
  const double time = frame.now().time - origin_time_;
  std::vector<double> row = {static_cast<double>(frame.now().step), time};
  last_center_ = observing::center_of_mass(observer);
  for (std::size_t k = 0; k < cohorts_.size(); ++k) {
    Cohort& cohort = cohorts_[k];
    if (!cohort.on_device) {
      std::vector<Triple<double>> origins(cohort.members.size());
      for (std::size_t i = 0, member = 0; i < origins.size(); ++i) {
        if (cohort.members[i]) origins[i] = as_triple(cohort.origin.positions[member++]);
      }
      cohort.on_device.emplace(frame.upload({cohort.members.begin(), cohort.members.end()}),
                               observing::VectorValues{frame.device().upload(origins)});
    }
    const auto& [is_member, origins] = *cohort.on_device;
    const Vector drift = drift_ == Drift::removed
                             ? as_vector(as_triple(last_center_) - as_triple(cohort.origin.center))
                             : Vector{};
    row.push_back(observing::mean_over(observer, observing::squared_displacements(observer, origins, drift),
                                       is_member));
    Report::Msd& curve = curves_[k];
    if (!cohort.ids.empty() && (curve.times.empty() || time > least_growth * curve.times.back())) {
      curve.times.push_back(time);
      curve.values.push_back(row.back());
    }
  }
  return row;
}

std::string MsdSeries::settings() const { return pack(config_.stage, config_.sets); }

std::string MsdSeries::saved() const {
  Packer packer;
  packer(settings(), origin_.value_or(0), origin_time_);
  for (std::size_t k = 0; k < cohorts_.size(); ++k)
    packer(cohorts_[k].origin.center, cohorts_[k].origin.positions, curves_[k].times, curves_[k].values);
  packer(drift_, last_center_);
  for (const Cohort& cohort : cohorts_) packer(cohort.ids);
  return std::move(packer.bytes);
}

void MsdSeries::restore(const std::string& bytes) {
  Unpacker unpack(bytes);
  std::string old_settings;
  unpack(old_settings, origin_.emplace(), origin_time_);
  if (!config_.stage_is_named) Unpacker{old_settings}(config_.stage);
  if (old_settings != settings()) throw InputError(R"(it has begun with another "stage" or other "sets")");
  const System frame = simulation_->state();
  take_members(frame.ids);
  for (std::size_t k = 0; k < cohorts_.size(); ++k)
    unpack(cohorts_[k].origin.center, cohorts_[k].origin.positions, curves_[k].times, curves_[k].values);
  unpack(drift_);
  last_center_ = observing::center_of_mass(observer_of(*simulation_));
  if (!unpack.at_end()) {  // 0.1.0 had no edits, and so stored no ids
    unpack(last_center_);
    for (Cohort& cohort : cohorts_) unpack(cohort.ids);
  }
  for (Cohort& cohort : cohorts_) {
    if (cohort.origin.positions.size() != cohort.ids.size())
      throw InputError(fmt::format("the saved mean squared displacement is of {} particles, not {}",
                                   cohort.origin.positions.size(), cohort.ids.size()));
    for (std::size_t i = 0; i < frame.ids.size(); ++i)
      cohort.members[i] = std::ranges::binary_search(cohort.ids, frame.ids[i]);
  }
}

}  // namespace forcelink
