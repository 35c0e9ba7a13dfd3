// What a law can read beside the distance, angle or position. A law asks for an input by taking an argument
// of its type, and pays only for those that it asks for.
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

/// Any kind of force can read the time.
struct Time {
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

namespace sdk {

/// How an input is made from the numbers of the ABI, which `in[slot]` gives.
template <class T, forcelink_kind> struct Input {
  static_assert(!same<T, T>,
                "after the distance, a pair or bond law can take forcelink::Charges, RelativeVelocity, Noise "
                "and Time; after the angle, only Time; after the position, a field can take "
                "forcelink::Velocity, Mass, Charge and Time");
};
template <class T, forcelink_kind kind> struct Input<const T&, kind> : Input<T, kind> {};

FORCELINK_FUNCTION Vec3<real> vector_at(const auto& in, int slot) {
  return {in[slot], in[slot + 1], in[slot + 2]};
}

template <> struct Input<Charges, FORCELINK_KIND_PAIR> {
  static constexpr bool allowed_in_energy = true;
  static constexpr const char* need = "charge";
  static FORCELINK_FUNCTION Charges read(const auto& in) {
    const real i = in[FORCELINK_PAIR_CHARGE_I];
    const real j = in[FORCELINK_PAIR_CHARGE_J];
    return {i * j, i + j};
  }
};

template <> struct Input<RelativeVelocity, FORCELINK_KIND_PAIR> {
  static constexpr bool allowed_in_energy = false;
  static constexpr const char* need = "relative_velocity";
  static FORCELINK_FUNCTION RelativeVelocity read(const auto& in) {
    const Vec3<real> along =
        vector_at(in, FORCELINK_PAIR_SEPARATION) * forcelink_scope::rsqrt(in[FORCELINK_PAIR_R_SQUARED]);
    const Vec3<real> velocity = vector_at(in, FORCELINK_PAIR_VELOCITY);
    const real radial = forcelink_scope::dot(velocity, along);
    return {radial, forcelink_scope::norm(velocity - along * radial)};
  }
};

template <> struct Input<Noise, FORCELINK_KIND_PAIR> {
  static constexpr bool allowed_in_energy = false;
  static constexpr const char* need = "noise";
  static FORCELINK_FUNCTION Noise read(const auto& in) { return {in[FORCELINK_PAIR_NOISE]}; }
};

template <> struct Input<Velocity, FORCELINK_KIND_FIELD> {
  static constexpr bool allowed_in_energy = false;
  static constexpr const char* need = "velocity";
  static FORCELINK_FUNCTION Velocity read(const auto& in) {
    return {vector_at(in, FORCELINK_FIELD_VELOCITY)};
  }
};

template <> struct Input<Mass, FORCELINK_KIND_FIELD> {
  static constexpr bool allowed_in_energy = true;
  static constexpr const char* need = "mass";
  static FORCELINK_FUNCTION Mass read(const auto& in) { return {in[FORCELINK_FIELD_MASS]}; }
};

template <> struct Input<Charge, FORCELINK_KIND_FIELD> {
  static constexpr bool allowed_in_energy = true;
  static constexpr const char* need = "charge";
  static FORCELINK_FUNCTION Charge read(const auto& in) { return {in[FORCELINK_FIELD_CHARGE]}; }
};

template <forcelink_kind kind> struct Input<Time, kind> {
  static constexpr bool allowed_in_energy = true;
  static constexpr const char* need = "time";
  static FORCELINK_FUNCTION Time read(const auto& in) {
    return {in[kind == FORCELINK_KIND_FIELD ? int{FORCELINK_FIELD_TIME} : int{FORCELINK_PAIR_TIME}]};
  }
};

}  // namespace sdk
}  // namespace FORCELINK_SDK
}  // namespace forcelink
