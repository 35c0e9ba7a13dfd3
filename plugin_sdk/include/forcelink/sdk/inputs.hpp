// What a law can read beside the distance or the position. A law asks for an input by taking an argument of
// its type, and pays only for those that it asks for.
#pragma once

#include <forcelink/sdk/math.hpp>

namespace forcelink {
inline namespace FORCELINK_SDK {

// The inputs of a pair are the same seen from either particle, so no law can break Newton's third law.

/// The two charges. Any symmetric function of them follows from these.
struct Charges {
  real product, sum;
};

struct RelativeVelocity {
  real radial;      ///< dr/dt
  real tangential;  ///< the speed across the line between the particles
};

/// Uniform, with mean 0 and variance 1; new for each pair, step and interaction. It is not scaled by dt.
struct Noise {
  real value;
};

// The inputs of a field.

struct Velocity {
  Vec3<real> value;
};
struct Mass {
  real value;
};
struct Charge {
  real value;
};
struct Time {
  real value;
};

/// What a law's `prepare(forcelink::Setup&)` is given. That runs on the host, once the parameters are set.
struct Setup {
  FORCELINK_FUNCTION Setup(double of_cutoff, double of_dt) : cutoff(of_cutoff), dt(of_dt) {}
  Setup(const Setup&) = delete;

  const double cutoff;  ///< 0 for a field
  const double dt;      ///< 0 if there is no integrator
  const char* problem = nullptr;

  /// Refuses the parameters unless `condition` holds. `otherwise` must be a string literal.
  FORCELINK_FUNCTION void require(bool condition, const char* otherwise) {
    if (!condition && problem == nullptr) problem = otherwise;
  }
};

namespace sdk {

/// How an input is made from the numbers of the ABI, which `in[slot]` gives.
template <class T> struct Input {
  static_assert(
      !same<T, T>,
      "after the distance, a pair law can take forcelink::Charges, RelativeVelocity and Noise; after the "
      "position, a field can take forcelink::Velocity, Mass, Charge and Time");
};
template <class T> struct Input<const T&> : Input<T> {};

template <forcelink_kind of_kind, bool in_energy = true> struct InputOf {
  static constexpr forcelink_kind kind = of_kind;
  static constexpr bool allowed_in_energy = in_energy;
};

FORCELINK_FUNCTION Vec3<real> vector_at(const auto& in, int slot) {
  return {in[slot], in[slot + 1], in[slot + 2]};
}

template <> struct Input<Charges> : InputOf<FORCELINK_KIND_PAIR> {
  static constexpr const char* need = "charge";
  static FORCELINK_FUNCTION Charges read(const auto& in) {
    const real i = in[FORCELINK_PAIR_CHARGE_I];
    const real j = in[FORCELINK_PAIR_CHARGE_J];
    return {i * j, i + j};
  }
};

template <> struct Input<RelativeVelocity> : InputOf<FORCELINK_KIND_PAIR, false> {
  static constexpr const char* need = "relative_velocity";
  static FORCELINK_FUNCTION RelativeVelocity read(const auto& in) {
    const Vec3<real> along =
        vector_at(in, FORCELINK_PAIR_SEPARATION) * forcelink_scope::rsqrt(in[FORCELINK_PAIR_R_SQUARED]);
    const Vec3<real> velocity = vector_at(in, FORCELINK_PAIR_VELOCITY);
    const real radial = forcelink_scope::dot(velocity, along);
    return {radial, forcelink_scope::norm(velocity - along * radial)};
  }
};

template <> struct Input<Noise> : InputOf<FORCELINK_KIND_PAIR, false> {
  static constexpr const char* need = "noise";
  static FORCELINK_FUNCTION Noise read(const auto& in) { return {in[FORCELINK_PAIR_NOISE]}; }
};

template <> struct Input<Velocity> : InputOf<FORCELINK_KIND_FIELD, false> {
  static constexpr const char* need = "velocity";
  static FORCELINK_FUNCTION Velocity read(const auto& in) {
    return {vector_at(in, FORCELINK_FIELD_VELOCITY)};
  }
};

template <> struct Input<Mass> : InputOf<FORCELINK_KIND_FIELD> {
  static constexpr const char* need = "mass";
  static FORCELINK_FUNCTION Mass read(const auto& in) { return {in[FORCELINK_FIELD_MASS]}; }
};

template <> struct Input<Charge> : InputOf<FORCELINK_KIND_FIELD> {
  static constexpr const char* need = "charge";
  static FORCELINK_FUNCTION Charge read(const auto& in) { return {in[FORCELINK_FIELD_CHARGE]}; }
};

template <> struct Input<Time> : InputOf<FORCELINK_KIND_FIELD> {
  static constexpr const char* need = "time";
  static FORCELINK_FUNCTION Time read(const auto& in) { return {in[FORCELINK_FIELD_TIME]}; }
};

}  // namespace sdk
}  // namespace FORCELINK_SDK
}  // namespace forcelink
