// The ways to say which force an interaction uses, and its parameters.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <forcelink/ramp.hpp>

namespace forcelink {

/// What the forces of one config have read from the disk. The library sets pointers to it; callers leave them
/// null, and each call then reads its files as they are at that time.
class ForceInputs;

/// One of the functions of a family, by name or by its place in the family, from 0.
struct Member {
  std::string family;
  std::variant<std::string, std::size_t> model;
};

/// A force as text, in r, theta or phi, or for a field in x, y and z. Either may be empty. With both, the
/// force drives the motion. A field's force is its three components, with commas between them.
struct Formula {
  std::string energy, force;
};

/// Macros for a plugin's source. A whole number is an integer there, and a double is floating-point.
using Constants = std::map<std::string, std::variant<std::int64_t, double, bool>>;

/// A plugin's source, to be compiled now.
struct Source {
  std::filesystem::path file;
  std::variant<std::string, Member> force;  ///< may be left empty if the source has one force
  Constants constants;
  /// If there is one, the file is not read: it names the text in messages, and its folder has the headers.
  std::optional<std::string> text;
  std::shared_ptr<ForceInputs> inputs{};
};

/// A function of this program that FORCELINK_PAIR_FORCE has registered. Its address is only a name for it.
struct Function {
  template <class Result, class... Arguments>
  Function(Result (*function)(Arguments...)) : address(reinterpret_cast<void (*)()>(function)) {}

  void (*address)();
};

/// A plain string is the name of a plugin's force.
using ForceChoice = std::variant<std::string, Member, Formula, Source, Function>;

/// A number for each pair of types, as a symmetric matrix. Fill one of the two members.
struct PerPair {
  /// By the names of the two types, in either order. Only the pairs that meet are needed, and a type may be
  /// one that the system gets later.
  std::map<std::string, std::map<std::string, Ramp>> by_name{};
  /// A row and a column for each type that the system has when it is given the matrix, in their order.
  std::vector<std::vector<Ramp>> rows{};

  bool operator==(const PerPair&) const = default;
};

/// How far a pair force reaches. By default, as far as the force itself says.
struct Cutoff {
  Cutoff() = default;
  Cutoff(double of_distance) : distance(of_distance) {}
  Cutoff(std::string of_attribute, double of_times, std::optional<double> most = {})
      : distance(most), attribute(std::move(of_attribute)), times(of_times) {}
  Cutoff(PerPair distances) : per_pair(std::move(distances)) {}

  /// Every pair, in a box that is open on all sides.
  static Cutoff none() { return std::numeric_limits<double>::infinity(); }

  /// With an attribute, this is a bound that no pair's cutoff may pass. It is needed if the attribute
  /// changes.
  std::optional<double> distance;
  /// If there is one, each pair's cutoff is `times` the mean of its two values.
  std::string attribute;
  double times = 1;
  /// A distance for each pair of types, in place of the members above. None may change with the step.
  std::optional<PerPair> per_pair;

  bool operator==(const Cutoff&) const = default;
};

enum class Mean { arithmetic, geometric, none };

/// A parameter that is given for each type. A pair takes the mean of its two: Lorentz-Berthelot mixing is
/// arithmetic for sigma and geometric for epsilon. For a bonded force the types are those of the groups, and
/// there is no mean to take.
struct PerType {
  Mean mean = Mean::geometric;
  std::map<std::string, Ramp> values;
};

/// The value of a parameter: a number, an array of numbers, text, or a number that depends on the step or the
/// types.
struct Value {
  Value() = default;
  template <class Number>
  requires std::is_arithmetic_v<Number> Value(Number number) : content(static_cast<double>(number)) {}
  Value(std::initializer_list<double> numbers) : content(std::vector<double>(numbers)) {}
  Value(std::vector<double> numbers) : content(std::move(numbers)) {}
  Value(const Ramp& ramp) : content(ramp) {}
  Value(PerType per_type) : content(std::move(per_type)) {}
  Value(PerPair per_pair) : content(std::move(per_pair)) {}
  Value(const char* text) : content(std::string(text)) {}
  Value(std::string text, std::filesystem::path in_folder = {})
      : content(std::move(text)), folder(std::move(in_folder)) {}

  std::variant<double, std::vector<double>, std::string, Ramp, PerType, PerPair> content;
  std::filesystem::path folder;  ///< where a relative path starts, if the parameter is a file
  std::shared_ptr<ForceInputs> inputs;
};

using Parameters = std::map<std::string, Value>;

}  // namespace forcelink
