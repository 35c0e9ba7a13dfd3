// Finds the `energy` and `force` that an author wrote, and evaluates them the way the ABI asks.
#pragma once

#include <forcelink/sdk/inputs.hpp>

namespace forcelink {
inline namespace FORCELINK_SDK {
namespace sdk {

template <class T> inline constexpr bool is_float = same<T, float> || same<T, Vec3<float>>;

/// Stands for a function that the law does not have.
struct Absent {
  static constexpr bool exists = false, uses_float = false, allowed_in_energy = true;
  template <forcelink_kind> static constexpr bool suits = true;
  static void for_each_need(auto&& /*visit*/) {}
};

template <class Result, class First, class... Inputs> struct Signature {
  static constexpr bool exists = true;
  static constexpr bool uses_float = is_float<Result> || is_float<First>;
  static constexpr bool allowed_in_energy = (Input<Inputs>::allowed_in_energy && ...);
  template <forcelink_kind kind> static constexpr bool suits = ((Input<Inputs>::kind == kind) && ...);

#ifndef __CUDACC__
  static void for_each_need([[maybe_unused]] auto&& visit) { (visit(Input<Inputs>::need), ...); }
#endif

  static __device__ __forceinline__ auto energy(const auto& law, auto first,
                                                [[maybe_unused]] const auto& in) {
    return law.energy(first, Input<Inputs>::read(in)...);
  }
  static __device__ __forceinline__ auto force(const auto& law, auto first, [[maybe_unused]] const auto& in) {
    return law.force(first, Input<Inputs>::read(in)...);
  }
};

template <class R, class Law, class... A> __device__ Signature<R, A...> signature_of(R (Law::*)(A...) const);
template <class R, class... A> __device__ Signature<R, A...> signature_of(R (*)(A...));
template <class Law, class T> __device__ void data_member(T Law::*) requires Plain<T>;

struct Names {
  int energy, force, prepare;
};
/// In this, a name is ambiguous exactly if the law has it too.
template <class Law> struct WithNames : Law, Names {};

// A function that is there but cannot be called must not be taken for one that is absent.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FORCELINK_FIND(name)                                                                  \
  template <class Law, class T> __device__ auto find_##name() {                               \
    if constexpr (requires { sdk::signature_of(&Law::template name<T>); }) {                  \
      return decltype(sdk::signature_of(&Law::template name<T>)){};                           \
    } else if constexpr (requires { sdk::signature_of(&Law::name); }) {                       \
      return decltype(sdk::signature_of(&Law::name)){};                                       \
    } else {                                                                                  \
      static_assert(                                                                          \
          requires { &WithNames<Law>::name; } || requires { sdk::data_member(&Law::name); },  \
          #name "() must be one public const function, with at most one template parameter"); \
      return Absent{};                                                                        \
    }                                                                                         \
  }
// NOLINTEND(bugprone-macro-parentheses)
FORCELINK_FIND(energy)
FORCELINK_FIND(force)
#undef FORCELINK_FIND

/// What pair forces and fields have in common. A hand-written force is used if there is one.
template <class AuthorsLaw, forcelink_kind of_kind> struct Evaluator {
  using Law = AuthorsLaw;
  using Force = decltype(find_force<Law, real>());
  template <class T> using EnergyOf = decltype(find_energy<Law, T>());
  static __device__ auto chosen_energy() {
    if constexpr (Force::exists) {
      return EnergyOf<real>{};
    } else {
      static_assert(
          requires { sdk::signature_of(&Law::template energy<Dual<real>>); },
          "a law needs a force(), or an energy() to derive it from, which must then be a template: "
          "template <class T> __device__ T energy(T r) const");
      return EnergyOf<Dual<real>>{};
    }
  }
  using Energy = decltype(chosen_energy());
  static constexpr forcelink_kind kind = of_kind;

  static_assert(__is_trivially_copyable(Law),
                "a law is copied to the GPU as bytes, so it can hold plain data only");
  static_assert(Energy::allowed_in_energy,
                "velocities and noise can be read by force(), but not by energy()");
  static_assert(Energy::template suits<kind> && Force::template suits<kind>,
                "a pair force takes an input of a field, or a field takes an input of a pair");
};

template <class Law> struct Pair : Evaluator<Law, FORCELINK_KIND_PAIR> {
  using Energy = typename Pair::Evaluator::Energy;
  using Force = typename Pair::Evaluator::Force;
  static constexpr int inputs = FORCELINK_PAIR_INPUTS, outputs = FORCELINK_PAIR_OUTPUTS;

  static __device__ __forceinline__ void evaluate(const Law& law, const auto& in, real* out) {
    const real r_squared = in[FORCELINK_PAIR_R_SQUARED];
    const real inverse_r = forcelink_scope::rsqrt(r_squared);
    const real r = r_squared * inverse_r;
    real energy = 0;
    real force = 0;
    if constexpr (Force::exists) {
      force = real(Force::force(law, r, in));
      if constexpr (Energy::exists) energy = real(Energy::energy(law, r, in));
    } else {
      const Dual<real> u = Energy::energy(law, Dual<real>(r, 1), in);
      energy = u.value;
      force = -u.derivative;
    }
    out[FORCELINK_PAIR_ENERGY] = energy;
    out[FORCELINK_PAIR_FORCE_OVER_R] = force * inverse_r;  // NaN at r = 0, whichever branch the law took
  }
};

template <class Law> struct Field : Evaluator<Law, FORCELINK_KIND_FIELD> {
  using Energy = typename Field::Evaluator::Energy;
  using Force = typename Field::Evaluator::Force;
  static constexpr int inputs = FORCELINK_FIELD_INPUTS, outputs = FORCELINK_FIELD_OUTPUTS;

  static __device__ __forceinline__ void evaluate(const Law& law, const auto& in, real* out) {
    const Vec3<real> at = vector_at(in, FORCELINK_FIELD_POSITION);
    real energy = 0;
    Vec3<real> force;
    if constexpr (Force::exists) {
      force = Force::force(law, at, in);
      if constexpr (Energy::exists) energy = real(Energy::energy(law, at, in));
    } else {
      const auto along = [&](real x, real y, real z) -> Dual<real> {
        return Energy::energy(law, Vec3<Dual<real>>{{at.x, x}, {at.y, y}, {at.z, z}}, in);
      };
      const Dual<real> u = along(1, 0, 0);
      energy = u.value;
      force = {-u.derivative, -along(0, 1, 0).derivative, -along(0, 0, 1).derivative};
    }
    out[FORCELINK_FIELD_ENERGY] = energy;
    out[FORCELINK_FIELD_FORCE] = force.x;
    out[FORCELINK_FIELD_FORCE + 1] = force.y;
    out[FORCELINK_FIELD_FORCE + 2] = force.z;
  }
};

/// Makes a law of a free function that gives the force.
template <auto function, class = decltype(+function)> struct FunctionLaw;
template <auto function, class Result, class... Arguments, bool no_throw>
struct FunctionLaw<function, Result (*)(Arguments...) noexcept(no_throw)> {
  __device__ __forceinline__ Result force(Arguments... arguments) const { return function(arguments...); }
};

}  // namespace sdk
}  // namespace FORCELINK_SDK
}  // namespace forcelink
