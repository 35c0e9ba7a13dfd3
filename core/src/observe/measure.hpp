#pragma once

#include "observe/observer.hpp"

namespace forcelink::observing {

/// The totals that an observable's formula can use beside its own. Empty for a name that is none of them.
using FindTotal = std::function<std::optional<double>(const std::string& name)>;

/// Throws an InputError if the observable is wrong.
Measured measure(Observer& observer, const Observable& observable, const FindTotal& find_total);

}  // namespace forcelink::observing
