// Evaluates a law the way the ABI asks. Each kind and stage has `inputs` and `outputs` slots, describe() for
// those that it lists, and evaluate(law, in, out).
#pragma once

#include <forcelink/sdk/signature.hpp>

namespace forcelink {
inline namespace FORCELINK_SDK {
namespace sdk {

/// What all kinds of force have in common. A hand-written force is used if there is one. `Number` is the
/// precision of the ABI's inputs and outputs, which is `real` except in a driver.
template <class AuthorsLaw, class Number, Use use> struct Evaluator {
  using Law = AuthorsLaw;
  using Real = Number;
  using Force = decltype(find_any_force<Law, Real, use>());
  using Summand = decltype(find_sum<Law, Real, Use::sum>());
  using Update = decltype(find_update < Law, Real, use == Use::field ? Use::field_update : Use::update > ());

  static __device__ auto chosen_energy() {
    if constexpr (Force::exists) {
      return find_energy<Law, Real, use>();
    } else if constexpr ((Summand::exists || Update::exists) && requires { &WithNames<Law>::energy; }) {
      return Absent{};
    } else {
      static_assert(
          requires { sdk::signature_of<use>(&Law::template energy<Dual<Real>>); },
          "a law needs a force(), or an energy() to derive it from, which must then be a template: "
          "template <class T> __device__ T energy(T r) const");
      return find_energy<Law, Dual<Real>, use>();
    }
  }
  using Energy = decltype(chosen_energy());

  static_assert(__is_trivially_copyable(Law),
                "a law is copied to the GPU as bytes, so it can hold plain data only");
  static_assert(Energy::allowed_in_energy,
                "velocities, noise, torques and histories can be taken by force(), but not by energy()");
  static_assert(!Summand::exists || use == Use::pair, "only a pair force can have a sum()");
  static_assert(!Summand::gives_value, "sum() returns nothing: it takes a forcelink::Sum<\"name\">& to set");
  static_assert(!Update::exists || use != Use::angle, "only a pair force or a field can have an update()");

  static constexpr bool exists = Force::exists || Energy::exists;
  static constexpr bool has_energy = Energy::exists || Update::gives_value;
  static constexpr bool uses_float =
      Force::uses_float || Energy::uses_float || Summand::uses_float || Update::uses_float;
  static constexpr bool holds_sums_fixed = !Force::exists && Energy::exists && Summand::exists;
  static constexpr bool derives_torque = !Force::exists && Energy::turns;

  static constexpr int numbered_inputs =
      use == Use::field ? int{FORCELINK_FIELD_INPUTS} : int{FORCELINK_PAIR_INPUTS};
  static constexpr int numbered_outputs =
      use == Use::field ? int{FORCELINK_FIELD_OUTPUTS} : int{FORCELINK_PAIR_OUTPUTS};
  static constexpr int inputs = numbered_inputs + Force::inputs + Energy::inputs;
  static constexpr int outputs = numbered_outputs + Force::outputs + (derives_torque ? 3 : 0);

  static void describe(auto& to) {
    Force::describe(to);
    Energy::describe(to);
    for (int axis = 0; derives_torque && axis < 3; ++axis) to.output(FORCELINK_TORQUE);
  }

 protected:
  template <class Inputs>
  static __device__ __forceinline__ auto force_at(const Law& law, auto x, const Inputs& in, Real* out) {
    return Force::pass(Call<Inputs, Real>{in, out}, numbered_inputs, numbered_outputs, [&](auto&... more) {
      using First = typename Force::First;
      if constexpr (use == Use::pair && has_force_over_r<Law>()) {
        DistanceSquared squared{real(in[FORCELINK_PAIR_R_SQUARED])};
        return law.force_over_r(squared, more...);
      } else {
        static_assert(!Squared<First>, "force() takes the distance; force_over_r() takes a DistanceSquared");
        return law.force(static_cast<First>(x), more...);
      }
    });
  }

  template <class Inputs>
  static __device__ __forceinline__ auto energy_at(const Law& law, auto x, const Inputs& in,
                                                   Vec3<Real> turn = {}) {
    return Energy::pass(
        Call<Inputs, Real>{in, nullptr, turn}, numbered_inputs + Force::inputs, 0,
        [&](auto&... more) { return law.energy(static_cast<typename Energy::First>(x), more...); });
  }

  /// Of a function from a direction to a dual number.
  static __device__ __forceinline__ Vec3<Real> descent_of(const auto& along) {
    const auto slope = [&](Real x, Real y, Real z) {
      return Dual<Real>(along(Vec3<Real>{x, y, z})).derivative;
    };
    return {-slope(1, 0, 0), -slope(0, 1, 0), -slope(0, 0, 1)};
  }

  /// The force -dU/dx, where x is a number or a vector. It sets the energy, and a torque that is derived.
  template <class X>
  static __device__ __forceinline__ X derive(const Law& law, X x, const auto& in, Real* out) {
    if constexpr (derives_torque) {
      Parts<Vec3<Real>>::write(descent_of([&](Vec3<Real> turn) { return energy_at(law, x, in, turn); }),
                               out + numbered_outputs);
    }
    if constexpr (is_vector<X>) {
      out[0] = Dual<Real>(energy_at(law, x, in)).value;
      return descent_of([&](Vec3<Real> way) {
        return energy_at(law, Vec3<Dual<Real>>{{x.x, way.x}, {x.y, way.y}, {x.z, way.z}}, in);
      });
    } else {
      const Dual<Real> u = energy_at(law, Dual<Real>(x, 1), in);
      out[0] = u.value;
      return -u.derivative;
    }
  }

  /// The force, where the law's force() takes `x` and its energy() takes `y`. It sets the energy.
  static __device__ __forceinline__ auto force_and_energy(const Law& law, [[maybe_unused]] auto x,
                                                          [[maybe_unused]] auto y, const auto& in,
                                                          Real* out) {
    if constexpr (Force::exists) {
      out[0] = 0;
      if constexpr (Energy::exists) out[0] = Real(energy_at(law, y, in));
      return force_at(law, x, in, out);
    } else {
      return derive(law, y, in, out);
    }
  }
};

/// A pair's distance. Written so, a law's own 1 / r is the same instruction as `inverse`, and a GPU works out
/// r only if the law needs it.
template <class Real> struct Distance {
  __device__ __forceinline__ explicit Distance(Real squared) {
#ifdef __CUDA_ARCH__
    inverse = forcelink_scope::rsqrt(squared);
    r = sizeof(Real) == 4 ? 1 / inverse
                          : Real(::fmax(squared * inverse, Real(0)));  // the product is NaN at 0
#else
    r = forcelink_scope::sqrt(squared);
    inverse = 1 / r;
#endif
  }

  Real r, inverse;
};

/// What a function of a pair takes first: the distance, or the separation.
template <class Function, class Real> __device__ __forceinline__ auto first_argument(const auto& in) {
  if constexpr (Function::takes_vector) {
    return Vec3<Real>(vector_at(in, FORCELINK_PAIR_SEPARATION));
  } else {
    return Distance<Real>(in[FORCELINK_PAIR_R_SQUARED]).r;
  }
}

template <class Law, class Real> struct Pair : Evaluator<Law, Real, Use::pair> {
  using Base = Evaluator<Law, Real, Use::pair>;
  using Energy = typename Base::Energy;
  using Force = typename Base::Force;
  static constexpr forcelink_kind kind = FORCELINK_KIND_PAIR;
  static constexpr bool gives_vector = Force::exists ? Force::gives_vector : Energy::takes_vector;
  static constexpr int outputs = Base::outputs + (gives_vector ? 3 : 0);

  static void describe(auto& to) {
    Base::describe(to);
    if (Force::takes_vector || Energy::takes_vector) to.need("separation");
    for (int axis = 0; gives_vector && axis < 3; ++axis) to.output(FORCELINK_FORCE);
  }

  static __device__ __forceinline__ void evaluate(const Law& law, const auto& in, Real* out) {
    const auto force = Base::force_and_energy(law, first_argument<Force, Real>(in),
                                              first_argument<Energy, Real>(in), in, out);
    if constexpr (gives_vector) {
      static_assert(!has_force_over_r<Law>(), "force_over_r() returns a number");
      out[FORCELINK_PAIR_FORCE_OVER_R] = 0;
      Parts<Vec3<Real>>::write(force, out + Base::outputs);
    } else if constexpr (has_force_over_r<Law>()) {
      out[FORCELINK_PAIR_FORCE_OVER_R] = Real(force);
    } else {
      // At r = 0 a force has no direction, so any but 0 is infinite here, and stops the run.
      // A derived force is minus a slope. If that sign comes last, a GPU's sums take it at no cost.
      const Real size = Force::exists ? Real(force) : -Real(force);
      const Real product = size * Distance<Real>(in[FORCELINK_PAIR_R_SQUARED]).inverse;
      const Real over_r = size == 0 ? size : product;
      out[FORCELINK_PAIR_FORCE_OVER_R] = Force::exists ? over_r : -over_r;
    }
  }
};

template <class Law, class Real> struct Bond : Pair<Law, Real> {
  static constexpr forcelink_kind kind = FORCELINK_KIND_BOND;
};

template <class Law, class Real> struct Angle : Evaluator<Law, Real, Use::angle> {
  static constexpr forcelink_kind kind = FORCELINK_KIND_ANGLE;

  static __device__ __forceinline__ void evaluate(const Law& law, const auto& in, Real* out) {
    out[FORCELINK_ANGLE_TORQUE] =
        Real(Angle::force_and_energy(law, in[FORCELINK_ANGLE], in[FORCELINK_ANGLE], in, out));
  }
};

template <class Law, class Real> struct Dihedral : Angle<Law, Real> {
  static constexpr forcelink_kind kind = FORCELINK_KIND_DIHEDRAL;
};

template <class Law, class Real> struct Field : Evaluator<Law, Real, Use::field> {
  static constexpr forcelink_kind kind = FORCELINK_KIND_FIELD;

  static __device__ __forceinline__ void evaluate(const Law& law, const auto& in, Real* out) {
    const Vec3<Real> at = vector_at(in, FORCELINK_FIELD_POSITION);
    Parts<Vec3<Real>>::write(Field::force_and_energy(law, at, at, in, out), out + FORCELINK_FIELD_FORCE);
  }
};

/// What the sum and the update have in common.
template <class Kind, class Function> struct EarlyStage {
  using Law = typename Kind::Law;
  using Real = typename Kind::Real;
  static constexpr bool exists = Function::exists;
  static constexpr int inputs = Kind::numbered_inputs + Function::inputs,
                       outputs = Kind::numbered_outputs + Function::outputs;

  static void describe(auto& to) { Function::describe(to); }

 protected:
  /// `function` returns the energy.
  template <class Inputs>
  static __device__ __forceinline__ void run(const Inputs& in, Real* out, const auto& function) {
    for (int slot = 1; slot < Kind::numbered_outputs; ++slot) out[slot] = 0;
    out[0] = Real(
        Function::pass(Call<Inputs, Real>{in, out}, Kind::numbered_inputs, Kind::numbered_outputs, function));
  }
};

template <class Kind> struct SumStage : EarlyStage<Kind, typename Kind::Summand> {
  using Summand = typename Kind::Summand;

  static void describe(auto& to) {
    Summand::describe(to);
    if (Summand::takes_vector) to.need("separation");
  }

  template <class Real>
  static __device__ __forceinline__ void evaluate(const auto& law, const auto& in, Real* out) {
    SumStage::run(in, out, [&](auto&... more) {
      law.sum(static_cast<typename Summand::First>(first_argument<Summand, Real>(in)), more...);
      return 0;
    });
  }
};

template <class Kind> struct UpdateStage : EarlyStage<Kind, typename Kind::Update> {
  static __device__ __forceinline__ void evaluate(const auto& law, const auto& in, auto* out) {
    UpdateStage::run(in, out, [&](auto&... arguments) {
      if constexpr (Kind::Update::gives_value) {
        return law.update(arguments...);
      } else {
        law.update(arguments...);
        return 0;
      }
    });
  }
};

/// Calls use(evaluator) for the stage. A law that has only one pays for no test.
template <class Kind>
__device__ __forceinline__ void at_stage([[maybe_unused]] int32_t stage, const auto& use) {
  if constexpr (SumStage<Kind>::exists) {
    if (stage == FORCELINK_STAGE_SUM) return use(SumStage<Kind>{});
  }
  if constexpr (UpdateStage<Kind>::exists) {
    if (stage == FORCELINK_STAGE_UPDATE) return use(UpdateStage<Kind>{});
  }
  if constexpr (Kind::exists) use(Kind{});
}

}  // namespace sdk
}  // namespace FORCELINK_SDK
}  // namespace forcelink
