// Turns the values in a config into a law, on the host.
#pragma once

#include <cstddef>
#include <cstdio>
#include <exception>
#include <limits>
#include <type_traits>

#include <forcelink/sdk/adapters.hpp>
#include <forcelink/sdk/unset_members.hpp>

namespace forcelink {
inline namespace FORCELINK_SDK {
namespace sdk {

/// Why a Type cannot hold `value` in a law whose arithmetic is Real, or null if it can.
template <class Type, class Real> const char* problem_with(double value) {
  using Limits = std::numeric_limits<Type>;
  if constexpr (same<Type, bool>) {
    if (value != 0 && value != 1) return "must be true or false";
  } else if constexpr (Limits::is_integer) {
    if (value != ::floor(value)) return "must be a whole number";
    if (value < double(Limits::min()) || value >= double(Limits::max()) + 1) return "is out of range";
  } else if constexpr (same<Type, float> || same<Real, float>) {
    using Single = std::numeric_limits<float>;
    if (value != 0 && (::fabs(value) < Single::min() || ::fabs(value) > Single::max())) {
      return "is out of the range of single precision: use other units, or double precision";
    }
  }
  return nullptr;
}

/// `name`, less the class that may qualify it. The member of a base class is listed as `Base::energy` if the
/// law has a function of that name.
constexpr const char* unqualified(const char* name) {
  for (const char* next = name; *next != 0; ++next) {
    if (*next == ':' || *next == ' ') name = next + 1;
  }
  return name;
}

/// The parameter that is the data member `member` of Law.
template <class Law, auto member> struct Parameter {
  using Type = std::remove_reference_t<decltype(std::declval<Law&>().*member)>;
  using Element = std::remove_extent_t<Type>;
  static constexpr bool is_plain = std::is_arithmetic_v<Element>;
  static constexpr bool is_text = same<Type, Text> || same<Type, File>;
  static_assert(!std::is_const_v<Element> &&
                    (is_plain || is_text || same<Type, Numbers> || same<Type, Array> || same<Type, Table>),
                "a parameter can be a number, a bool, a C array of them, or a forcelink::Array, Numbers, "
                "Table, Text or File, and not const");

  const char* name;

  [[nodiscard]] forcelink_parameter describe() const {
    forcelink_parameter description{sizeof description, FORCELINK_ARRAY, name, !has_default(), 0};
    if constexpr (std::is_arithmetic_v<Type>) {
      description.type = FORCELINK_NUMBER;
      description.default_value = static_cast<double>(Law().*member);
    }
    if constexpr (same<Type, Text>) description.type = FORCELINK_TEXT;
    if constexpr (same<Type, File> || same<Type, Table>) description.type = FORCELINK_FILE;
    return description;
  }

  template <class Real>
  void assign(Law& law, const forcelink_value* value, const forcelink_setup& engine) const {
    Type& target = law.*member;
    Setup setup(engine);
    if constexpr (is_plain) {
      constexpr std::size_t count = std::is_array_v<Type> ? std::extent_v<Type> : 1;
      if (value != nullptr && value->count != count)
        refuse(engine, "%s must have %zu numbers, not %u", name, count, value->count);
      auto* elements = reinterpret_cast<Element*>(&target);
      for (std::size_t k = 0; k < count; ++k) {
        elements[k] = checked<Element, Real>(
            value != nullptr ? value->numbers[k] : static_cast<double>(elements[k]), engine);
      }
    } else if constexpr (is_text) {
      if (value != nullptr) target.value = value->text;
    } else if constexpr (same<Type, Numbers>) {
      target.value = value;
    } else if constexpr (same<Type, Array>) {
      real* elements = setup.allocate(target, static_cast<int>(value->count));
      for (uint32_t k = 0; k < value->count; ++k)
        elements[k] = checked<real, Real>(value->numbers[k], engine);
    } else {
      setup.read(target, value->text);
    }
  }

  [[nodiscard]] const void* address_in(const Law& law) const { return &(law.*member); }

  /// Text and Numbers do not outlast `prepare`.
  void forget_value([[maybe_unused]] Law& law) const {
    if constexpr (is_text || same<Type, Numbers>) (law.*member).value = nullptr;
  }

 private:
  /// A member with no initialiser is a required parameter.
  static bool has_default() {
    const Law law = Law();
    if constexpr (is_text) return (law.*member).value != nullptr;
    if constexpr (same<Type, Numbers>) return true;
    return is_plain && has_initialiser<Law>(offset_in(law, &(law.*member)));
  }

  [[noreturn]] static void refuse(const forcelink_setup& engine, const char* format, auto... arguments) {
    std::snprintf(engine.message, engine.message_capacity, format, arguments...);
    throw Refusal{nullptr};
  }

  template <class Number, class Real> Number checked(double value, const forcelink_setup& engine) const {
    if (const char* problem = problem_with<Number, Real>(value))
      refuse(engine, "%s = %g %s", name, value, problem);
    return static_cast<Number>(value);
  }
};

/// A law that has a spectrum() can be summed over all periodic images.
template <class Law>
void declare_long_range([[maybe_unused]] const Law& law, [[maybe_unused]] const forcelink_setup& engine) {
  if constexpr (
      requires { law.spectrum(1.0, 1.0); } && requires { Weight{law.weight()}; }) {
    static_assert(
        requires { law.short_range(1.0, 1.0); },
        "a long-range law needs: double short_range(double r, double alpha) const");
    if (engine.size <= offsetof(forcelink_setup, declare_long_range)) return;
    const Weight weight = law.weight();
    const forcelink_long_range parts{sizeof parts, weight.attribute, weight.factor,
                                     [](const void* its, double r, double alpha) -> double {
                                       return static_cast<const Law*>(its)->short_range(r, alpha);
                                     },
                                     [](const void* its, double k, double alpha) -> double {
                                       return static_cast<const Law*>(its)->spectrum(k, alpha);
                                     }};
    engine.declare_long_range(&engine, &parts);
  }
}

template <class Kind, class... Parameters>
int32_t prepare_law(const forcelink_setup& engine, void* storage, const Parameters&... parameters) noexcept {
  using Law = typename Kind::Law;
  const auto refuse = [&](const char* reason) {
    if (reason != nullptr) std::snprintf(engine.message, engine.message_capacity, "%s", reason);
    return 1;
  };
  try {
    [[maybe_unused]] Law& law = *new (storage) Law();
    [[maybe_unused]] const forcelink_value* const* value = engine.values;
    (parameters.template assign<typename Kind::Real>(law, *value++, engine), ...);
    Setup setup(engine);
    if constexpr (HasObject<Law>) setup.allocate(law.forcelink_storage, sizeof(typename Law::Object));
    if constexpr (requires { law.prepare(); }) {
      law.prepare();
    } else if constexpr (!requires { &WithNames<Law>::prepare; }) {
      static_assert(
          requires { law.prepare(setup); },
          "prepare() must be public, and take nothing or a forcelink::Setup&");
      law.prepare(setup);
    }
    constexpr bool was_prepared = !requires { &WithNames<Law>::prepare; };
    const auto is_listed = [&]([[maybe_unused]] const void* member) {
      return (false || ... || (member == parameters.address_in(law)));
    };
    if (const char* const name = unset_member(law, was_prepared, is_listed)) {
      std::snprintf(
          engine.message, engine.message_capacity,
          "its member \"%s\" never gets a value. List it in the FORCELINK_ macro, so that \"params\" "
          "can set it; or give it an initialiser; or set it in prepare()",
          name);
      return 1;
    }
    declare_long_range(law, engine);
    (parameters.forget_value(law), ...);
    return 0;
  } catch (const Refusal& refusal) {
    return refuse(refusal.reason);
  } catch (const std::exception& error) {
    return refuse(error.what());
  } catch (...) {
    return refuse("its prepare() threw an exception");
  }
}

}  // namespace sdk
}  // namespace FORCELINK_SDK
}  // namespace forcelink
