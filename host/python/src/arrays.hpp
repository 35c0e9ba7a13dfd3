// Carries particles between the core and Python. The package has checked the arrays' shapes and types.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <forcelink/simulation.hpp>

namespace forcelink::python {

namespace nb = nanobind;

/// The array takes the memory over.
nb::object to_array(std::vector<Vector> vectors);
nb::object to_array(std::vector<double> numbers);
nb::object to_array(std::vector<bool> flags);
nb::object to_array(std::vector<std::int64_t> ids);

/// For vectors, images, numbers, types and ids.
template <class T> std::vector<T> from_array(nb::handle array);
Attributes to_attributes(const nb::dict& arrays);

/// The keys are the fields of the Python classes of the same names.
nb::dict to_fields(const Box& box);
nb::dict to_fields(System system);
Box to_box(nb::handle fields);
System to_system(const nb::dict& fields);

/// Positions, velocities and forces, for DLPack.
nb::tuple to_arrays(const DeviceState& state, std::size_t particles);

/// The arrays are NumPy's on the CPU. On a GPU each is an array for DLPack, its address, its shape, and a
/// function that gives NumPy's.
nb::dict to_fields(const ExternalFrame& frame);

/// From an energy, a float or double array or its DLPack capsule, six numbers or None, and whether the array
/// is by separation.
ExternalResult to_result(nb::handle parts);

}  // namespace forcelink::python
