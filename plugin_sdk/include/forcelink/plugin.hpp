// The one header that a plugin includes. docs/forces.md is the guide to it.
#pragma once

#include <forcelink/sdk/std.hpp>

#ifdef __CUDACC__
#include <forcelink/sdk/device_entry.hpp>
#else
#include <forcelink/sdk/host_entry.hpp>
#endif

/// Registers the pair force `name`, given by the struct Law. The arguments after Law are its parameters: data
/// members that a config can set. One with no initialiser is required.
///
/// Law has `template <class T> T energy(T r) const`, or `real force(real r) const`, or both.
#define FORCELINK_PAIR_POTENTIAL(name, Law, ...)                                                             \
  FORCELINK_REGISTER_PAIR(#name, FORCELINK_SYMBOL(_function_##name), FORCELINK_SYMBOL(_pointer_##name), Law, \
                          __VA_ARGS__)

/// Registers a function from distance to force under its own name. A positive force repels.
#define FORCELINK_PAIR_FORCE(function) \
  FORCELINK_PAIR_POTENTIAL(function, ::forcelink::sdk::FunctionLaw<function>)

/// Registers the field `name`. Law has `template <class T> T energy(Vec3<T> position) const`, or
/// `Vec3<real> force(Vec3<real> position) const`, or both. Fields always run in double precision.
#if FORCELINK_PRECISION == 64
#define FORCELINK_FIELD(name, Law, ...)                                                                  \
  FORCELINK_REGISTER_FIELD(#name, FORCELINK_SYMBOL(_function_##name), FORCELINK_SYMBOL(_pointer_##name), \
                           Law, __VA_ARGS__)
#else
#define FORCELINK_FIELD(name, Law, ...) static_assert(true)
#endif

// The prefix holds the ABI version, the precision and the plugin's identity. So a mismatch fails to link,
// where a wrong signature under a right name would link and then misbehave.
#define FORCELINK_SYMBOL(suffix) FORCELINK_PASTE(FORCELINK_PREFIX, suffix)
