// Turns the values in a config into a law, on the host.
#pragma once

#include <cstdio>
#include <exception>
#include <limits>
#include <new>
#include <type_traits>
#include <vector>

#include <forcelink/sdk/law.hpp>

namespace forcelink {
inline namespace FORCELINK_SDK {
namespace sdk {

/// The parameter that is the data member `member` of Law.
template <class Law, auto member> struct Parameter {
  using Type = std::remove_reference_t<decltype(Law().*member)>;
  static_assert(std::is_arithmetic_v<Type> && !std::is_const_v<Type>,
                "a parameter must be a number or a bool, and not const");

  const char* name;

  /// A member with no initialiser is a required parameter. Constructing the law leaves its bytes as they
  /// were.
  static bool has_default() {
    const auto after_filling_with = [](int byte) {
      std::vector<unsigned char> bytes(sizeof(Law), byte);
      __asm__ volatile("" : : "r"(bytes.data()) : "memory");
      const Law* law = new (bytes.data()) Law;
      __asm__ volatile("" : : "r"(law) : "memory");
      return *reinterpret_cast<const volatile unsigned char*>(&(law->*member));
    };
    return after_filling_with(0) == after_filling_with(1);
  }

  [[nodiscard]] forcelink_parameter describe() const {
    return {sizeof(forcelink_parameter), !has_default(), name, static_cast<double>(Law().*member)};
  }

  /// Why the member cannot hold `value`, or null if it can.
  static const char* problem_with(double value) {
    using Limits = std::numeric_limits<Type>;
    if constexpr (same<Type, bool>) {
      if (value != 0 && value != 1) return "must be true or false";
    } else if constexpr (Limits::is_integer) {
      if (value != ::floor(value)) return "must be a whole number";
      if (value < double(Limits::min()) || value >= double(Limits::max()) + 1) return "is out of range";
    } else if constexpr (same<Type, float> || same<real, float>) {
      using Single = std::numeric_limits<float>;
      if (value != 0 && (::fabs(value) < Single::min() || ::fabs(value) > Single::max())) {
        return "is out of the range of single precision: use other units, or double precision";
      }
    }
    return nullptr;
  }

  bool assign(Law& law, double value, const forcelink_setup& setup) const {
    if (const char* problem = problem_with(value)) {
      std::snprintf(setup.message, setup.message_capacity, "%s = %g %s", name, value, problem);
      return false;
    }
    law.*member = static_cast<Type>(value);
    return true;
  }
};

template <class Law, class... Parameters>
int32_t prepare_law(const forcelink_setup& setup, void* storage, const Parameters&... parameters) noexcept {
  const auto refuse = [&](const char* problem) {
    std::snprintf(setup.message, setup.message_capacity, "%s", problem);
    return 1;
  };
  try {
    [[maybe_unused]] Law& law = *new (storage) Law();
    [[maybe_unused]] const double* value = setup.values;
    if (!(parameters.assign(law, *value++, setup) && ...)) return 1;
    if constexpr (!requires { &WithNames<Law>::prepare; }) {
      Setup context{setup.cutoff, setup.dt};
      if constexpr (requires { law.prepare(); }) {
        law.prepare();
      } else {
        law.prepare(context);
      }
      if (context.problem != nullptr) return refuse(context.problem);
    }
    return 0;
  } catch (const std::exception& error) {
    return refuse(error.what());
  } catch (...) {
    return refuse("its prepare() threw an exception");
  }
}

}  // namespace sdk
}  // namespace FORCELINK_SDK
}  // namespace forcelink
