// What registering a force means on the host: a description of it, in the list that the plugin exports.
#pragma once

#include <vector>

#include <forcelink/sdk/cpu_batch.hpp>
#include <forcelink/sdk/parameters.hpp>

/// The plugin's forces at both precisions, ending with null.
inline std::vector<const forcelink_force*>& forcelink_registered_forces() {
  static std::vector<const forcelink_force*> forces{nullptr};
  return forces;
}

/// Weak, so that the first of a plugin's object files supplies it.
extern "C" __attribute__((weak, visibility("default"))) const forcelink_plugin*
forcelink_plugin_entry() {  // NOLINT(misc-definitions-in-headers)
  static const forcelink_plugin plugin{FORCELINK_ABI_VERSION, sizeof plugin,
                                       forcelink_registered_forces().data()};
  return &plugin;
}

namespace forcelink {
inline namespace FORCELINK_SDK {
namespace sdk {

/// The device code at this precision, or null. The plugin builder defines it.
extern const forcelink_image* const device_image;

class Registration {
 public:
  /// `with_parameters(f)` returns f(parameter...), and captures nothing.
  template <class Kind, class WithParameters>
  Registration(Kind /*kind*/, const char* name, const char* device_function, const char* device_pointer,
               WithParameters with_parameters) {
    using Law = typename Kind::Law;
    bool uses_float = Kind::Energy::uses_float || Kind::Force::uses_float;
    with_parameters([&](const auto&... parameter) {
      parameters_ = {parameter.describe()...};
      uses_float =
          (uses_float || ... || same<typename std::remove_reference_t<decltype(parameter)>::Type, float>);
    });
    for (const forcelink_parameter& parameter : parameters_) parameter_list_.push_back(&parameter);
    parameter_list_.push_back(nullptr);

    const auto add_need = [&](const char* need) { needs_.push_back(need); };
    Kind::Energy::for_each_need(add_need);
    Kind::Force::for_each_need(add_need);
    needs_.push_back(nullptr);

    force_ = {
        .size = sizeof force_,
        .kind = Kind::kind,
        .precision = FORCELINK_PRECISION,
        .flags =
            (Kind::Energy::exists ? FORCELINK_HAS_ENERGY : 0U) | (uses_float ? FORCELINK_USES_FLOAT : 0U),
        .name = name,
        .needs = needs_.data(),
        .parameters = parameter_list_.data(),
        .law_size = sizeof(Law),
        .law_alignment = alignof(Law),
        .prepare = [](const forcelink_setup* setup, void* law) -> int32_t {
          return WithParameters()(
              [&](const auto&... parameter) { return prepare_law<Law>(*setup, law, parameter...); });
        },
        .cpu = batch_functions<Kind>,
        .image = device_image,
        .device_function = device_function,
        .device_pointer = device_pointer,
    };
    auto& forces = forcelink_registered_forces();
    forces.insert(forces.end() - 1, &force_);
  }

  Registration(const Registration&) = delete;
  Registration& operator=(const Registration&) = delete;

 private:
  std::vector<forcelink_parameter> parameters_;
  std::vector<const forcelink_parameter*> parameter_list_;
  std::vector<const char*> needs_;
  forcelink_force force_{};
};

}  // namespace sdk
}  // namespace FORCELINK_SDK
}  // namespace forcelink

// FORCELINK_PARAMETERS(Law, a, b) is a Parameter for a and one for b. Each rescan allows one more, up to 64.
#define FORCELINK_PARAMETERS(Law, ...) __VA_OPT__(FORCELINK_RESCAN_64(FORCELINK_PARAMETER(Law, __VA_ARGS__)))
#define FORCELINK_PARAMETER(Law, member, ...)                         \
  ::forcelink::sdk::Parameter<Law, &Law::member>{#member} __VA_OPT__( \
      , FORCELINK_NEXT_PARAMETER FORCELINK_PARENTHESES(Law, __VA_ARGS__))
#define FORCELINK_NEXT_PARAMETER() FORCELINK_PARAMETER
#define FORCELINK_PARENTHESES ()
#define FORCELINK_RESCAN_64(...) \
  FORCELINK_RESCAN_16(FORCELINK_RESCAN_16(FORCELINK_RESCAN_16(FORCELINK_RESCAN_16(__VA_ARGS__))))
#define FORCELINK_RESCAN_16(...) \
  FORCELINK_RESCAN_4(FORCELINK_RESCAN_4(FORCELINK_RESCAN_4(FORCELINK_RESCAN_4(__VA_ARGS__))))
#define FORCELINK_RESCAN_4(...) \
  FORCELINK_RESCAN(FORCELINK_RESCAN(FORCELINK_RESCAN(FORCELINK_RESCAN(__VA_ARGS__))))
#define FORCELINK_RESCAN(...) __VA_ARGS__
#define FORCELINK_TEXT(symbol) #symbol

#define FORCELINK_REGISTER(Kind, name, function, pointer, Law, ...)                           \
  static const ::forcelink::sdk::Registration function(                                       \
      ::forcelink::sdk::Kind<Law>{}, name, FORCELINK_TEXT(function), FORCELINK_TEXT(pointer), \
      [](auto&& forcelink_use) { return forcelink_use(FORCELINK_PARAMETERS(Law, __VA_ARGS__)); })

#define FORCELINK_REGISTER_PAIR(...) FORCELINK_REGISTER(Pair, __VA_ARGS__)
#define FORCELINK_REGISTER_FIELD(...) FORCELINK_REGISTER(Field, __VA_ARGS__)
