// The macros under those of plugin.hpp.
#pragma once

#ifdef __CUDACC__
#include <forcelink/sdk/device_entry.hpp>
#else
#include <forcelink/sdk/host_entry.hpp>
#endif

// A symbol holds the ABI version, the plugin's identity and the precision. So a mismatch fails to link, where
// a wrong signature under a right name would link and then misbehave.
#define FORCELINK_SYMBOL(what, id, bits) FORCELINK_PASTE(FORCELINK_PREFIX, _##what##id##_f##bits)
#define FORCELINK_LAW(id) forcelink_law##id

#define FORCELINK_REGISTER_Pair(...) FORCELINK_REGISTER_AS(Pair, __VA_ARGS__)
#define FORCELINK_REGISTER_ManyBody(...) FORCELINK_REGISTER_AS(ManyBody, __VA_ARGS__)
#define FORCELINK_REGISTER_Bond(...) FORCELINK_REGISTER_AS(Bond, __VA_ARGS__)
#define FORCELINK_REGISTER_Angle(...) FORCELINK_REGISTER_AS(Angle, __VA_ARGS__)
#define FORCELINK_REGISTER_Dihedral(...) FORCELINK_REGISTER_AS(Dihedral, __VA_ARGS__)

#if FORCELINK_PRECISION == 32 || defined(FORCELINK_DRIVER)
#define FORCELINK_IN_SINGLE(Kind, ...) FORCELINK_REGISTER_##Kind(32, float, __VA_ARGS__)
#else
#define FORCELINK_IN_SINGLE(...)
#endif
#if FORCELINK_PRECISION == 64
#define FORCELINK_IN_DOUBLE(Kind, ...) FORCELINK_REGISTER_##Kind(64, double, __VA_ARGS__)
#else
#define FORCELINK_IN_DOUBLE(...)
#endif

/// Takes the kind, a token that is unique in the plugin, the name, the model, the host address and the
/// parameters.
#define FORCELINK_IN_BOTH(...) FORCELINK_IN_SINGLE(__VA_ARGS__) FORCELINK_IN_DOUBLE(__VA_ARGS__)
#define FORCELINK_NO_ADDRESS static_cast<void (*)()>(nullptr)
#define FORCELINK_OPEN(...) __VA_ARGS__

/// `law` is a type in parentheses, since it may hold commas.
#define FORCELINK_POTENTIAL(Kind, id, name, law, ...)                                                     \
  using FORCELINK_LAW(id) = FORCELINK_OPEN law;                                                           \
  FORCELINK_IN_BOTH(Kind, id, name, nullptr, FORCELINK_NO_ADDRESS, FORCELINK_PARAMETERS(id, __VA_ARGS__)) \
  static_assert(true)

#define FORCELINK_PARAMETERS(id, ...) \
  (FORCELINK_FOR_EACH(FORCELINK_PARAMETER, FORCELINK_LAW(id), __VA_ARGS__))
#define FORCELINK_PARAMETER(Law, member) \
  , ::forcelink::sdk::Parameter<Law, &Law::member> { ::forcelink::sdk::unqualified(#member) }

#define FORCELINK_FAMILY_MEMBER(family, function) FORCELINK_MEMBER_OF(FORCELINK_OPEN family, function)
#define FORCELINK_MEMBER_OF(...) FORCELINK_MEMBER_OF_EXPANDED(__VA_ARGS__)
#define FORCELINK_MEMBER_OF_EXPANDED(name, count, function)                                     \
  using FORCELINK_LAW(_##name##_has_##function) = ::forcelink::sdk::FamilyLaw<function, count>; \
  FORCELINK_IN_BOTH(Pair, _##name##_has_##function, #name, #function, function,                 \
                    (FORCELINK_PARAMETER(FORCELINK_LAW(_##name##_has_##function), p)))

// FORCELINK_FOR_EACH(MACRO, x, a, b) is MACRO(x, a) MACRO(x, b). Each rescan allows one more, up to 64.
#define FORCELINK_FOR_EACH(MACRO, x, ...) \
  __VA_OPT__(FORCELINK_RESCAN_64(FORCELINK_EACH(MACRO, x, __VA_ARGS__)))
#define FORCELINK_EACH(MACRO, x, first, ...) \
  MACRO(x, first) __VA_OPT__(FORCELINK_EACH_AGAIN FORCELINK_PARENTHESES(MACRO, x, __VA_ARGS__))
#define FORCELINK_EACH_AGAIN() FORCELINK_EACH
#define FORCELINK_PARENTHESES ()
#define FORCELINK_RESCAN_64(...) \
  FORCELINK_RESCAN_16(FORCELINK_RESCAN_16(FORCELINK_RESCAN_16(FORCELINK_RESCAN_16(__VA_ARGS__))))
#define FORCELINK_RESCAN_16(...) \
  FORCELINK_RESCAN_4(FORCELINK_RESCAN_4(FORCELINK_RESCAN_4(FORCELINK_RESCAN_4(__VA_ARGS__))))
#define FORCELINK_RESCAN_4(...) \
  FORCELINK_RESCAN(FORCELINK_RESCAN(FORCELINK_RESCAN(FORCELINK_RESCAN(__VA_ARGS__))))
#define FORCELINK_RESCAN(...) __VA_ARGS__
