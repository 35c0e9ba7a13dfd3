// The mean squared displacement, on a device. Positions are unwrapped fractions of the box's edges.
#pragma once

#include "observe/observer.hpp"

namespace forcelink::observing {

Vector center_of_mass(Observer& observer);

/// Each particle's, since `origin` and less the `drift`, in the present box.
Values squared_displacements(Observer& observer, const VectorValues& origin, const Vector& drift);

/// NaN if the set is empty.
double mean_over(Observer& observer, const Values& values, const Values& is_member);

}  // namespace forcelink::observing
