// A many-body law as stages of the ABI. An embedding is a sum, an update and a pair force, which need no room
// for a whole neighbourhood.
#pragma once

#include <forcelink/sdk/law.hpp>
#include <forcelink/sdk/neighborhood.hpp>

namespace forcelink {
inline namespace FORCELINK_SDK {
namespace sdk {

/// Stands for the pair force of a law that has none.
template <class AuthorsLaw, class Number> struct NoPairForce {
  using Law = AuthorsLaw;
  using Real = Number;
  using Summand = Absent;
  using Update = Absent;
  static constexpr forcelink_kind kind = FORCELINK_KIND_PAIR;
  static constexpr bool exists = false, uses_float = false, holds_sums_fixed = false, gives_vector = false;
  static constexpr int numbered_inputs = FORCELINK_PAIR_INPUTS, inputs = numbered_inputs;
  static constexpr int numbered_outputs = FORCELINK_PAIR_OUTPUTS, outputs = numbered_outputs;

  static void describe(auto& /*to*/) {}
  static __device__ __forceinline__ void evaluate(const Law& /*law*/, const auto& /*in*/, Real* out) {
    out[0] = out[1] = 0;
  }
};

template <class Law, class Real> __device__ auto pair_part() {
  if constexpr (!decltype(find_any_force<Law, Real, Use::pair>())::exists &&
                !decltype(find_energy<Law, Real, Use::pair>())::exists) {
    static_assert(!decltype(find_sum<Law, Real, Use::sum>())::exists &&
                      !decltype(find_update<Law, Real, Use::update>())::exists,
                  "a many-body law with a sum() or an update() needs an energy() too");
    return NoPairForce<Law, Real>{};
  } else {
    return Pair<Law, Real>{};
  }
}

/// The densities of a law: one number, or a std::array of them.
template <class Law> struct Densities {
  using Density = decltype(find_density<Law>());
  using Embedding = decltype(find_embedding<Law>());
  using Duals = typename Density::Result;
  static constexpr int count = sizeof(Duals) / sizeof(Dual<real>);

  static FORCELINK_FUNCTION auto& element(auto& densities, [[maybe_unused]] int m) {
    if constexpr (requires { densities[0]; }) {
      return densities[m];
    } else {
      return densities;
    }
  }

  template <class Inputs>
  static __device__ __forceinline__ auto at(const Law& law, auto r, const Inputs& in, int first_slot) {
    return Density::pass(Call<Inputs, real>{in, nullptr}, first_slot, 0,
                         [&](auto&... more) { return law.density(r, more...); });
  }

  /// Calls list(name, suffix) for the attribute of each density, or of the embedding's slope by each.
  static void each_attribute(const char* force, bool of_slopes, const auto& list) {
    const char *name = force, *kind = of_slopes ? "_slope" : "_density";
    if constexpr (requires { Law::density_name, Law::slope_name; })
      name = of_slopes ? Law::slope_name : Law::density_name, kind = "";
    for (int m = 0; m < count; ++m) {
      char suffix[12] = {};
      int length = 0;
      for (; kind[length] != 0; ++length) suffix[length] = kind[length];
      if (count > 1)
        suffix[length] = '_', suffix[length + 1] = char('0' + m / 10),
        suffix[length + 2] = char('0' + m % 10);
      list(name, suffix);
    }
  }
};

/// Lists inputs as the other particle of a pair sees them.
template <class List> struct FromOtherSide {
  void input(forcelink_role role, const char* name, const char* suffix) const {
    to.input(role == FORCELINK_OF_I ? FORCELINK_OF_J : FORCELINK_OF_I, name, suffix);
  }
  List& to;
};

template <class Law, class PairPart> struct Embedded : PairPart {
  using Sums = Densities<Law>;
  using Density = typename Sums::Density;
  static_assert(!PairPart::Summand::exists && !PairPart::Update::exists && !PairPart::gives_vector,
                "beside an embedding, a law can have only a pair's energy of the distance");

  static constexpr bool exists = true, is_embedded = true;
  static constexpr int first_slope = PairPart::inputs + 2 * Density::inputs,
                       inputs = first_slope + 2 * Sums::count;

  template <class List> static void describe(List& to) {
    const FromOtherSide<List> swapped{to};
    PairPart::describe(to), Density::describe(to), Density::describe(swapped);
    Sums::each_attribute(to.name, true, [&](const char* name, const char* suffix) {
      to.input(FORCELINK_OF_I, name, suffix), to.input(FORCELINK_OF_J, name, suffix);
    });
  }

  static __device__ __forceinline__ void evaluate(const Law& law, const auto& in, real* out) {
    PairPart::evaluate(law, in, out);
    const Distance<real> distance(in[FORCELINK_PAIR_R_SQUARED]);
    const Dual<real> r(distance.r, 1);
    bool is_mutual = Density::inputs == 0;
    if constexpr (requires { law.densities_are_mutual; }) is_mutual = law.densities_are_mutual;
    const auto from_j = Sums::at(law, r, in, PairPart::inputs);
    const auto from_i = is_mutual ? from_j : Sums::at(law, r, in, PairPart::inputs + Density::inputs);
    real slope = -real(0);  // which adds nothing to any number, so a compiler may drop it
    for (int m = 0; m < Sums::count; ++m)
      slope += in[first_slope + 2 * m] * Sums::element(from_j, m).derivative +
               in[first_slope + 2 * m + 1] * Sums::element(from_i, m).derivative;
    out[FORCELINK_PAIR_FORCE_OVER_R] -= slope * distance.inverse;
  }
};

template <class Kind>
requires Kind::is_embedded struct SumStage<Kind> {
  using Law = typename Kind::Law;
  using Real = real;
  using Sums = typename Kind::Sums;
  static constexpr bool exists = true;
  static constexpr int inputs = FORCELINK_PAIR_INPUTS + Sums::Density::inputs,
                       outputs = FORCELINK_PAIR_OUTPUTS + Sums::count;

  static void describe(auto& to) {
    Sums::Density::describe(to);
    Sums::each_attribute(to.name, false, [&](const char* name, const char* suffix) {
      to.output(FORCELINK_VALUE, name, suffix);
    });
  }

  static __device__ __forceinline__ void evaluate(const Law& law, const auto& in, real* out) {
    const auto densities =
        Sums::at(law, Dual<real>(Distance<real>(in[FORCELINK_PAIR_R_SQUARED]).r), in, FORCELINK_PAIR_INPUTS);
    out[0] = out[1] = 0;
    for (int m = 0; m < Sums::count; ++m) out[FORCELINK_PAIR_OUTPUTS + m] = Sums::element(densities, m).value;
  }
};

template <class Kind>
requires Kind::is_embedded struct UpdateStage<Kind> {
  using Law = typename Kind::Law;
  using Real = real;
  using Sums = typename Kind::Sums;
  using Embedding = typename Sums::Embedding;
  static constexpr bool exists = true;
  static constexpr int first_density = FORCELINK_PAIR_INPUTS + Embedding::inputs,
                       inputs = first_density + Sums::count, outputs = FORCELINK_PAIR_OUTPUTS + Sums::count;

  static void describe(auto& to) {
    Embedding::describe(to);
    Sums::each_attribute(to.name, false, [&](const char* name, const char* suffix) {
      to.input(FORCELINK_OF_I, name, suffix);
    });
    Sums::each_attribute(to.name, true, [&](const char* name, const char* suffix) {
      to.output(FORCELINK_VALUE, name, suffix);
    });
  }

  template <class Inputs>
  static __device__ __forceinline__ void evaluate(const Law& law, const Inputs& in, real* out) {
    out[1] = 0;
    for (int by = 0; by < Sums::count; ++by) {
      typename Sums::Duals densities{};
      for (int m = 0; m < Sums::count; ++m)
        Sums::element(densities, m) = {in[first_density + m], real(m == by)};
      const Dual<real> energy =
          Embedding::pass(Call<Inputs, real>{in, nullptr}, FORCELINK_PAIR_INPUTS, 0,
                          [&](auto&... more) { return law.embedding(densities, more...); });
      out[0] = energy.value;
      out[FORCELINK_PAIR_OUTPUTS + by] = energy.derivative;
    }
  }
};

template <class Law, class Real> __device__ auto pairwise_stages() {
  using PairPart = decltype(pair_part<Law, Real>());
  constexpr bool is_embedded = decltype(find_density<Law>())::exists;
  static_assert(is_embedded == decltype(find_embedding<Law>())::exists,
                "density() and embedding() go together");
  static_assert(is_embedded || NeighborhoodStage<Law>::exists,
                "a many-body law needs triplet(); bond_sum() and bond_energy(); density() and embedding(); "
                "or neighborhood()");
  if constexpr (is_embedded) {
    return Embedded<Law, PairPart>{};
  } else {
    return PairPart{};
  }
}

template <class Law, class Real> struct ManyBody : decltype(pairwise_stages<Law, Real>()) {
  static_assert(same<Real, real>,
                "a many-body law must be in a plugin or a source, and not in a driver program");
  using Around = NeighborhoodStage<Law>;
  static constexpr bool has_energy = true;
};

template <class Kind>
concept HasNeighborhood = Kind::Around::exists;

}  // namespace sdk
}  // namespace FORCELINK_SDK
}  // namespace forcelink
