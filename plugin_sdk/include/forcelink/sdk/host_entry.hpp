// What registering a force means on the host: a description of it, in the list that the plugin exports.
#pragma once

#include <forcelink/sdk/abi_lists.hpp>
#include <forcelink/sdk/cpu_batch.hpp>
#include <forcelink/sdk/parameters.hpp>

/// Lists the plugin's forces at both precisions.
inline forcelink_plugin forcelink_this_plugin{FORCELINK_ABI_VERSION, sizeof(forcelink_plugin),
                                              forcelink::abi_lists::empty_list<forcelink_force>};

// Each of a plugin's object files defines the entry point, and the first supplies it.
#if defined(_MSC_VER)
#define FORCELINK_ENTRY inline __declspec(dllexport)
#elif defined(_WIN32)
#define FORCELINK_ENTRY inline __attribute__((used, dllexport))
#else
#define FORCELINK_ENTRY __attribute__((weak, visibility("default")))
#endif

extern "C" FORCELINK_ENTRY const forcelink_plugin*
forcelink_plugin_entry() {  // NOLINT(misc-definitions-in-headers)
  return &forcelink_this_plugin;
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

template <class Law> constexpr bool is_reciprocal() {
  if constexpr (requires { Law::reciprocal; }) {
    return Law::reciprocal;
  } else {
    return true;
  }
}

template <class Law> int32_t host_lifetime(const void* law, int32_t begin) noexcept try {
  static_cast<const Law*>(law)->set_lifetime(begin != 0);
  return 0;
} catch (...) {
  return 1;
}

/// Collects a force's parameters, and what its routines read and write, in the ABI's lists.
class Description {
 public:
  void add_parameter(const forcelink_parameter& parameter) {
    storage.append(parameters, storage.keep(parameter));
  }

  template <class Stage> void add_routine(forcelink_stage stage) {
    if constexpr (Stage::exists) {
      const auto* const none = abi_lists::empty_list<forcelink_slot>;
      routine_ = storage.keep(forcelink_routine{sizeof(forcelink_routine), stage, none, none});
      Stage::describe(*this);
      storage.append(routines, routine_);
    }
  }

  void need(const char* input) { storage.append(needs, input); }
  void input(forcelink_role role, const char* stem = "", const char* suffix = "") {
    storage.append(routine_->inputs, slot(role, stem, suffix));
  }
  void output(forcelink_role role, const char* stem = "", const char* suffix = "") {
    storage.append(routine_->outputs, slot(role, stem, suffix));
  }

  const char* name = "";  ///< of the force
  abi_lists::Storage storage;
  const forcelink_parameter* const* parameters = abi_lists::empty_list<forcelink_parameter>;
  const char* const* needs = abi_lists::empty_list<char>;
  const forcelink_routine* const* routines = abi_lists::empty_list<forcelink_routine>;

 private:
  const forcelink_slot* slot(forcelink_role role, const char* stem, const char* suffix) {
    const std::size_t size = std::strlen(stem) + std::strlen(suffix) + 1;
    char* const joined = storage.allocate<char>(size);
    std::snprintf(joined, size, "%s%s", stem, suffix);
    return storage.keep(forcelink_slot{sizeof(forcelink_slot), role, joined});
  }

  forcelink_routine* routine_ = nullptr;
};

class Registration {
 public:
  /// `with_parameters(f)` returns f(0, parameter...), and captures nothing.
  template <class Kind, class WithParameters>
  Registration(Kind /*kind*/, const Identity& identity, WithParameters with_parameters) {
    using Law = typename Kind::Law;
    bool uses_float = Kind::uses_float;
    with_parameters([&](int /*zero*/, const auto&... parameter) {
      (description_.add_parameter(parameter.describe()), ...);
      uses_float =
          (uses_float || ... || same<typename std::remove_reference_t<decltype(parameter)>::Element, float>);
    });

    description_.name = identity.name;
    description_.add_routine<Kind>(FORCELINK_STAGE_FORCE);
    description_.add_routine<SumStage<Kind>>(FORCELINK_STAGE_SUM);
    description_.add_routine<UpdateStage<Kind>>(FORCELINK_STAGE_UPDATE);
    if constexpr (HasNeighborhood<Kind>)
      description_.add_routine<typename Kind::Around>(FORCELINK_STAGE_NEIGHBORHOOD);

    force_ = {
        .size = sizeof force_,
        .kind = Kind::kind,
        .precision = 8 * sizeof(typename Kind::Real),
        .flags = (Kind::has_energy ? uint32_t{FORCELINK_HAS_ENERGY} : 0U) |
                 (is_reciprocal<Law>() ? 0U : uint32_t{FORCELINK_NOT_RECIPROCAL}) |
                 (Kind::holds_sums_fixed ? uint32_t{FORCELINK_HOLDS_SUMS_FIXED} : 0U) |
                 (uses_float ? uint32_t{FORCELINK_USES_FLOAT} : 0U),
        .name = identity.name,
        .needs = description_.needs,
        .parameters = description_.parameters,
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
        .routines = description_.routines,
    };
    if constexpr (HasObject<Law>) force_.lifetime = host_lifetime<Law>;
    description_.storage.append(forcelink_this_plugin.forces, &force_);
  }

  Registration(const Registration&) = delete;
  Registration& operator=(const Registration&) = delete;

 private:
  Description description_;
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
