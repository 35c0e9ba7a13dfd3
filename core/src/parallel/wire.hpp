// Any plain value as bytes, for another rank of the same program. An address means nothing there, so a
// pointer or a function arrives as null.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <ranges>
#include <tuple>
#include <variant>

#include <boost/pfr/core.hpp>
#include <forcelink/forces.hpp>

#include "parallel/shared_inputs.hpp"
#include "text/packing.hpp"

namespace forcelink::wire {

template <class T, template <class...> class Template> inline constexpr bool is = false;
template <class... Arguments, template <class...> class Template>
inline constexpr bool is<Template<Arguments...>, Template> = true;

/// What a Packer takes in one piece.
template <class T>
concept Flat = (std::is_trivially_copyable_v<T> && !is<T, std::tuple>) ||
               (std::ranges::contiguous_range<T> && std::is_trivially_copyable_v<typename T::value_type>);

template <class T> decltype(auto) fields_of(T& value) {
  using Plain = std::remove_const_t<T>;
  if constexpr (is<Plain, std::tuple> || is<Plain, std::pair>) {
    return (value);
  } else if constexpr (std::is_same_v<Plain, Cutoff>) {
    auto& [distance, attribute, times, per_pair] = value;
    return std::tie(distance, attribute, times, per_pair);
  } else if constexpr (std::is_same_v<Plain, Value>) {
    auto& [content, folder, inputs] = value;
    return std::tie(content, folder, inputs);
  } else {
    return boost::pfr::structure_tie(value);
  }
}

template <class T> void put(Packer& out, const T& value) {
  if constexpr (std::is_pointer_v<T> || is<T, std::function>) {
    return;
  } else if constexpr (Flat<T>) {
    out(value);
  } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
    out(value.native());
  } else if constexpr (std::is_same_v<T, std::shared_ptr<ForceInputs>>) {
    put(out, reference_to(value));
  } else if constexpr (is<T, std::variant>) {
    out(value.index());
    std::visit([&](const auto& choice) { put(out, choice); }, value);
  } else if constexpr (is<T, std::optional>) {
    out(value.has_value());
    if (value) put(out, *value);
  } else if constexpr (std::ranges::range<T>) {
    out(value.size());
    for (const typename T::value_type& element : value) put(out, element);
  } else {
    std::apply([&](const auto&... field) { (put(out, field), ...); }, fields_of(value));
  }
}

template <class T> T take(Unpacker& in);

template <class Variant, std::size_t index = 0> Variant take_choice(Unpacker& in, std::size_t chosen) {
  if constexpr (index + 1 < std::variant_size_v<Variant>) {
    if (chosen != index) return take_choice<Variant, index + 1>(in, chosen);
  }
  return Variant(std::in_place_index<index>, take<std::variant_alternative_t<index, Variant>>(in));
}

template <class T> T take(Unpacker& in) {
  if constexpr (std::is_pointer_v<T> || is<T, std::function>) {
    return nullptr;
  } else if constexpr (std::is_same_v<T, Function>) {
    throw InputError("a driver's own function cannot be given to other ranks by its address; use its name");
  } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
    return take<typename T::string_type>(in);
  } else if constexpr (std::is_same_v<T, std::shared_ptr<ForceInputs>>) {
    return counterpart_of(take<InputsReference>(in));
  } else {
    T value{};
    if constexpr (Flat<T>) {
      in(value);
    } else if constexpr (is<T, std::variant>) {
      value = take_choice<T>(in, take<std::size_t>(in));
    } else if constexpr (is<T, std::optional>) {
      if (take<bool>(in)) value = take<typename T::value_type>(in);
    } else if constexpr (is<T, std::map>) {
      for (auto left = take<std::size_t>(in); left > 0; --left)
        value.insert(take<std::pair<typename T::key_type, typename T::mapped_type>>(in));
    } else if constexpr (requires { std::tuple_size<T>::value, value[0]; }) {
      take<std::size_t>(in);
      for (auto& element : value) element = take<typename T::value_type>(in);
    } else if constexpr (std::ranges::range<T>) {
      for (auto left = take<std::size_t>(in); left > 0; --left)
        value.push_back(take<typename T::value_type>(in));
    } else {
      std::apply([&]<class... Field>(Field&... field) { ((field = take<Field>(in)), ...); },
                 fields_of(value));
    }
    return value;
  }
}

template <class... Values> std::string encoded(const Values&... values) {
  Packer out;
  (put(out, values), ...);
  return std::move(out.bytes);
}

template <class T> T decoded(std::string_view bytes) {
  Unpacker in(bytes);
  return take<T>(in);
}

}  // namespace forcelink::wire
