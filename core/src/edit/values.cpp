// The edits that give the particles, or the box, new values.

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "edit/edit.hpp"
#include "plan/clusters.hpp"
#include "plan/integrator_plan.hpp"
#include "system/arrays.hpp"
#include "system/attributes.hpp"
#include "system/box.hpp"
#include "system/checked_system.hpp"
#include "system/new_positions.hpp"

namespace forcelink {
namespace {

/// Particles that stay where they are would leave a group that reaches across a face with another shape.
void require_whole(const System& system, const Box& new_box, std::span<const std::uint32_t> members,
                   const char* how) {
  for (std::size_t k = 1; k < members.size(); ++k) {
    const Vector apart =
        as_vector(as_triple(system.positions[members[k]]) - as_triple(system.positions[members[k - 1]]));
    const Triple<double> before = as_triple(nearest_image(system.box, apart));
    if (norm(as_triple(nearest_image(new_box, apart)) - before) <= 1e-9 * norm(before)) continue;
    throw InputError(
        fmt::format("particles {} and {} are {} across a face of the box, and would be torn apart unless the "
                    "positions are scaled",
                    system.ids[members[k - 1]], system.ids[members[k]], how));
  }
}

}  // namespace

/// A cutoff that follows a value of the particles decides their classes and the range of their lists.
bool Edit::has_scaled_cutoffs() const {
  return std::ranges::any_of(model_.interactions, [](const Interaction& entry) {
    return !entry.parts.empty() && reach_of(entry.parts[0].cutoff) == Reach::scaled;
  });
}

void Edit::fetch_positions() {
  if (!live_.configuration) return;
  Configuration now = live_.configuration();
  replace(system_.positions, std::move(now.positions));
  replace(system_.images, std::move(now.images));
}

void Edit::place(std::vector<Vector> positions, std::vector<Image> images) {
  replace(system_.positions, std::move(positions));
  replace(system_.images, std::move(images));
  check_and_wrap_positions(system_);
  change_.flags |= Change::positions;
}

void Edit::set_positions(const std::vector<Vector>& positions) {
  require_one_for_each(positions.size(), "positions");
  fetch_positions();
  place(positions, images_for(system_, positions));
}

void Edit::set_images(const std::vector<Image>& images) {
  replace_all(system_.images, images, "images");
  breaks_paths_ = true;
  change_.flags |= Change::images;
}

void Edit::set_velocities(const std::vector<Vector>& velocities) {
  replace_all(system_.velocities, velocities, "velocities");
  check_velocities(system_, model_.precision);
  change_.flags |= Change::velocities;
}

void Edit::set_masses(const std::vector<double>& masses) {
  replace_all(system_.masses, masses, "masses");
  check_masses(system_, model_.precision);
  is_revision_ = true;
  change_.flags |= Change::masses | (has_scaled_cutoffs() ? Change::sets | Change::ranges : 0);
}

void Edit::set_charges(const std::vector<double>& charges) {
  replace_all(system_.charges, charges, "charges");
  check_charges(system_);
  check_interactions();
  change_.flags |= Change::charges | (has_scaled_cutoffs() ? Change::sets | Change::ranges : 0);
}

void Edit::set_types(const std::vector<std::uint32_t>& types, const std::vector<std::string>& names) {
  require_one_for_each(types.size(), "types");
  System given{.types = types, .type_names = names};
  adopt_particle_types(given);
  replace(system_.types, std::move(given.types));
  for (const auto& [name, set] : sets_.all())
    set_members(*set, set->is_region() ? set->members : select(set->selection, system_));
  renew_interactions();
  is_revision_ = true;
  change_.flags |= Change::sets | Change::ranges;
}

void Edit::set_attributes(const Attributes& attributes) {
  Attributes all = attributes;
  if (live_.attributes) all.merge(live_.attributes());
  all.insert(system_.attributes.begin(), system_.attributes.end());
  replace(system_.attributes, std::move(all));
  complete_attributes(system_);
  change_.flags |= Change::attributes | (has_scaled_cutoffs() ? Change::sets | Change::ranges : 0);
}

namespace {

/// A caller may give the box in the edges that it had before its tilts were reduced. This returns it in the
/// present ones, if that deforms the `old` box less.
Box in_present_edges(const Box& given, const Box& old, const Matrix<double>& first_basis, Scale positions) {
  if (first_basis == Matrix<double>{1, 1, 1} || positions == Scale::no) return given;
  const auto strain = [&](const Matrix<double>& to) {
    const Matrix<double> m = to.after(inverse_edges(old));
    return std::hypot(std::hypot(m.xx - 1, m.yy - 1, m.zz - 1), std::hypot(m.xy, m.xz, m.yz),
                      std::hypot(m.yx, m.zx, m.zy));
  };
  const Matrix<double> other = edges(given).after(inverse(first_basis));
  const auto [least, most] = std::minmax({strain(other), strain(edges(given))});
  if (least > most / 2)
    throw InputError(
        "the box's tilts have been reduced, and it is not clear whether the new box goes by the old edges or "
        "the new; change it in smaller steps");
  if (strain(other) != least) return given;
  Box result = with_edges(given, other);
  const Triple<double> half{0.5, 0.5, 0.5};
  result.origin = as_vector(as_triple(given.origin) + (edges(given).times(half) - other.times(half)));
  return result;
}

}  // namespace

void Edit::set_box(Box box, Scale positions) {
  const Box old = system_.box;
  complete_box(box, model_.precision);
  if (box.dimensions != old.dimensions || box.periodic != old.periodic)
    throw InputError("a new box must have the dimensions and the periodic edges of the present one");
  box = in_present_edges(box, old, model_.lineage.first_basis, positions);
  check_box_ramps(model_.box_ramps, box, model_.precision);
  for (std::size_t k = 0; k < 3; ++k) {
    if (model_.box_ramps[k] && std::abs(box.edges[k][k] / old.edges[k][k] - 1) > 1e-12)
      throw InputError(
          fmt::format("the box's length along {} follows a ramp, which would undo this", "xyz"[k]));
  }

  if (positions == Scale::no) {
    breaks_paths_ = true;
    fetch_positions();
    for_each_kind_of_group([&](auto kind) {
      for (const auto& members : (system_.*kind).members) require_whole(system_, box, members, "bonded");
    });
  }
  std::optional<Clusters> held;
  if (!model_.rigid.empty()) held.emplace(model_);
  if (held && positions == Scale::no) {
    for (const Cluster& cluster : held->each) {
      if (cluster.pairs == 0) require_whole(system_, box, held->members(cluster), "in one rigid body");
    }
    held.reset();
  }
  if (held && held->has_frozen_body)
    throw InputError("frozen particles follow the box, which would deform a rigid body");
  replace(system_.box, box);
  change_.flags |= Change::box;
  if (positions == Scale::no || !live_.configuration) {
    std::vector<Vector> moved = system_.positions;
    for (std::size_t i = 0; positions == Scale::yes && i < moved.size(); ++i) {
      moved[i] = as_vector(as_triple(box.origin) + edges(box).times(as_triple(in_edges(old, moved[i]))));
      if (box.dimensions == 2) moved[i][2] = 0;
    }
    for (std::size_t k = 0; held && k < held->offsets.size(); ++k) {  // a body only moves its centre
      const Triple<double>& offset = held->offsets[k];
      Vector& position = moved[held->ordinals[k]];
      position = as_vector(as_triple(position) + offset - edges(box).times(inverse_edges(old).times(offset)));
    }
    place(std::move(moved), system_.images);
  }
  check_interactions();
}

}  // namespace forcelink
