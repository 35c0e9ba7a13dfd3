#pragma once

#include <map>
#include <optional>
#include <set>

#include "backend/analysis_device.hpp"
#include "backend/sorted_cells.hpp"
#include "observe/subject.hpp"

namespace forcelink::observing {

/// A column that keeps its memory.
struct Values {
  Column column;
  std::shared_ptr<const void> owner{};

  static Values constant(double value) { return {{.constant = value}}; }
};

struct VectorValues {
  std::shared_ptr<const Triple<double>> vectors;

  [[nodiscard]] Values operator[](std::size_t axis) const { return {{&vectors->x + axis, 0, 3}, vectors}; }
  [[nodiscard]] VectorColumn columns() const { return columns_of(vectors.get()); }
};

/// What the engine knows of the particles, on an AnalysisDevice. Each part is fetched when it is first
/// needed.
class ObservedFrame {
 public:
  ObservedFrame(Subject subject, std::unique_ptr<AnalysisDevice> device)
      : device_(std::move(device)), subject_(std::move(subject)) {}

  /// Comes before the simulation makes steps.
  void forget_step();
  /// Comes before any other change of it.
  void forget_all();

  [[nodiscard]] AnalysisDevice& device() { return *device_; }
  const Situation& now();
  std::uint32_t count() { return now().particle_count; }
  Lengths lengths();

  void add_variable(const std::string& name) { variable_names_.insert(name); }

  /// A number that is the same for all particles, such as "volume" or a collective variable.
  std::optional<double> constant(const std::string& name);
  /// Such as "x", "vx" or "energy".
  std::optional<Values> measured(const std::string& name);
  void note_built_in(const std::string& name) const { subject_.note_built_in(name); }
  /// The mass, the type, an attribute and the like.
  std::optional<Values> given(const std::string& name);
  /// The names of constant() and measured().
  std::vector<std::string> names();

  /// 1 for each member and 0 for the rest. Throws an ArgumentError if there is no such set.
  Values mask(const std::string& set);
  /// Numbers the distinct values of given(name) from 0, and says how many there are.
  std::optional<std::pair<Values, std::uint32_t>> groups(const std::string& name);

  /// Of the edges; if they are unwrapped, of the edges as they would be had no tilt been reduced.
  VectorValues fractions(bool unwrapped);
  SortedCells cells(const Values& is_member, double cutoff);

  Values upload(const std::vector<double>& numbers);

 private:
  VectorValues unwrap(bool with_images, bool as_fractions);
  const ParticleView& view(Detail detail);
  std::map<std::string, double> constants();

  std::unique_ptr<AnalysisDevice> device_;
  Subject subject_;
  std::set<std::string> variable_names_ = {"bias_energy"};
  std::map<std::string, Values> fixed_, masks_;
  std::map<std::string, std::pair<Values, std::uint32_t>> groups_;

  struct {
    std::optional<Situation> situation;
    std::map<std::string, double> variables;
    std::map<Detail, ParticleView> views;
    std::map<std::pair<bool, bool>, VectorValues> unwrapped;
    std::map<std::string, Values> attributes;
  } of_step_;
};

}  // namespace forcelink::observing
