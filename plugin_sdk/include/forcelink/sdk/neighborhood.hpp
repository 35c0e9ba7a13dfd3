// The energy of a particle among its neighbours: the general form, and two whose derivatives are taken here.
#pragma once

#include <forcelink/sdk/signature.hpp>

namespace forcelink {
inline namespace FORCELINK_SDK {
namespace sdk {

/// The rows and the derivatives of forcelink_neighbor_input.
class NeighborRows {
 public:
  FORCELINK_FUNCTION NeighborRows(const real* rows, int width, int count, real* gradients)
      : rows_(rows), gradients_(gradients), width_(width), count_(count) {}

  [[nodiscard]] FORCELINK_FUNCTION int size() const { return count_; }
  /// From the particle to neighbour k.
  [[nodiscard]] FORCELINK_FUNCTION Vec3<real> offset(int k) const {
    return vector_at(row(k), FORCELINK_NEIGHBOR_OFFSET);
  }
  [[nodiscard]] FORCELINK_FUNCTION real distance(int k) const { return row(k)[FORCELINK_NEIGHBOR_DISTANCE]; }

  /// Adds to the derivative of the energy by offset(k).
  FORCELINK_FUNCTION void add_gradient(int k, Vec3<real> gradient) const {
    real* const own = gradients_ + 3 * k;
    own[0] += gradient.x, own[1] += gradient.y, own[2] += gradient.z;
  }

  /// That of -1 is the particle's own.
  [[nodiscard]] FORCELINK_FUNCTION const real* row(int k) const { return rows_ + (k + 1) * width_; }

 private:
  const real* rows_;
  real* gradients_;
  int width_, count_;
};

}  // namespace sdk

/// A particle's neighbours within the cutoff, in no particular order. Each of `Inputs` is a Both or an Own.
template <class... Inputs> class Neighborhood : public sdk::NeighborRows {
 public:
  using Listed = sdk::Arguments<sdk::Use::neighbor, Inputs...>;

  FORCELINK_FUNCTION explicit Neighborhood(const NeighborRows& rows) : NeighborRows(rows) {}

  /// One of the inputs, for neighbour k. An Own needs no k.
  template <class Input> [[nodiscard]] FORCELINK_FUNCTION Input get(int k = -1) const {
    static_assert((sdk::same<Input, Inputs> || ...),
                  "get() gives only the inputs that the Neighborhood lists");
    int slot = FORCELINK_NEIGHBOR_INPUTS;
    static_cast<void>(
        ((sdk::same<Input, Inputs> || (slot += sdk::Argument<Inputs, sdk::Use::neighbor>::inputs, false)) ||
         ...));
    const real* const numbers = row(k);
    return sdk::Argument<Input, sdk::Use::neighbor>::read(sdk::Call<const real*, real>{numbers, nullptr},
                                                          slot);
  }
};

namespace sdk {

/// The arguments of a function that follow its `count` coordinates.
template <Use use, int count, class R, class... Types> struct Following : Arguments<use, Types...> {
  static_assert(count == 0, "this function of a many-body law takes more coordinates: see docs/many_body.md");
  static_assert(Arguments<use, Types...>::allowed_in_energy,
                "an energy cannot depend on velocities or noise");
  static constexpr bool exists = true;
  using Result = R;
};
template <Use use, int count, class R, class First, class... Types>
requires(count > 0) struct Following<use, count, R, First, Types...>
    : Following<use, count - 1, R, Types...> {
};

template <Use use, int count, class R, class Law, class... A>
__device__ Following<use, count, R, A...> following(R (Law::*)(A...) const);
template <Use use, int count, class R, class... A>
__device__ Following<use, count, R, A...> following(R (*)(A...));

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FORCELINK_FIND(name, use, coordinates)                                                    \
  template <class Law, class T = Dual<real>> __device__ auto find_##name() {                      \
    if constexpr (requires { &WithNames<Law>::name; }) {                                          \
      return Absent{};                                                                            \
    } else {                                                                                      \
      static_assert(                                                                              \
          requires { sdk::following<use, coordinates>(&Law::template name<T>); },                 \
          #name "() must be one public const function, and a template of its coordinates' type"); \
      return decltype(sdk::following<use, coordinates>(&Law::template name<T>)){};                \
    }                                                                                             \
  }
// NOLINTEND(bugprone-macro-parentheses)
FORCELINK_FIND(triplet, Use::triplet, 3)
FORCELINK_FIND(bond_sum, Use::triplet, 3)
FORCELINK_FIND(bond_energy, Use::neighbor, (decltype(find_bond_sum<Law>())::exists ? 2 : 1))
FORCELINK_FIND(density, Use::neighbor, 1)
FORCELINK_FIND(embedding, Use::update, 1)
#undef FORCELINK_FIND

template <class Around> struct General : Around::Listed {
  static_assert(Around::Listed::allowed_in_energy, "an energy cannot depend on velocities");
  static constexpr bool exists = true;
  using Taken = Around;
};
template <class Around> struct General<const Around&> : General<Around> {};

template <class Law, class Around> __device__ General<Around> general(real (Law::*)(Around) const);
template <class Around> __device__ General<Around> general(real (*)(Around));

template <class Law> __device__ auto find_neighborhood() {
  if constexpr (requires { &WithNames<Law>::neighborhood; }) {
    return Absent{};
  } else {
    static_assert(
        requires { sdk::general(&Law::neighborhood); },
        "neighborhood() must be one public const function, from a forcelink::Neighborhood to a real");
    return decltype(sdk::general(&Law::neighborhood)){};
  }
}

/// Two neighbours, and the angle between them at the particle.
class Corner {
 public:
  FORCELINK_FUNCTION Corner(const NeighborRows& around, int j, int k)
      : of_j(around.row(j)),
        of_k(around.row(k)),
        to_j_(around.offset(j)),
        to_k_(around.offset(k)),
        r_j_(around.distance(j)),
        r_k_(around.distance(k)),
        cosine_(forcelink_scope::min(
            real(1),
            forcelink_scope::max(real(-1), forcelink_scope::dot(to_j_, to_k_) * (1 / r_j_) * (1 / r_k_)))) {}

  /// Of a function of the two distances and the cosine. Dual numbers keep the function's literals from making
  /// it double.
  FORCELINK_FUNCTION real value(const auto& function) const {
    return function(Dual<real>(r_j_), Dual<real>(r_k_), Dual<real>(cosine_)).value;
  }

  /// Likewise, and it adds `factor` times the gradients by the two offsets.
  FORCELINK_FUNCTION real derive(const auto& function, real factor, Vec3<real>& by_j,
                                 Vec3<real>& by_k) const {
    using D = Dual<real>;
    const D along_j = function(D(r_j_, 1), D(r_k_), D(cosine_));
    const real radial_j = factor * along_j.derivative;
    const real radial_k = factor * function(D(r_j_), D(r_k_, 1), D(cosine_)).derivative;
    const real bending = factor * function(D(r_j_), D(r_k_), D(cosine_, 1)).derivative;
    const real over_j = 1 / r_j_, over_k = 1 / r_k_, across = bending * over_j * over_k;
    by_j += to_j_ * ((radial_j - bending * cosine_ * over_j) * over_j) + to_k_ * across;
    by_k += to_k_ * ((radial_k - bending * cosine_ * over_k) * over_k) + to_j_ * across;
    return along_j.value;
  }

  FORCELINK_FUNCTION real operator[](int slot) const { return of_j[slot]; }

  const real *of_j, *of_k;

 private:
  Vec3<real> to_j_, to_k_;
  real r_j_, r_k_, cosine_;
};

/// The energies of all the forms that a law has add up.
template <class Law> struct NeighborhoodStage {
  using Whole = decltype(find_neighborhood<Law>());
  using Triplet = decltype(find_triplet<Law>());
  using BondSum = decltype(find_bond_sum<Law>());
  using BondEnergy = decltype(find_bond_energy<Law>());
  static_assert(BondEnergy::exists || !BondSum::exists, "bond_sum() needs a bond_energy() that takes it");

  static constexpr bool exists = Whole::exists || Triplet::exists || BondEnergy::exists;

  static void describe(auto& to) {
    Whole::describe(to), Triplet::describe(to), BondSum::describe(to), BondEnergy::describe(to);
  }

  static __device__ __forceinline__ real evaluate(const Law& law, const real* rows, int count,
                                                  real* gradients) {
    const NeighborRows around(rows, width, count, gradients);
    real energy = 0;
    if constexpr (Whole::exists) energy += law.neighborhood(typename Whole::Taken(around));
    for (int j = 0; j < count; ++j) {
      if constexpr (Triplet::exists) energy += add_triplets(law, around, j);
      if constexpr (BondSum::exists) energy += add_screened_bond(law, around, j);
      if constexpr (BondEnergy::exists && !BondSum::exists) {
        const Dual<real> half = half_of_bond(law, around, j, Dual<real>(around.distance(j), 1));
        around.add_gradient(j, around.offset(j) * (half.derivative / around.distance(j)));
        energy += half.value;
      }
    }
    return energy;
  }

 private:
  static constexpr int of_triplet = FORCELINK_NEIGHBOR_INPUTS + Whole::inputs,
                       of_sum = of_triplet + Triplet::inputs, of_bond = of_sum + BondSum::inputs,
                       width = of_bond + BondEnergy::inputs;

  /// Those of j with each later neighbour.
  static __device__ __forceinline__ real add_triplets(const Law& law, const NeighborRows& around, int j) {
    real energy = 0;
    Vec3<real> by_j;
    for (int k = j + 1; k < around.size(); ++k) {
      const Corner corner(around, j, k);
      Vec3<real> by_k;
      energy += corner.derive(
          [&](auto... x) {
            return Triplet::pass(Call<Corner, real>{corner, nullptr}, of_triplet, 0,
                                 [&](auto&... more) { return law.triplet(x..., more...); });
          },
          1, by_j, by_k);
      around.add_gradient(k, by_k);
    }
    around.add_gradient(j, by_j);
    return energy;
  }

  static __device__ __forceinline__ Dual<real> half_of_bond(const Law& law, const NeighborRows& around, int j,
                                                            auto... x) {
    const real* const row = around.row(j);
    return BondEnergy::pass(Call<const real*, real>{row, nullptr}, of_bond, 0,
                            [&](auto&... more) { return law.bond_energy(x..., more...); }) /
           2;
  }

  /// The sum is made twice, since the chain rule needs its value first.
  static __device__ __forceinline__ real add_screened_bond(const Law& law, const NeighborRows& around,
                                                           int j) {
    const auto term_of = [&](const Corner& corner) {
      return [&](auto... x) {
        return BondSum::pass(Call<Corner, real>{corner, nullptr}, of_sum, 0,
                             [&](auto&... more) { return law.bond_sum(x..., more...); });
      };
    };
    real sum = 0;
    for (int k = 0; k < around.size(); ++k) {
      if (k == j) continue;
      const Corner corner(around, j, k);
      sum += corner.value(term_of(corner));
    }
    using D = Dual<real>;
    const real r = around.distance(j);
    const D stretched = half_of_bond(law, around, j, D(r, 1), D(sum));
    const real by_sum = half_of_bond(law, around, j, D(r), D(sum, 1)).derivative;
    Vec3<real> by_j = around.offset(j) * (stretched.derivative / r);
    // A root of the sum has an infinite slope where no third particle adds to it.
    const bool depends_on_others = by_sum != 0 && (sum != 0 || by_sum * 0 == 0);
    for (int k = 0; depends_on_others && k < around.size(); ++k) {
      if (k == j) continue;
      const Corner corner(around, j, k);
      Vec3<real> by_k;
      corner.derive(term_of(corner), by_sum, by_j, by_k);
      around.add_gradient(k, by_k);
    }
    around.add_gradient(j, by_j);
    return stretched.value;
  }
};

}  // namespace sdk
}  // namespace FORCELINK_SDK
}  // namespace forcelink
