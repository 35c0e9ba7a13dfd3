// The one header that a plugin includes. docs/forces.md is the guide to it.
#pragma once

#include <forcelink/sdk/register.hpp>

#ifndef FORCELINK_DRIVER
#include <forcelink/sdk/std.hpp>
#endif
#ifdef FORCELINK_UNWRAPPED
using forcelink_scope::cross, forcelink_scope::dot, forcelink_scope::max, forcelink_scope::min,
    forcelink_scope::norm;  // NOLINT(misc-unused-using-decls)
#endif

// NOLINTBEGIN(bugprone-macro-parentheses)

/// Registers the pair force `name`, given by the struct Law. The arguments after Law are its parameters: data
/// members that a config can set. One with no initialiser is required.
///
/// Law has `template <class T> T energy(T r) const`, or `real force(real r) const`, or both. Either may take
/// the separation as a Vec3 instead, and then any of the types in sdk/inputs.hpp and sdk/attributes.hpp. It
/// may also have a `sum` over neighbours and an `update` of each particle, which run first.
#define FORCELINK_PAIR_POTENTIAL(name, Law, ...) FORCELINK_POTENTIAL(Pair, _##name, #name, (Law), __VA_ARGS__)

/// The same for a force that serves only bonds. A pair force can serve them too.
#define FORCELINK_BOND_POTENTIAL(name, Law, ...) FORCELINK_POTENTIAL(Bond, _##name, #name, (Law), __VA_ARGS__)

/// The same for an angle. Law takes theta, from 0 to pi, in place of r, and its force is -dU/dtheta.
#define FORCELINK_ANGLE_POTENTIAL(name, Law, ...) \
  FORCELINK_POTENTIAL(Angle, _##name, #name, (Law), __VA_ARGS__)

/// The same for a dihedral or an improper. Law takes phi, from -pi to pi, and its force is -dU/dphi.
#define FORCELINK_DIHEDRAL_POTENTIAL(name, Law, ...) \
  FORCELINK_POTENTIAL(Dihedral, _##name, #name, (Law), __VA_ARGS__)

/// The same for an energy of many particles, whose forces are derived. Law has `triplet`; or `bond_sum` and
/// `bond_energy`; or `density` and `embedding`; or `neighborhood`; and perhaps the `energy` of a pair too.
/// docs/many_body.md is the guide to it.
#define FORCELINK_MANY_BODY_POTENTIAL(name, Law, ...) \
  FORCELINK_POTENTIAL(ManyBody, _##name, #name, (Law), __VA_ARGS__)

/// Registers a function from distance to force under its own name. A positive force repels.
#define FORCELINK_PAIR_FORCE(function)                                        \
  using FORCELINK_LAW(_##function) = ::forcelink::sdk::FunctionLaw<function>; \
  FORCELINK_IN_BOTH(Pair, _##function, #function, nullptr, function, ())      \
  static_assert(true)

/// Registers the functions after `count` as the family `name`. Each is `real f(real r, const real* p)` and
/// gives the force, where the parameter `p` has `count` numbers.
#define FORCELINK_PAIR_FAMILY(name, count, ...) \
  FORCELINK_FOR_EACH(FORCELINK_FAMILY_MEMBER, (name, count), __VA_ARGS__) static_assert(true)

/// Registers the pair force `name`, given by a class derived from forcelink::PairModel. The arguments after
/// it are members of its struct `Parameters`, which its constructor takes.
#define FORCELINK_PAIR_CLASS(name, Class, ...) \
  FORCELINK_POTENTIAL(Object, _##name, #name, (::forcelink::sdk::ObjectLaw<Class>), __VA_ARGS__)

/// Registers the field `name`. Law has `template <class T> T energy(Vec3<T> position) const`, or
/// `Vec3<real> force(Vec3<real> position) const`, or both. Fields always run in double precision.
#define FORCELINK_FIELD(name, Law, ...)                                     \
  using FORCELINK_LAW(_##name) = Law;                                       \
  FORCELINK_IN_DOUBLE(Field, _##name, #name, nullptr, FORCELINK_NO_ADDRESS, \
                      FORCELINK_PARAMETERS(_##name, __VA_ARGS__))           \
  static_assert(true)

/// Registers an observable, which gives each particle quantities: Law has a `sum` over neighbours, an
/// `update` that sets them, or both, and no force. docs/observables.md is the guide to it.
#define FORCELINK_OBSERVABLE(name, Law, ...) FORCELINK_POTENTIAL(Pair, _##name, #name, (Law), __VA_ARGS__)

/// Registers the test of an event of pairs or bonds. Law has `real rate(real r, ...) const`, a probability
/// per time, with the further arguments that a force may take. docs/events.md is the guide to it.
#define FORCELINK_PAIR_EVENT(name, Law, ...) \
  FORCELINK_POTENTIAL(Pair, _##name, #name, (::forcelink::sdk::PairEventLaw<Law>), __VA_ARGS__)

/// The same for an event of single particles. Law has `real rate(Vec3<real> position, ...) const`.
#define FORCELINK_PARTICLE_EVENT(name, Law, ...) \
  FORCELINK_FIELD(name, ::forcelink::sdk::ParticleEventLaw<Law>, __VA_ARGS__)

// NOLINTEND(bugprone-macro-parentheses)
