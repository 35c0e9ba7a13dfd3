#include "plan/clusters.hpp"

#include <bit>
#include <numeric>

#include <fmt/format.h>

#include "model/constraints.hpp"
#include "physics/rigid_body.hpp"
#include "plan/rigidity.hpp"
#include "system/box.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

/// That of the members which move. The frozen ones do not count.
Role shared_role(const Clusters& all, std::span<const std::uint32_t> members) {
  const auto first = std::ranges::find_if(members, [&](std::uint32_t i) { return !all.is_frozen(i); });
  for (const std::uint32_t i : std::span(first, members.end())) {
    if (!all.is_frozen(i) && all.roles[i] != all.roles[*first])
      throw InputError(
          fmt::format("particles {} and {} are held together, and only one of them is unthermostatted",
                      all.ids[*first], all.ids[i]));
  }
  return first == members.end() ? Role::frozen : all.roles[*first];
}

void take_freedoms(Clusters& all, std::span<const std::uint32_t> members, double count) {
  all.freedoms_held.at(std::size_t(shared_role(all, members))) += count;
  const auto moving = std::ranges::count_if(members, [&](std::uint32_t i) { return !all.is_frozen(i); });
  for (const std::uint32_t i : members) all.freedoms_lost[i] = all.is_frozen(i) ? 0 : count / double(moving);
}

Triple<double> farthest_from(const std::vector<Triple<double>>& offsets, const Triple<double>& point) {
  return std::ranges::max(offsets, {}, [&](const Triple<double>& offset) { return norm(offset - point); });
}

/// Puts members on their line if they are as near to it as a file's rounding leaves them. Returns whether
/// they moved.
bool straighten(std::vector<Triple<double>>& offsets) {
  const Triple<double> end = farthest_from(offsets, {}), span = end - farthest_from(offsets, end);
  const auto on_line = [&](const Triple<double>& offset) {
    return span * (dot(offset, span) / dot(span, span));
  };
  double most = 0;
  for (const Triple<double>& offset : offsets) most = std::max(most, norm(offset - on_line(offset)));
  const double spacing = norm(span) / double(offsets.size() - 1);
  if (!(most > 1e-9 * spacing && most < 0.02 * spacing)) return false;
  std::ranges::transform(offsets, offsets.begin(), on_line);
  return true;
}

class BodyFinder {
 public:
  BodyFinder(Clusters& all, const Model& model)
      : all_(all),
        box_(model.system->box),
        molecules_(model.share.joined(model.system->molecules)),
        positions_(model.share.joined(model.system->positions)),
        images_(model.share.joined(model.system->images)) {}

  void add_set(const ParticleSet& set, const Slicing& share) {
    std::vector<std::uint32_t> members;
    for (std::uint32_t i = 0; i < set.members.size(); ++i) {
      if (set.members[i]) members.push_back(share.first_ordinal() + i);
    }
    members = share.joined(members);
    const auto molecule_of = [&](std::uint32_t i) { return molecules_[i]; };
    std::ranges::stable_sort(members, {}, molecule_of);
    for (auto first = members.begin(); first != members.end();) {
      const auto end = std::find_if(first, members.end(),
                                    [&](std::uint32_t i) { return molecule_of(i) != molecule_of(*first); });
      try {
        add_body({first, end});
      } catch (const InputError& error) {
        throw InputError(
            fmt::format("rigid: molecule {} of {}: {}", molecule_of(*first), quote(set.name), error.what()));
      }
      first = end;
    }
  }

 private:
  void add_body(std::span<const std::uint32_t> members) {
    if (molecules_[members[0]] == 0)
      throw InputError(
          fmt::format("particle {} has no molecule id to tell which body it is in", all_.ids[members[0]]));
    if (members.size() == 1 && has_mass(all_.masses[members[0]])) return;
    for (const std::uint32_t i : members) {
      if (std::exchange(all_.body_of[i], std::uint32_t(all_.each.size())) != absent)
        throw InputError(fmt::format("particle {} is in the body of another set too", all_.ids[i]));
      if (all_.is_frozen(i) != all_.is_frozen(members[0])) throw InputError("only a part of it is frozen");
    }

    std::vector<Triple<double>> offsets = offsets_of(members, /*by_images=*/true);
    std::optional<std::uint32_t> hub = hub_of(offsets);
    if (!hub) hub = hub_of(offsets = offsets_of(members, /*by_images=*/false));
    const Role role = shared_role(all_, members);
    if (role != Role::frozen) {
      if (!hub) throw InputError("it reaches further than half the box from each of its members");
      if (straighten(offsets)) all_.straightened.push_back(std::uint32_t(all_.each.size()));
      take_freedoms(all_, members, box_.dimensions * double(members.size()) - freedoms_of(members, offsets));
      for (std::size_t k = 0; k < members.size(); ++k)
        all_.second_moment += all_.masses[members[k]] * dot(offsets[k], offsets[k]);
    }
    all_.has_frozen_body |= role == Role::frozen;
    all_.each.push_back(
        {std::uint32_t(all_.ordinals.size()), std::uint32_t(members.size()), 0, 0, hub.value_or(0)});
    all_.ordinals.insert(all_.ordinals.end(), members.begin(), members.end());
    all_.offsets.insert(all_.offsets.end(), offsets.begin(), offsets.end());
  }

  /// Without the images, each member is taken to be nearest to the one before it.
  [[nodiscard]] std::vector<Triple<double>> offsets_of(std::span<const std::uint32_t> members,
                                                       bool by_images) const {
    const auto unwrapped = [&](std::uint32_t i) {
      return as_triple(box_.unwrapped(positions_[i], images_[i]));
    };
    std::vector<Triple<double>> offsets(members.size());
    Triple<double> moment{};
    double mass = all_.masses[members[0]];
    for (std::size_t k = 1; k < members.size(); ++k) {
      const Triple<double> link = unwrapped(members[k]) - unwrapped(members[k - 1]);
      offsets[k] = offsets[k - 1] + (by_images ? link : as_triple(nearest_image(box_, as_vector(link))));
      moment += offsets[k] * all_.masses[members[k]];
      mass += all_.masses[members[k]];
    }
    if (!has_mass(mass)) throw InputError("none of its members has a mass");
    for (Triple<double>& offset : offsets) offset = offset - moment * (1 / mass);
    return offsets;
  }

  [[nodiscard]] std::optional<std::uint32_t> hub_of(const std::vector<Triple<double>>& offsets) const {
    const Triple<double> end = farthest_from(offsets, {}), middle = (end + farthest_from(offsets, end)) * 0.5;
    const auto hub = std::ranges::min_element(
        offsets, {}, [&](const Triple<double>& offset) { return norm(offset - middle); });
    if (norm(farthest_from(offsets, *hub) - *hub) >= 0.49 * least_width(box_)) return {};
    return std::uint32_t(hub - offsets.begin());
  }

  [[nodiscard]] int freedoms_of(std::span<const std::uint32_t> members,
                                const std::vector<Triple<double>>& offsets) const {
    SymmetricTensor of_masses{}, of_points{};
    for (std::size_t k = 0; k < members.size(); ++k) {
      of_masses.add_product(offsets[k], offsets[k] * all_.masses[members[k]]);
      of_points.add_product(offsets[k], offsets[k]);
    }
    const auto trace = [](const SymmetricTensor& tensor) { return dot(tensor.diagonal, {1, 1, 1}); };
    const double mass =
        all_.masses[std::ranges::max(members, {}, [&](std::uint32_t i) { return all_.masses[i]; })];
    if (!(trace(of_masses) > 1e-14 * mass * trace(of_points)))
      throw InputError("all its mass is at one point, so it has no inertia to turn with");
    if (box_.dimensions == 2) return 3;
    const bool is_linear = Inertia(of_masses).is_linear();
    if (is_linear && !Inertia(of_points).is_linear())
      throw InputError(
          "its mass lies on a line and some members do not, so it has no inertia to turn about that line");
    return is_linear ? 5 : 6;
  }

  Clusters& all_;
  const Box& box_;
  std::vector<std::int64_t> molecules_;
  std::vector<Vector> positions_;
  std::vector<Image> images_;
};

/// Orders one network's pairs, so that no two of a round share a member.
void arrange_in_rounds(std::span<HeldPair> pairs, std::size_t members) {
  std::vector<std::uint64_t> taken(members);
  std::uint32_t spare_round = 64;
  for (HeldPair& pair : pairs) {
    const int round = std::countr_one(taken[pair.first] | taken[pair.second]);
    pair.end_of_round = round < 64 ? round : spare_round++;
    for (const std::uint32_t member : {pair.first, pair.second})
      taken[member] |= round < 64 ? std::uint64_t{1} << round : 0;
  }
  std::ranges::stable_sort(pairs, {}, &HeldPair::end_of_round);
  std::uint32_t round = absent, end = 0;
  for (auto k = std::uint32_t(pairs.size()); k > 0; --k) {
    if (std::exchange(round, pairs[k - 1].end_of_round) != round) end = k;
    pairs[k - 1].end_of_round = end;
  }
}

/// It goes by paths along the constraints, so that it does not change during a run. A floppy network gives
/// way within a few links.
double second_moment_of(const Clusters& all, const Cluster& network) {
  const std::span<const HeldPair> pairs = all.pairs_of(network);
  const bool is_floppy = network.pairs + 3 < 2 * network.members;
  const double longest_path =
      is_floppy ? 5 * std::ranges::max(pairs, {}, &HeldPair::length).length : INFINITY;
  std::vector<double> paths(network.members, longest_path);
  paths[0] = 0;
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (const HeldPair& pair : pairs) {
      for (const auto& [from, to] : {std::pair{pair.first, pair.second}, {pair.second, pair.first}}) {
        if (paths[from] + pair.length >= paths[to]) continue;
        paths[to] = paths[from] + pair.length;
        has_changed = true;
      }
    }
  }
  double moment = 0;
  for (std::size_t k = 0; k < paths.size(); ++k)
    moment += all.masses[all.members(network)[k]] * paths[k] * paths[k];
  return moment;
}

void require_length_in_body(const Clusters& all, const HeldDistance& held) {
  const Cluster& body = all.each[all.body_of[held.first]];
  const std::span<const std::uint32_t> members = all.members(body);
  const auto offset_of = [&](std::uint32_t i) {
    return all
        .offsets[body.first_member + std::size_t(std::ranges::lower_bound(members, i) - members.begin())];
  };
  const double length = norm(offset_of(held.first) - offset_of(held.second));
  if (std::abs(length / held.length - 1) > 0.02 && !all.is_frozen(held.first))
    throw InputError(
        fmt::format("constraints: particles {} and {} cannot be held {:.6g} apart, since their rigid body "
                    "keeps them at {:.6g}",
                    all.ids[held.first], all.ids[held.second], held.length, length));
}

void add_network(Clusters& all, std::span<const HeldDistance> distances, int dimensions) {
  std::vector<std::uint32_t> members;
  for (const HeldDistance& held : distances) members.insert(members.end(), {held.first, held.second});
  std::ranges::sort(members);
  members.erase(std::ranges::unique(members).begin(), members.end());
  const auto place_of = [&](std::uint32_t i) {
    return std::uint32_t(std::ranges::lower_bound(members, i) - members.begin());
  };

  const Cluster cluster{std::uint32_t(all.ordinals.size()), std::uint32_t(members.size()),
                        std::uint32_t(all.pairs.size()), std::uint32_t(distances.size())};
  for (const HeldDistance& held : distances)
    all.pairs.push_back({place_of(held.first), place_of(held.second), 0, held.length});
  arrange_in_rounds(std::span(all.pairs).subspan(cluster.first_pair), members.size());
  all.ordinals.insert(all.ordinals.end(), members.begin(), members.end());
  all.each.push_back(cluster);

  std::vector<bool> is_frozen;
  for (const std::uint32_t i : members) is_frozen.push_back(all.is_frozen(i));
  const std::size_t independent = count_independent(all.pairs_of(cluster), is_frozen, dimensions);
  take_freedoms(all, members, double(independent));
  if (independent < cluster.pairs) all.each.back().slack = 2e-6F;
  all.second_moment += second_moment_of(all, cluster);
}

void add_networks(Clusters& all, const Model& model) {
  std::vector<HeldDistance> distances = held_distances(model.constraints, model);
  std::erase_if(distances, [&](const HeldDistance& held) {
    const std::uint32_t a = held.first, b = held.second;
    if (all.body_of[a] != all.body_of[b])
      throw InputError(
          fmt::format("constraints: particles {} and {} cannot be held, since one is in a rigid body and the "
                      "other is outside it",
                      all.ids[a], all.ids[b]));
    if (all.body_of[a] != absent) require_length_in_body(all, held);
    return all.body_of[a] != absent || (all.is_frozen(a) && all.is_frozen(b));
  });

  std::vector<std::uint32_t> parents(all.ids.size());
  std::iota(parents.begin(), parents.end(), 0);
  const auto root_of = [&](std::uint32_t i) {
    while (parents[i] != i) i = parents[i] = parents[parents[i]];
    return i;
  };
  for (const HeldDistance& held : distances) {
    const std::uint32_t a = root_of(held.first), b = root_of(held.second);
    parents[std::max(a, b)] = std::min(a, b);
  }
  const auto network_of = [&](const HeldDistance& held) { return root_of(held.first); };
  std::ranges::stable_sort(distances, {}, network_of);
  for (auto first = distances.begin(); first != distances.end();) {
    const auto end = std::find_if(first, distances.end(), [&](const HeldDistance& held) {
      return network_of(held) != network_of(*first);
    });
    add_network(all, {first, end}, model.system->box.dimensions);
    first = end;
  }
}

}  // namespace

Clusters::Clusters(const Model& model)
    : ids(model.share.joined(model.system->ids)),
      masses(model.share.joined(model.system->masses)),
      body_of(ids.size(), absent),
      freedoms_lost(ids.size()) {
  for (std::size_t i = 0; i < model.system->ids.size(); ++i)
    roles.push_back(is_in_any(model.frozen, i)            ? Role::frozen
                    : is_in_any(model.unthermostatted, i) ? Role::unthermostatted
                                                          : Role::thermostatted);
  roles = model.share.joined(roles);
  if (!model.rigid.empty()) {
    BodyFinder finder(*this, model);
    for (const SetPointer& set : model.rigid) finder.add_set(*set, model.share);
  }
  add_networks(*this, model);
}

}  // namespace forcelink
