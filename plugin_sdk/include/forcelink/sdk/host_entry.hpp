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

struct Identity {
  const char *name, *model;
  void (*host_function)();
  const char *device_function, *device_pointer, *device_lifetime;
};

template <class Law> int32_t host_lifetime(const void* law, int32_t begin) noexcept try {
  static_cast<const Law*>(law)->set_lifetime(begin != 0);
  return 0;
} catch (...) {
  return 1;
}

class Registration {
 public:
  /// `with_parameters(f)` returns f(0, parameter...), and captures nothing.
  template <class Kind, class WithParameters>
  Registration(Kind /*kind*/, const Identity& identity, WithParameters with_parameters) {
    using Law = typename Kind::Law;
    bool uses_float = Kind::Energy::uses_float || Kind::Force::uses_float;
    with_parameters([&](int /*zero*/, const auto&... parameter) {
      parameters_ = {parameter.describe()...};
      uses_float =
          (uses_float || ... || same<typename std::remove_reference_t<decltype(parameter)>::Element, float>);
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
        .precision = 8 * sizeof(typename Kind::Real),
        .flags = (Kind::Energy::exists ? uint32_t{FORCELINK_HAS_ENERGY} : 0U) |
                 (uses_float ? uint32_t{FORCELINK_USES_FLOAT} : 0U),
        .name = identity.name,
        .needs = needs_.data(),
        .parameters = parameter_list_.data(),
        .law_size = sizeof(Law),
        .law_alignment = alignof(Law),
        .prepare = [](const forcelink_setup* setup, void* law) -> int32_t {
          return WithParameters()([&](int /*zero*/, const auto&... parameter) {
            return prepare_law<Kind>(*setup, law, parameter...);
          });
        },
        .cpu = batch_functions<Kind>,
        .image = device_image,
        .device_function = identity.device_function,
        .device_pointer = identity.device_pointer,
        .model = identity.model,
        .host_function = identity.host_function,
        .lifetime = nullptr,
        .device_lifetime = identity.device_lifetime,
    };
    if constexpr (HasObject<Law>) force_.lifetime = host_lifetime<Law>;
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

#define FORCELINK_QUOTE(symbol) FORCELINK_QUOTE_EXPANDED(symbol)
#define FORCELINK_QUOTE_EXPANDED(symbol) #symbol

#define FORCELINK_REGISTER_AS(Kind, bits, Real, id, name, model, address, parameters) \
  static const ::forcelink::sdk::Registration FORCELINK_SYMBOL(function, id, bits)(   \
      ::forcelink::sdk::Kind<FORCELINK_LAW(id), Real>{},                              \
      {name, model, reinterpret_cast<void (*)()>(address),                            \
       FORCELINK_QUOTE(FORCELINK_SYMBOL(function, id, bits)),                         \
       FORCELINK_QUOTE(FORCELINK_SYMBOL(pointer, id, bits)),                          \
       FORCELINK_QUOTE(FORCELINK_SYMBOL(lifetime, id, bits))},                        \
      [](auto&& forcelink_use) { return forcelink_use(0 FORCELINK_OPEN parameters); });

#define FORCELINK_REGISTER_Object(...) FORCELINK_REGISTER_AS(Pair, __VA_ARGS__)
#define FORCELINK_REGISTER_Field(...) FORCELINK_REGISTER_AS(Field, __VA_ARGS__)
