// The arguments by which a law reads the attributes of particles, and those by which it gives more than a
// force. T is `real`, a Vec3 of it or a Row; a vector is the three attributes name_x, name_y and name_z.
#pragma once

#include <forcelink/sdk/inputs.hpp>

namespace forcelink {
inline namespace FORCELINK_SDK {

namespace sdk {
template <int size> struct Name {
  FORCELINK_FUNCTION constexpr Name(const char (&literal)[size]) {
    for (int k = 0; k < size; ++k) text[k] = literal[k];
  }
  [[nodiscard]] FORCELINK_FUNCTION constexpr bool is(const char* other, int k = 0) const {
    return text[k] == other[k] && (text[k] == 0 || is(other, k + 1));
  }
  char text[size]{};
};

enum class Access { both, three, own, sum, set, rate };

/// What an argument says of itself. nvcc does not match a Name in a partial specialisation.
template <Access of_access, Name name, class T> struct Named {
  using Value = T;
  static constexpr Access access = of_access;
  static const char* text() { return name.text; }
  static constexpr bool is_motion = name.is("velocity") || name.is("spin");
};
}  // namespace sdk

/// The attributes name_00, name_01 and so on.
template <int size> struct Row {
  FORCELINK_FUNCTION real& operator[](int k) { return numbers[k]; }
  FORCELINK_FUNCTION real operator[](int k) const { return numbers[k]; }
  real numbers[size];
};

/// Of the particle that feels the force, and of the other. A wall has 0 for all but its charge and
/// orientation. Beside attributes, there are "mass", "charge", "type", "id", "molecule" and "velocity".
template <sdk::Name name, class T = real> struct Both {
  using Tag = sdk::Named<sdk::Access::both, name, T>;
  T i, j;
};

/// The same of a particle, `i`, and of two of its neighbours.
template <sdk::Name name, class T = real> struct Three {
  using Tag = sdk::Named<sdk::Access::three, name, T>;
  T i, j, k;
};

/// The same of one particle, in a field or an `update`.
template <sdk::Name name, class T = real> struct Own {
  using Tag = sdk::Named<sdk::Access::own, name, T>;
  T value;
};

using Diameters = Both<"diameter">;
using Masses = Both<"mass">;
using Types = Both<"type">;
using Velocities = Both<"velocity", Vec3<real>>;
using Spins = Both<"spin", Vec3<real>>;
using Spin = Own<"spin", Vec3<real>>;

/// In a template `energy`, give these its T: the torque is then derived too.
template <class T = real> using Orientations = Both<"orientation", Quaternion<T>>;
template <class T = real> using Orientation = Own<"orientation", Quaternion<T>>;

// A law takes these by reference, and sets their values.

/// On the particle that feels the force, about its centre.
struct Torque {
  Vec3<real> value;
};

/// Starts at 0 when a pair comes within the cutoff, and is kept until it leaves. Each particle of the pair
/// has its own, so a law always finds it as it left it, seen from the same side.
template <class T = real> struct History { T value; };

/// In `sum`: what one neighbour adds to an attribute, which starts from 0 at each step.
template <sdk::Name name, class T = real> struct Sum {
  using Tag = sdk::Named<sdk::Access::sum, name, T>;
  T value;
};

/// In `update`: an attribute's value.
template <sdk::Name name, class T = real> struct Set {
  using Tag = sdk::Named<sdk::Access::set, name, T>;
  T value;
};

/// In either: what is added to the rate at which an attribute changes.
template <sdk::Name name, class T = real> struct Rate {
  using Tag = sdk::Named<sdk::Access::rate, name, T>;
  T value;
};

namespace sdk {

/// A value as a row of numbers.
template <class T> struct Parts {
  static_assert(Floating<T>, "an attribute or a history is a forcelink::real, or a Vec3 or a Row of them");
  static constexpr int count = 1;
  static constexpr bool turns = false;
  static void each_suffix(auto&& visit) { visit(""); }
  static FORCELINK_FUNCTION T read(const auto& in, int slot, auto /*turn*/) { return T(in[slot]); }
  template <class Real> static FORCELINK_FUNCTION void write(T value, Real* out) { *out = Real(value); }
};

template <Floating T> struct Parts<Vec3<T>> {
  static constexpr int count = 3;
  static constexpr bool turns = false;
  static void each_suffix(auto&& visit) { visit("_x"), visit("_y"), visit("_z"); }
  static FORCELINK_FUNCTION Vec3<T> read(const auto& in, int slot, auto /*turn*/) {
    return vector_at(in, slot);
  }
  template <class Real> static FORCELINK_FUNCTION void write(Vec3<T> value, Real* out) {
    out[0] = Real(value.x);
    out[1] = Real(value.y);
    out[2] = Real(value.z);
  }
};

template <class T> struct Parts<Quaternion<T>> {
  static constexpr int count = 4;
  static constexpr bool turns = !Floating<T>;
  static void each_suffix(auto&& visit) { visit("_w"), visit("_x"), visit("_y"), visit("_z"); }
  template <class Real>
  static FORCELINK_FUNCTION Quaternion<T> read(const auto& in, int slot, [[maybe_unused]] Vec3<Real> turn) {
    const Real w = in[slot];
    const Vec3<Real> v{in[slot + 1], in[slot + 2], in[slot + 3]};
    if constexpr (turns) {
      const Vec3<Real> dv = (turn * w + forcelink_scope::cross(turn, v)) * Real(0.5);
      return {{w, -forcelink_scope::dot(turn, v) / 2}, {v.x, dv.x}, {v.y, dv.y}, {v.z, dv.z}};
    } else {
      return {T(w), T(v.x), T(v.y), T(v.z)};
    }
  }
};

template <int size> struct Parts<Row<size>> {
  static_assert(size > 0 && size <= 100);
  static constexpr int count = size;
  static constexpr bool turns = false;
  static void each_suffix(auto&& visit) {
    for (int k = 0; k < size; ++k) {
      const char suffix[] = {'_', char('0' + k / 10), char('0' + k % 10), 0};
      visit(suffix);
    }
  }
  static FORCELINK_FUNCTION Row<size> read(const auto& in, int slot, auto /*turn*/) {
    Row<size> row{};
    for (int k = 0; k < size; ++k) row[k] = real(in[slot + k]);
    return row;
  }
  template <class Real> static FORCELINK_FUNCTION void write(const Row<size>& row, Real* out) {
    for (int k = 0; k < size; ++k) out[k] = Real(row[k]);
  }
};

template <class A> using PartsOf = Parts<typename A::Tag::Value>;

template <class A, Use use>
requires(A::Tag::access == Access::both &&
         (meets_another(use) || use == Use::neighbor || use == Use::triplet)) struct Argument<A, use>
    : Input<2 * PartsOf<A>::count, !A::Tag::is_motion> {
  static constexpr bool turns = PartsOf<A>::turns;
  static void describe(auto& to) {
    PartsOf<A>::each_suffix([&](const char* suffix) { to.input(FORCELINK_OF_I, A::Tag::text(), suffix); });
    PartsOf<A>::each_suffix([&](const char* suffix) { to.input(FORCELINK_OF_J, A::Tag::text(), suffix); });
  }
  static FORCELINK_FUNCTION A read(const auto& call, int slot) {
    return {PartsOf<A>::read(call.in, slot, call.turn),
            PartsOf<A>::read(call.in, slot + PartsOf<A>::count, decltype(call.turn){})};
  }
};

/// It lists what a Both does, and takes the third from the other neighbour's row.
template <class A>
requires(A::Tag::access == Access::three) struct Argument<A, Use::triplet>
    : Input<2 * PartsOf<A>::count, !A::Tag::is_motion> {
  static void describe(auto& to) {
    PartsOf<A>::each_suffix([&](const char* suffix) { to.input(FORCELINK_OF_I, A::Tag::text(), suffix); });
    PartsOf<A>::each_suffix([&](const char* suffix) { to.input(FORCELINK_OF_J, A::Tag::text(), suffix); });
  }
  static FORCELINK_FUNCTION A read(const auto& call, int slot) {
    const int others = slot + PartsOf<A>::count;
    return {PartsOf<A>::read(call.in, slot, call.turn), PartsOf<A>::read(call.in, others, call.turn),
            PartsOf<A>::read(call.in.of_k, others, call.turn)};
  }
};

template <class A, Use use>
requires(A::Tag::access == Access::own && use != Use::angle) struct Argument<A, use>
    : Input<PartsOf<A>::count, !A::Tag::is_motion> {
  static constexpr bool turns = PartsOf<A>::turns;
  static void describe(auto& to) {
    PartsOf<A>::each_suffix([&](const char* suffix) { to.input(FORCELINK_OF_I, A::Tag::text(), suffix); });
  }
  static FORCELINK_FUNCTION A read(const auto& call, int slot) {
    return {PartsOf<A>::read(call.in, slot, call.turn)};
  }
};

template <class A> struct Output {
  using Value = Parts<decltype(A::value)>;
  static constexpr int inputs = 0, outputs = Value::count;
  static constexpr bool allowed_in_energy = false, turns = false;
  static FORCELINK_FUNCTION A read(const auto& /*call*/, int /*slot*/) { return {}; }
  static FORCELINK_FUNCTION void write(const A& argument, auto* out) { Value::write(argument.value, out); }
};

template <Use use>
requires(use == Use::pair || use == Use::field) struct Argument<Torque&, use> : Output<Torque> {
  static void describe(auto& to) {
    for (int axis = 0; axis < 3; ++axis) to.output(FORCELINK_TORQUE);
  }
};

FORCELINK_FUNCTION constexpr bool can_write(Access access, Use use) {
  return use == Use::sum ? access == Access::sum || access == Access::rate
                         : is_update(use) && (access == Access::set || access == Access::rate);
}

template <class A, Use use>
requires(can_write(A::Tag::access, use)) struct Argument<A&, use> : Output<A> {
  static void describe(auto& to) {
    PartsOf<A>::each_suffix([&](const char* suffix) {
      to.output(A::Tag::access == Access::rate ? FORCELINK_RATE : FORCELINK_VALUE, A::Tag::text(), suffix);
    });
  }
};

template <class T> struct Argument<History<T>&, Use::pair> : Output<History<T>> {
  static constexpr int inputs = Parts<T>::count;
  static void describe(auto& to) {
    Parts<T>::each_suffix(
        [&](const char* /*suffix*/) { to.input(FORCELINK_HISTORY), to.output(FORCELINK_HISTORY); });
  }
  static FORCELINK_FUNCTION History<T> read(const auto& call, int slot) {
    return {Parts<T>::read(call.in, slot, call.turn)};
  }
};

}  // namespace sdk
}  // namespace FORCELINK_SDK
}  // namespace forcelink
