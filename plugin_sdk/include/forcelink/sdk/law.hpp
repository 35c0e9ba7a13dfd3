// Finds the `energy` and `force` that an author wrote, and evaluates them the way the ABI asks.
#pragma once

#include <forcelink/sdk/inputs.hpp>

namespace forcelink {
inline namespace FORCELINK_SDK {
namespace sdk {

template <class T> inline constexpr bool is_float = same<T, float> || same<T, Vec3<float>>;

/// Stands for a function that the law does not have.
template <forcelink_kind> struct Absent {
  static constexpr bool exists = false, uses_float = false, allowed_in_energy = true;
  static void for_each_need(auto&& /*visit*/) {}
};

template <forcelink_kind kind, class Result, class First, class... Inputs> struct Signature {
  static constexpr bool exists = true;
  static constexpr bool uses_float = is_float<Result> || is_float<First>;
  static constexpr bool allowed_in_energy = (Input<Inputs, kind>::allowed_in_energy && ...);

#ifndef __CUDACC__
  static void for_each_need([[maybe_unused]] auto&& visit) { (visit(Input<Inputs, kind>::need), ...); }
#endif

  static __device__ __forceinline__ auto energy(const auto& law, auto first,
                                                [[maybe_unused]] const auto& in) {
    return law.energy(static_cast<First>(first), Input<Inputs, kind>::read(in)...);
  }
  static __device__ __forceinline__ auto force(const auto& law, auto first, [[maybe_unused]] const auto& in) {
    return law.force(static_cast<First>(first), Input<Inputs, kind>::read(in)...);
  }
};

template <forcelink_kind kind, class R, class Law, class... A>
__device__ Signature<kind, R, A...> signature_of(R (Law::*)(A...) const);
template <forcelink_kind kind, class R, class... A>
__device__ Signature<kind, R, A...> signature_of(R (*)(A...));
template <class Law, class T> __device__ void data_member(T Law::*) requires Plain<T>;

struct Names {
  int energy, force, prepare;
};
/// In this, a name is ambiguous exactly if the law has it too.
template <class Law> struct WithNames : Law, Names {};

// A function that is there but cannot be called must not be taken for one that is absent.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FORCELINK_FIND(name)                                                                  \
  template <class Law, class T, forcelink_kind kind> __device__ auto find_##name() {          \
    if constexpr (requires { sdk::data_member(&Law::name); }) {                               \
      return Absent<kind>{};                                                                  \
    } else if constexpr (requires { sdk::signature_of<kind>(&Law::template name<T>); }) {     \
      return decltype(sdk::signature_of<kind>(&Law::template name<T>)){};                     \
    } else if constexpr (requires { sdk::signature_of<kind>(&Law::name); }) {                 \
      return decltype(sdk::signature_of<kind>(&Law::name)){};                                 \
    } else {                                                                                  \
      static_assert(                                                                          \
          requires { &WithNames<Law>::name; },                                                \
          #name "() must be one public const function, with at most one template parameter"); \
      return Absent<kind>{};                                                                  \
    }                                                                                         \
  }
// NOLINTEND(bugprone-macro-parentheses)
FORCELINK_FIND(energy)
FORCELINK_FIND(force)
#undef FORCELINK_FIND

/// What all kinds of force have in common. A hand-written force is used if there is one. `Number` is the
/// precision of the ABI's inputs and outputs, which is `real` except in a driver.
template <class AuthorsLaw, class Number, forcelink_kind of_kind> struct Evaluator {
  using Law = AuthorsLaw;
  using Real = Number;
  static constexpr forcelink_kind kind = of_kind;
  using Force = decltype(find_force<Law, Real, kind>());
  static __device__ auto chosen_energy() {
    if constexpr (Force::exists) {
      return find_energy<Law, Real, kind>();
    } else {
      static_assert(
          requires { sdk::signature_of<kind>(&Law::template energy<Dual<Real>>); },
          "a law needs a force(), or an energy() to derive it from, which must then be a template: "
          "template <class T> __device__ T energy(T r) const");
      return find_energy<Law, Dual<Real>, kind>();
    }
  }
  using Energy = decltype(chosen_energy());

  static_assert(__is_trivially_copyable(Law),
                "a law is copied to the GPU as bytes, so it can hold plain data only");
  static_assert(Energy::allowed_in_energy,
                "velocities and noise can be read by force(), but not by energy()");
};

/// A law of one variable `x`, a distance or an angle. Its force is -dU/dx.
template <class Law, class Real, forcelink_kind kind> struct OfOneVariable : Evaluator<Law, Real, kind> {
  using Energy = typename OfOneVariable::Evaluator::Energy;
  using Force = typename OfOneVariable::Evaluator::Force;
  static constexpr int inputs = FORCELINK_PAIR_INPUTS, outputs = FORCELINK_PAIR_OUTPUTS;

  static __device__ __forceinline__ void evaluate_at(const Law& law, Real x, const auto& in, Real& energy,
                                                     Real& force) {
    energy = 0;
    if constexpr (Force::exists) {
      force = Real(Force::force(law, x, in));
      if constexpr (Energy::exists) energy = Real(Energy::energy(law, x, in));
    } else {
      const Dual<Real> u = Energy::energy(law, Dual<Real>(x, 1), in);
      energy = u.value;
      force = -u.derivative;
    }
  }
};

template <class Law, class Real> struct Pair : OfOneVariable<Law, Real, FORCELINK_KIND_PAIR> {
  static __device__ __forceinline__ void evaluate(const Law& law, const auto& in, Real* out) {
    const Real r_squared = in[FORCELINK_PAIR_R_SQUARED];
    const Real inverse_r = forcelink_scope::rsqrt(r_squared);
    Real force;
    Pair::evaluate_at(law, r_squared * inverse_r, in, out[FORCELINK_PAIR_ENERGY], force);
    out[FORCELINK_PAIR_FORCE_OVER_R] = force * inverse_r;  // NaN at r = 0, whichever branch the law took
  }
};

template <class Law, class Real> struct Bond : Pair<Law, Real> {
  static constexpr forcelink_kind kind = FORCELINK_KIND_BOND;
};

template <class Law, class Real> struct Angle : OfOneVariable<Law, Real, FORCELINK_KIND_ANGLE> {
  static __device__ __forceinline__ void evaluate(const Law& law, const auto& in, Real* out) {
    Angle::evaluate_at(law, in[FORCELINK_ANGLE], in, out[FORCELINK_PAIR_ENERGY], out[FORCELINK_ANGLE_TORQUE]);
  }
};

template <class Law, class Real> struct Dihedral : Angle<Law, Real> {
  static constexpr forcelink_kind kind = FORCELINK_KIND_DIHEDRAL;
};

template <class Law, class Real> struct Field : Evaluator<Law, Real, FORCELINK_KIND_FIELD> {
  using Energy = typename Field::Evaluator::Energy;
  using Force = typename Field::Evaluator::Force;
  static constexpr int inputs = FORCELINK_FIELD_INPUTS, outputs = FORCELINK_FIELD_OUTPUTS;

  static __device__ __forceinline__ void evaluate(const Law& law, const auto& in, Real* out) {
    const Vec3<Real> at = vector_at(in, FORCELINK_FIELD_POSITION);
    Real energy = 0;
    Vec3<Real> force;
    if constexpr (Force::exists) {
      force = Force::force(law, at, in);
      if constexpr (Energy::exists) energy = Real(Energy::energy(law, at, in));
    } else {
      const auto along = [&](Real x, Real y, Real z) -> Dual<Real> {
        return Energy::energy(law, Vec3<Dual<Real>>{{at.x, x}, {at.y, y}, {at.z, z}}, in);
      };
      const Dual<Real> u = along(1, 0, 0);
      energy = u.value;
      force = {-u.derivative, -along(0, 1, 0).derivative, -along(0, 0, 1).derivative};
    }
    out[FORCELINK_FIELD_ENERGY] = energy;
    out[FORCELINK_FIELD_FORCE] = force.x;
    out[FORCELINK_FIELD_FORCE + 1] = force.y;
    out[FORCELINK_FIELD_FORCE + 2] = force.z;
  }
};

}  // namespace sdk
}  // namespace FORCELINK_SDK
}  // namespace forcelink
