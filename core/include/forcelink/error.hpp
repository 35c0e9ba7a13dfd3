#pragma once

#include <stdexcept>
#include <string>

#include <forcelink/export.hpp>

namespace forcelink {

/// The base of every exception that forcelink throws. On its own, it means that the machine let us down: a
/// failed CUDA call, a full disk.
class FORCELINK_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A bad config, file, plugin or argument. The call that threw it has changed nothing.
class FORCELINK_API InputError : public Error {
 public:
  using Error::Error;
};

/// An InputError that one argument caused. The argument is named as in a config file: "cutoff", "params".
class FORCELINK_API ArgumentError : public InputError {
 public:
  ArgumentError(const std::string& argument, const std::string& problem)
      : InputError(argument + ": " + problem) {}
};

/// A force turned non-finite or threw a particle out of range. The simulation stays at the step that failed.
class FORCELINK_API SimulationError : public Error {
 public:
  using Error::Error;
};

}  // namespace forcelink
