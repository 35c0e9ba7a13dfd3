#include "arrays.hpp"

#include <cstring>

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace forcelink::python {
namespace {

/// An element of a std::vector is a number, or a row of them.
template <class T> struct Row {
  using Number = T;
  static constexpr std::size_t dimensions = 1, width = 1;
};
template <class T, std::size_t size> struct Row<std::array<T, size>> {
  using Number = T;
  static constexpr std::size_t dimensions = 2, width = size;
};

template <class T> nb::capsule owner_of(std::unique_ptr<T> value) {
  nb::capsule owner(value.get(), [](void* owned) noexcept { delete static_cast<T*>(owned); });
  static_cast<void>(value.release());  // NOLINT(bugprone-unused-return-value)
  return owner;
}

template <class T, class Number = typename Row<T>::Number> nb::object array_of(std::vector<T> values) {
  auto kept = std::make_unique<std::vector<T>>(std::move(values));
  const std::size_t shape[] = {kept->size(), Row<T>::width};
  void* const data = kept->data();
  return nb::ndarray<nb::numpy, Number>(data, Row<T>::dimensions, shape, owner_of(std::move(kept))).cast();
}

template <class T> void assign(std::vector<T>& values, nb::handle object) {
  const auto array =
      nb::cast<nb::ndarray<const typename Row<T>::Number, nb::c_contig, nb::device::cpu>>(object);
  values.resize(array.size() / Row<T>::width);
  if (!values.empty()) std::memcpy(values.data(), array.data(), values.size() * sizeof(T));
}

void for_each_array(System& system, const auto& visit) {
  visit("positions", system.positions);
  visit("velocities", system.velocities);
  visit("ids", system.ids);
  visit("masses", system.masses);
  visit("charges", system.charges);
  visit("types", system.types);
  visit("images", system.images);
  visit("molecules", system.molecules);
}

void for_each_groups(System& system, const auto& visit) {
  visit("bonds", system.bonds);
  visit("angles", system.angles);
  visit("dihedrals", system.dihedrals);
  visit("impropers", system.impropers);
  visit("constraints", system.constraints);
}

template <class T> void assign(T& value, nb::handle object) { value = nb::cast<T>(object); }

void assign(std::vector<std::string>& names, nb::handle object) {
  names = nb::cast<std::vector<std::string>>(object);
}

}  // namespace

nb::object to_array(std::vector<Vector> vectors) { return array_of(std::move(vectors)); }

nb::object to_array(std::vector<double> numbers) { return array_of(std::move(numbers)); }

nb::object to_array(std::vector<bool> flags) {
  return array_of<std::uint8_t, bool>({flags.begin(), flags.end()});
}

nb::object to_array(std::vector<std::int64_t> ids) { return array_of(std::move(ids)); }

template <class T> std::vector<T> from_array(nb::handle array) {
  std::vector<T> values;
  assign(values, array);
  return values;
}

template std::vector<Vector> from_array(nb::handle);
template std::vector<Image> from_array(nb::handle);
template std::vector<double> from_array(nb::handle);
template std::vector<std::uint32_t> from_array(nb::handle);
template std::vector<std::int64_t> from_array(nb::handle);

Attributes to_attributes(const nb::dict& arrays) {
  Attributes attributes;
  for (const auto& [name, array] : arrays) assign(attributes[nb::cast<std::string>(name)], array);
  return attributes;
}

nb::dict to_fields(const Box& box) {
  nb::dict fields;
  fields["edges"] = box.edges;
  fields["origin"] = box.origin;
  fields["periodic"] = box.periodic;
  fields["dimensions"] = box.dimensions;
  return fields;
}

nb::dict to_fields(System system) {
  nb::dict fields;
  fields["box"] = to_fields(system.box);
  fields["type_names"] = system.type_names;
  fields["units"] = system.units;
  fields["elements"] = system.elements;
  fields["_generated"] = system.generated;
  for_each_array(system, [&](const char* name, auto& values) { fields[name] = array_of(std::move(values)); });
  for_each_groups(system, [&](const char* name, auto& groups) {
    fields[name] = nb::make_tuple(array_of(std::move(groups.members)), array_of(std::move(groups.types)),
                                  groups.type_names);
  });
  nb::dict attributes;
  for (auto& [name, values] : system.attributes) attributes[name.c_str()] = array_of(std::move(values));
  fields["attributes"] = attributes;
  return fields;
}

Box to_box(nb::handle fields) {
  Box box;
  assign(box.edges, fields["edges"]);
  assign(box.origin, fields["origin"]);
  assign(box.periodic, fields["periodic"]);
  assign(box.dimensions, fields["dimensions"]);
  return box;
}

System to_system(const nb::dict& fields) {
  System system{.box = to_box(fields["box"])};
  assign(system.type_names, fields["type_names"]);
  assign(system.units, fields["units"]);
  assign(system.elements, fields["elements"]);
  system.generated = nb::cast<std::uint64_t>(fields["_generated"]);
  for_each_array(system, [&](const char* name, auto& values) { assign(values, fields[name]); });
  for_each_groups(system, [&](const char* name, auto& groups) {
    const nb::object parts = fields[name];
    assign(groups.members, parts[0]);
    assign(groups.types, parts[1]);
    assign(groups.type_names, parts[2]);
  });
  system.attributes = to_attributes(nb::cast<nb::dict>(fields["attributes"]));
  return system;
}

nb::tuple to_arrays(const DeviceState& state, std::size_t particles) {
  const nb::capsule owner = owner_of(std::make_unique<DeviceState>(state));
  // The copy is the caller's alone, and consumers of DLPack before version 1 cannot take a read-only array.
  const auto view = [&](const double* first) {
    return nb::ndarray<nb::array_api, double>(
               const_cast<double*>(first), {particles, 3}, owner,
               {static_cast<std::int64_t>(state.stride), 1}, nb::dtype<double>(),
               state.gpu ? nb::device::cuda::value : nb::device::cpu::value, state.gpu.value_or(0))
        .cast();
  };
  return nb::make_tuple(view(state.positions), view(state.velocities), view(state.forces));
}

nb::dict to_fields(const ExternalFrame& frame) {
  const nb::capsule owner = owner_of(std::make_unique<std::shared_ptr<const void>>(frame.owner));
  const auto view = [&]<class T>(const T* first, std::size_t rows, std::size_t width) -> nb::object {
    if (!frame.gpu) return nb::ndarray<nb::numpy, T>(const_cast<T*>(first), {rows, width}, owner).cast();
    const auto to_host = [first, rows, width, kept = frame.owner, fetch = frame.fetch] {
      auto copy = std::make_unique<std::vector<T>>(rows * width);
      T* const numbers = copy->data();
      fetch(numbers, first, copy->size() * sizeof(T));
      return nb::ndarray<nb::numpy, T>(numbers, {rows, width}, owner_of(std::move(copy))).cast();
    };
    return nb::make_tuple(nb::ndarray<nb::array_api, T>(const_cast<T*>(first), {rows, width}, owner, {},
                                                        nb::dtype<T>(), nb::device::cuda::value, *frame.gpu)
                              .cast(),
                          reinterpret_cast<std::uintptr_t>(first), nb::make_tuple(rows, width),
                          nb::cpp_function(to_host));
  };
  nb::dict fields;
  fields["step"] = frame.step;
  fields["time"] = frame.time;
  fields["box"] = to_fields(frame.box);
  fields["count"] = frame.particle_count;
  fields["gpu"] = frame.gpu;
  fields["stream"] = reinterpret_cast<std::uintptr_t>(frame.stream);
  nb::dict arrays;
  arrays["positions"] = view(frame.positions, frame.particle_count, 3);
  arrays["images"] = view(frame.images, frame.particle_count, 3);
  if (const PairList& pairs = frame.pairs; pairs.indices != nullptr) {
    fields["pair_count"] = pairs.count;
    arrays["pairs"] = view(pairs.indices, 2, pairs.count);
    arrays["separations"] = view(pairs.separations, pairs.count, 3);
    arrays["shifts"] = view(pairs.shifts, pairs.count, 3);
  }
  fields["arrays"] = arrays;
  fields["edition"] = reinterpret_cast<std::uintptr_t>(frame.given.get());
  fields["given"] = nb::cpp_function([given = frame.given] { return to_fields(System(*given)); });
  return fields;
}

ExternalResult to_result(nb::handle parts) {
  using Array = nb::ndarray<nb::ro, nb::shape<-1, 3>>;
  const auto array = std::make_shared<Array>(nb::cast<Array>(parts[1]));
  ExternalResult result{.energy = nb::cast<double>(parts[0]),
                        .virial = nb::cast<std::optional<std::array<double, 6>>>(parts[2]),
                        .is_by_separation = nb::cast<bool>(parts[3])};
  ForceArray& forces = result.forces;
  forces.is_float = array->dtype() == nb::dtype<float>();
  if (!forces.is_float && array->dtype() != nb::dtype<double>())
    throw nb::type_error("an external force must give forces of float32 or float64");
  forces.data = array->data();
  forces.particle_count = array->shape(0);
  forces.strides = {array->stride(0), array->stride(1)};
  forces.is_on_gpu = array->device_type() != nb::device::cpu::value;
  forces.owner = array;
  return result;
}

}  // namespace forcelink::python
