// Finds the functions that an author wrote, and calls them with the arguments that they take.
#pragma once

#include <forcelink/sdk/attributes.hpp>
#include <forcelink/sdk/periodic.hpp>

namespace forcelink {
inline namespace FORCELINK_SDK {
namespace sdk {

template <class T> inline constexpr bool is_float = same<T, float> || same<T, Vec3<float>>;
template <class T> inline constexpr bool is_vector = false;
template <class T> inline constexpr bool is_vector<Vec3<T>> = true;
template <class T> inline constexpr bool is_vector<const T&> = is_vector<T>;

template <Use use, class... Types> struct Arguments {
  static constexpr int inputs = 0, outputs = 0;
  static constexpr bool allowed_in_energy = true, turns = false;
  static void describe(auto& /*to*/) {}
  static __device__ __forceinline__ auto pass(const auto& /*call*/, int /*in*/, int /*out*/,
                                              const auto& function, auto&... made) {
    return function(made...);
  }
};

template <Use use, class Type, class... Others> struct Arguments<use, Type, Others...> {
  using Head = Argument<Type, use>;
  using Tail = Arguments<use, Others...>;
  static constexpr int inputs = Head::inputs + Tail::inputs, outputs = Head::outputs + Tail::outputs;
  static constexpr bool allowed_in_energy = Head::allowed_in_energy && Tail::allowed_in_energy;
  static constexpr bool turns = Head::turns || Tail::turns;

  static void describe(auto& to) {
    Head::describe(to);
    Tail::describe(to);
  }

  /// Returns function(arguments...). `in` and `out` are their first slots.
  static __device__ __forceinline__ auto pass(const auto& call, int in, int out, const auto& function,
                                              auto&... made) {
    auto value = Head::read(call, in);
    const auto result = Tail::pass(call, in + Head::inputs, out + Head::outputs, function, made..., value);
    Head::write(value, call.out + out);
    return result;
  }
};

/// Stands for a function that the law does not have.
struct Absent : Arguments<Use::pair> {
  static constexpr bool exists = false, uses_float = false, takes_vector = false, gives_vector = false,
                        gives_value = false;
};

/// An `update` has only its Arguments.
template <Use use, class Result, class... Types> struct Signature : Arguments<use, Types...> {
  static_assert(is_update(use), "this function of a law takes the distance, the angle or the position first");
  static constexpr bool exists = true, uses_float = is_float<Result>, gives_value = !same<Result, void>;
};

template <Use use, class Result, class Type, class... Types>
requires(!is_update(use)) struct Signature<use, Result, Type, Types...> : Arguments<use, Types...> {
  using First = Type;
  static constexpr bool exists = true, uses_float = is_float<Result> || is_float<First>;
  static constexpr bool takes_vector = is_vector<First>, gives_vector = is_vector<Result>,
                        gives_value = !same<Result, void>;
};

template <Use use, class R, class Law, class... A>
__device__ Signature<use, R, A...> signature_of(R (Law::*)(A...) const);
template <Use use, class R, class... A> __device__ Signature<use, R, A...> signature_of(R (*)(A...));
template <class Law, class T> __device__ void data_member(T Law::*) requires Plain<T>;

struct Names {
  int energy, force, prepare, sum, update;
  int bond_energy, bond_sum, density, embedding, neighborhood, triplet;
};
/// In this, a name is ambiguous exactly if the law has it too.
template <class Law> struct WithNames : Law, Names {};

// A function that is there but cannot be called must not be taken for one that is absent.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FORCELINK_FIND(name)                                                                  \
  template <class Law, class T, Use use> __device__ auto find_##name() {                      \
    if constexpr (requires { sdk::data_member(&Law::name); }) {                               \
      return Absent{};                                                                        \
    } else if constexpr (requires { sdk::signature_of<use>(&Law::template name<T>); }) {      \
      return decltype(sdk::signature_of<use>(&Law::template name<T>)){};                      \
    } else if constexpr (requires { sdk::signature_of<use>(&Law::name); }) {                  \
      return decltype(sdk::signature_of<use>(&Law::name)){};                                  \
    } else {                                                                                  \
      static_assert(                                                                          \
          requires { &WithNames<Law>::name; },                                                \
          #name "() must be one public const function, with at most one template parameter"); \
      return Absent{};                                                                        \
    }                                                                                         \
  }
// NOLINTEND(bugprone-macro-parentheses)
FORCELINK_FIND(energy)
FORCELINK_FIND(force)
FORCELINK_FIND(sum)
FORCELINK_FIND(update)
#undef FORCELINK_FIND

// A helper of the author's own may be called force_over_r too, so the type of the first argument decides.
template <class T>
concept Squared = same<T, DistanceSquared> || same<T, const DistanceSquared&> || same<T, DistanceSquared&>;
template <class R, class Law, Squared First, class... A>
__device__ void takes_squared(R (Law::*)(First, A...) const);
template <class R, class Law, Squared First, class... A>
__device__ void takes_squared(R (Law::*)(First, A...));
template <class R, Squared First, class... A> __device__ void takes_squared(R (*)(First, A...));

template <class Law> FORCELINK_FUNCTION constexpr bool has_force_over_r() {
  if constexpr (requires { sdk::data_member(&Law::force_over_r); }) {
    return false;
  } else if constexpr (requires { sdk::takes_squared(&Law::force_over_r); }) {
    return true;
  } else {
    return requires { sdk::takes_squared(&Law::template force_over_r<real>); };
  }
}

template <class Law, class T, Use use> __device__ auto find_any_force() {
  if constexpr (use == Use::pair && has_force_over_r<Law>()) {
    static_assert(!decltype(find_force<Law, T, use>())::exists,
                  "a law has force() or force_over_r(), not both");
    static_assert(
        requires { sdk::signature_of<use>(&Law::force_over_r); },
        "force_over_r() must be one public const function, and no template");
    return decltype(sdk::signature_of<use>(&Law::force_over_r)){};
  } else {
    return find_force<Law, T, use>();
  }
}

}  // namespace sdk
}  // namespace FORCELINK_SDK
}  // namespace forcelink
