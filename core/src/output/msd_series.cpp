#include "output/msd_series.hpp"

#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "output/members.hpp"
#include "text/packing.hpp"

namespace forcelink {

namespace {

Vector center_of(const System& frame) {
  std::vector<bool> one(frame.ids.size());
  one[0] = true;
  return MeanSquaredDisplacement(std::move(one), frame).state().center;
}

}  // namespace

MsdSeries::MsdSeries(MsdConfig config, Simulation& simulation) : config_(std::move(config)) {
  for (const std::string& set : config_.sets) members_to_measure(simulation, set, "msd.sets");
}

std::vector<std::string> MsdSeries::columns() const {
  std::vector<std::string> names = {"step", "time"};
  for (const std::string& set : config_.sets) names.push_back("msd_" + set);
  return names;
}

void MsdSeries::take_members(Simulation& simulation, const std::vector<std::int64_t>& ids) {
  for (const std::string& set : config_.sets) {
    Cohort& cohort = cohorts_.emplace_back(Cohort{.members = simulation.members(set)});
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (cohort.members[i]) cohort.ids.push_back(ids[i]);
    }
    curves_.push_back({set});
  }
}

void MsdSeries::begin(Simulation& simulation, const System& frame, const Observables& now, Drift drift) {
  cohorts_.clear();
  curves_.clear();
  drift_ = drift;
  origin_ = now.step;
  origin_time_ = now.time;
  take_members(simulation, frame.ids);
  for (Cohort& cohort : cohorts_) {
    if (!cohort.ids.empty()) cohort.origin = MeanSquaredDisplacement(cohort.members, frame).state();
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
  }
  drift_ = drift;
  last_center_ = center;
}

void MsdSeries::set_drift(Drift drift, const System& frame) { rebase(drift, center_of(frame)); }

void MsdSeries::follow_particles(const std::vector<std::int64_t>& ids) {
  rebase(Drift::kept, last_center_);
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

std::vector<double> MsdSeries::add(const System& frame, const Observables& now) {
  constexpr double least_growth = 1.005;  // about 460 points to a decade
  const double time = now.time - origin_time_;
  std::vector<double> row = {static_cast<double>(now.step), time};
  last_center_ = center_of(frame);
  for (std::size_t k = 0; k < cohorts_.size(); ++k) {
    const Cohort& cohort = cohorts_[k];
    row.push_back(
        cohort.ids.empty() ? NAN : MeanSquaredDisplacement(cohort.members, cohort.origin, drift_).of(frame));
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

void MsdSeries::restore(const std::string& bytes, Simulation& simulation) {
  Unpacker unpack(bytes);
  std::string old_settings;
  unpack(old_settings, origin_.emplace(), origin_time_);
  if (!config_.stage_is_named) Unpacker{old_settings}(config_.stage);
  if (old_settings != settings()) throw InputError(R"(it has begun with another "stage" or other "sets")");
  const System frame = simulation.state();
  take_members(simulation, frame.ids);
  for (std::size_t k = 0; k < cohorts_.size(); ++k)
    unpack(cohorts_[k].origin.center, cohorts_[k].origin.positions, curves_[k].times, curves_[k].values);
  unpack(drift_);
  last_center_ = center_of(frame);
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
