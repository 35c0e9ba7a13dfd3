// The thermostats that act beside an integrator. Each is a force in the force buffer, so any step serves, and
// the heat that it adds is that force's work.
//
// Their sums repeat bit for bit: each worker adds up its own particles in a row of its own.
#pragma once

#include "physics/coordinates.hpp"
#include "physics/philox.hpp"
#include "physics/sums.hpp"

namespace forcelink {

/// Over the members in one bin of a profile, along the axes that are thermostatted.
struct ThermalSums {
  Triple<double> mass, momentum, noise;
  double twice_kinetic, freedoms;
};

/// Those of a bin, per mass.
struct ThermalMeans {
  Triple<double> velocity, noise;
};

/// One thermostat at one step.
struct ThermostatStep {
  const Triple<float>* axes;  ///< by class: 1 along each that it acts on
  const double* free_shares;  ///< by ordinal: what constraints leave of a particle's freedoms; or null
  const ThermalMeans* means;  ///< by bin; null if it acts about rest
  Placement place;
  Triple<double> low, high;  ///< the corners of its region
  Triple<double> box_origin;
  Matrix<double> to_bins;
  Triple<uint32_t> bins;
  uint64_t noise_key, step;
  double friction, noise;  ///< the force is -friction m v + noise sqrt(m) N(0, 1), about the means

  struct Member {
    Triple<double> axes, velocity, noise;
    double mass;
    uint32_t bin;
  };

  [[nodiscard]] FORCELINK_SHARED uint32_t bin_count() const { return bins.x * bins.y * bins.z; }

  /// Returns whether particle i is one.
  template <class Real>
  FORCELINK_SHARED bool find(const Particles<Real>& particles, uint32_t i, Member& member) const {
    member.axes = axes[particles.frame.packed_positions[i].particle_class].template as<double>();
    if (dot(member.axes, member.axes) == 0) return false;
    const Triple<double> at = place(particles.frame.position(i));
    if (at.x < low.x || at.y < low.y || at.z < low.z || at.x >= high.x || at.y >= high.y || at.z >= high.z)
      return false;
    const Triple<double> in_bins = to_bins.times(at - box_origin);
    const auto bin = [](double along, uint32_t count) {
      return uint32_t(fmin(fmax(along, 0.0), count - 1.0));
    };
    member.bin = (bin(in_bins.z, bins.z) * bins.y + bin(in_bins.y, bins.y)) * bins.x + bin(in_bins.x, bins.x);
    member.mass = particles.frame.motions[i].mass;
    member.velocity = particles.frame.motions[i].velocity.template as<double>() * member.axes;
    member.noise = {};
    if (noise != 0)
      member.noise = normal_noise<Real>(noise_key, step, particles.labels.tags[i]).template as<double>() *
                     member.axes * sqrt(member.mass);
    return true;
  }

  [[nodiscard]] FORCELINK_SHARED Triple<double> force_on(const Member& member) const {
    const ThermalMeans mean = means != nullptr ? means[member.bin] : ThermalMeans{};
    return ((member.noise - mean.noise * member.mass) * noise -
            (member.velocity - mean.velocity) * (friction * member.mass)) *
           member.axes;
  }
};

/// Rows of sums, one for each worker.
struct WorkerRows {
  double* numbers;
  uint32_t workers, width;
  uint32_t particle_count;
};

template <class Real> struct AddUpThermostat {
  Particles<Real> particles;
  ThermostatStep thermostat;
  WorkerRows rows;

  FORCELINK_SHARED void operator()(uint32_t worker) const {
    ThermostatStep::Member member{};
    for (uint32_t i = worker; i < rows.particle_count; i += rows.workers) {
      if (!thermostat.find(particles, i, member)) continue;
      const double share =
          thermostat.free_shares != nullptr ? thermostat.free_shares[particles.labels.ordinals[i]] : 1;
      add_sums(
          rows.numbers + uint64_t{worker} * rows.width + uint64_t{member.bin} * count_of_sums<ThermalSums>,
          ThermalSums{member.axes * member.mass, member.velocity * member.mass, member.noise,
                      dot(member.velocity, member.velocity) * member.mass,
                      dot(member.axes, member.axes) * share});
    }
  }
};

template <class Real> struct ApplyThermostat {
  Particles<Real> particles;
  ThermostatStep thermostat;
  Triple<Real>* buffer;

  FORCELINK_SHARED void operator()(uint32_t i) const {
    if (ThermostatStep::Member member{}; thermostat.find(particles, i, member))
      buffer[particles.slot(i)] += thermostat.force_on(member).template as<Real>();
  }
};

/// The force times the mean of the velocities before and after a kick.
template <class Real> struct AddUpPower {
  Particles<Real> particles;
  const Motion<Real>* kicked;
  ThermostatStep thermostat;
  WorkerRows rows;

  FORCELINK_SHARED void operator()(uint32_t worker) const {
    ThermostatStep::Member member{};
    double power = 0;
    for (uint32_t i = worker; i < rows.particle_count; i += rows.workers) {
      if (thermostat.find(particles, i, member))
        power +=
            dot(thermostat.force_on(member), member.velocity + kicked[i].velocity.template as<double>()) / 2;
    }
    rows.numbers[worker] = power;
  }
};

/// Adds all rows onto the first `kept`. It is called for each number of those.
struct FoldRows {
  WorkerRows rows;
  uint32_t kept;

  FORCELINK_SHARED void operator()(uint32_t k) const {
    const uint64_t stride = uint64_t{kept} * rows.width, end = uint64_t{rows.workers} * rows.width;
    double sum = 0;
    for (uint64_t at = k; at < end; at += stride) sum += rows.numbers[at];
    rows.numbers[k] = sum;
  }
};

}  // namespace forcelink
