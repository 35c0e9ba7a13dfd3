// Makes laws of the other things that an author can register: functions, families of them, and classes.
#pragma once

#ifndef __CUDACC_RTC__
#include <new>
#endif

#include <forcelink/sdk/law.hpp>
#include <forcelink/sdk/setup.hpp>

namespace forcelink {
inline namespace FORCELINK_SDK {

/// The base of a pair force that is a class. Its object is constructed on each device, from its `Parameters`
/// if it has a struct of that name, and destroyed there. It is never copied.
class PairModel {
 public:
  PairModel() = default;
  PairModel(const PairModel&) = delete;
  PairModel& operator=(const PairModel&) = delete;
  __device__ virtual ~PairModel() {}  // NOLINT(modernize-use-equals-default): nvcc would warn

  /// Positive repels.
  [[nodiscard]] __device__ virtual real force(real r) const = 0;
  [[nodiscard]] __device__ virtual real energy(real /*r*/) const { return 0; }
};

namespace sdk {

template <auto function, class Result, class... Arguments> struct Forwarder {
  __device__ __forceinline__ Result force(Arguments... arguments) const { return function(arguments...); }
};
template <auto function, class Result, class... Arguments>
__device__ Forwarder<function, Result, Arguments...> forwarder_to(Result (*)(Arguments...));

template <auto function> using FunctionLaw = decltype(forwarder_to<function>(function));

// Catches a function that reads past `p`. Only here: g++ raises false alarms in standard containers.
#if defined(__GNUC__) && !defined(__CUDACC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Warray-bounds"
#endif
template <auto function, int count, class Result, class Distance, class Number, class... Inputs>
struct FamilyMember {
  Number p[count];

  __device__ __forceinline__ Result force(Distance r, Inputs... inputs) const {
    return function(r, p, inputs...);
  }
};
#if defined(__GNUC__) && !defined(__CUDACC__)
#pragma GCC diagnostic pop
#endif

template <auto function, int count, class Result, class Distance, class Number, class... Inputs>
__device__ FamilyMember<function, count, Result, Distance, Number, Inputs...> takes_r_and_a_pointer_to_const(
    Result (*)(Distance, const Number*, Inputs...));

template <auto function, int count>
using FamilyLaw = decltype(takes_r_and_a_pointer_to_const<function, count>(function));

template <class Class> struct ParametersOf {};
template <class Class>
requires requires { typename Class::Parameters; }
struct ParametersOf<Class> : Class::Parameters {};

/// The object's type is known here, so the call into it is direct and can be inlined. Its own virtual calls
/// go through the table that it got on this device.
template <class Class, bool with_energy = !same<decltype(&Class::energy), decltype(&PairModel::energy)>>
struct ObjectLaw : ParametersOf<Class> {
  static_assert(__is_base_of(PairModel, Class), "the class must derive from forcelink::PairModel");
  static_assert(alignof(Class) <= 16, "a class can be aligned to 16 bytes at most");
  static_assert(
      !requires { &Class::prepare; }, "prepare() runs before there is an object: put it in Parameters");
  using Object = Class;

  Buffer<unsigned char> forcelink_storage;

  __device__ __forceinline__ Class* object() const {
    return reinterpret_cast<Class*>(const_cast<unsigned char*>(forcelink_storage.begin()));
  }
  __device__ __forceinline__ real force(real r) const { return object()->Class::force(r); }

  __device__ void set_lifetime(bool begin) const {
    if (!begin) {
      object()->~Class();
    } else if constexpr (requires { typename Class::Parameters; }) {
      new (static_cast<void*>(object())) Class(static_cast<const typename Class::Parameters&>(*this));
    } else {
      new (static_cast<void*>(object())) Class();
    }
  }
};

template <class Class> struct ObjectLaw<Class, true> : ObjectLaw<Class, false> {
  __device__ __forceinline__ real energy(real r) const { return this->object()->Class::energy(r); }
};

/// The engine reads an event's rate where it would read a force; of a field's, along x.
template <class Law, class Result, class... Arguments> struct PairEvent : Law {
  __device__ __forceinline__ Result force(Arguments... arguments) const { return Law::rate(arguments...); }
};
template <class Law, class Result, class... Arguments> struct ParticleEvent : Law {
  __device__ __forceinline__ Vec3<Result> force(Arguments... arguments) const {
    return {Law::rate(arguments...), 0, 0};
  }
};
template <template <class...> class Adapter, class Law, class Owner, class Result, class... Arguments>
__device__ Adapter<Law, Result, Arguments...> takes_a_const_rate(Result (Owner::*)(Arguments...) const);

template <class Law> using PairEventLaw = decltype(takes_a_const_rate<PairEvent, Law>(&Law::rate));
template <class Law> using ParticleEventLaw = decltype(takes_a_const_rate<ParticleEvent, Law>(&Law::rate));

template <class Law>
concept HasObject = requires(Law law) {
  law.forcelink_storage;
};

}  // namespace sdk
}  // namespace FORCELINK_SDK
}  // namespace forcelink
