#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "edit/reactions.hpp"
#include "model/change.hpp"
#include "model/model.hpp"
#include "model/revision.hpp"

namespace forcelink {

/// What an engine has in place of the model's system. A function is empty if the system has those values.
struct LiveValues {
  Box box;
  std::function<Configuration()> configuration;
  std::function<Attributes()> attributes;  ///< those that a run changes
};

/// One change to the particles of a model that has them all. It is undone unless it is kept.
///
/// Simulation documents the members. Each throws an InputError for what is wrong, and leaves the sets and
/// the interactions right for the new particles.
class Edit {
 public:
  Edit(Model& model, Sets& sets, LiveValues live);
  Edit(const Edit&) = delete;
  Edit& operator=(const Edit&) = delete;
  ~Edit();

  // In values.cpp:
  void set_positions(const std::vector<Vector>& positions);
  void set_images(const std::vector<Image>& images);
  void set_velocities(const std::vector<Vector>& velocities);
  void set_masses(const std::vector<double>& masses);
  void set_charges(const std::vector<double>& charges);
  void set_types(const std::vector<std::uint32_t>& types, const std::vector<std::string>& names);
  void set_attributes(const Attributes& attributes);
  void set_box(Box box, Scale positions);

  // In particles.cpp:
  std::vector<std::int64_t> add_particles(System added);
  void remove_particles(const std::vector<std::int64_t>& ids);
  /// Replaces all particles by those of a complete system. `regions` has the members of such sets, by name.
  void restore(System saved, Lineage lineage,
               const std::map<std::string, std::vector<std::uint8_t>>& regions);

  // In groups.cpp:
  void add_groups(Bonded kind, const GroupIds& groups, const std::string& type);
  void remove_groups(Bonded kind, const GroupIds& groups);
  /// Breaks and forms the bonds. The angles, dihedrals and impropers that rest on a broken one go with it.
  void rewire(const Reactions& reactions);
  /// Takes only its names of types, of particles and of groups.
  void declare_types(System names);

  [[nodiscard]] const System& system() const { return system_; }
  [[nodiscard]] const Change& change() const { return change_; }
  /// Whether a set has gained or lost a type, or there is a new name of a type.
  [[nodiscard]] bool has_changed_types() const { return has_changed_types_; }
  void check_interactions() const;
  void count_in(Revision& revision) const {
    revision.particles += is_revision_ ? 1 : 0;
    revision.paths += breaks_paths_ ? 1 : 0;
  }
  void keep() { undo_.clear(); }

 private:
  template <class T> void replace(T& target, std::type_identity_t<T> value) {
    undo_.emplace_back(
        [&target, old = std::exchange(target, std::move(value))]() mutable { target = std::move(old); });
  }

  template <class T> void append(std::vector<T>& target, const std::vector<T>& more) {
    undo_.emplace_back([&target, size = target.size()] { target.resize(size); });
    target.insert(target.end(), more.begin(), more.end());
  }

  /// Replaces an array that has an element for each particle.
  template <class T>
  void replace_all(std::vector<T>& target, const std::vector<T>& values, const char* name) {
    require_one_for_each(values.size(), name);
    replace(target, values);
  }

  void require_one_for_each(std::size_t count, const char* name) const;
  [[nodiscard]] std::uint32_t ordinal_of(std::int64_t id) const;
  [[nodiscard]] bool has_scaled_cutoffs() const;
  void fetch_positions();
  void place(std::vector<Vector> positions, std::vector<Image> images);

  /// Makes `types`, which index `names`, index `known`, which gains any names that it lacks.
  void adopt_names(std::vector<std::string>& known, const std::vector<std::string>& names,
                   std::vector<std::uint32_t>& types);
  void adopt_particle_types(System& other);
  void append_attributes(const System& added);
  void set_members(ParticleSet& set, std::vector<bool> members);
  void renew_interactions();

  Model& model_;
  Sets& sets_;
  System& system_;
  LiveValues live_;
  Change change_;
  bool has_changed_types_ = false, is_revision_ = false, breaks_paths_ = false;
  std::vector<std::function<void()>> undo_;
};

/// The model's interactions, completed again for the types that there are now.
std::vector<Interaction> renewed_interactions(const Model& model, Sets& sets);

}  // namespace forcelink
