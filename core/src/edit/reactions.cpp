#include "edit/reactions.hpp"

#include <algorithm>
#include <set>
#include <tuple>
#include <unordered_map>

#include <fmt/format.h>
#include <forcelink/error.hpp>

namespace forcelink {
namespace {

std::uint32_t place_among(const std::vector<std::string>& names, const std::string& name) {
  return std::uint32_t(std::ranges::find(names, name) - names.begin());
}

class Referee {
 public:
  Referee(const std::vector<Firing>& firings, const System& whole) : whole_(whole) {
    std::vector<bool> is_involved(whole.ids.size());
    for (const Firing& firing : firings) is_involved[firing.first] = is_involved[firing.second] = true;
    for (std::size_t k = 0; k < whole.bonds.members.size(); ++k) {
      const auto [a, b] = whole.bonds.members[k];
      if (is_involved[a]) links_[a].push_back({b, whole.bonds.types[k], k});
      if (is_involved[b]) links_[b].push_back({a, whole.bonds.types[k], k});
    }
  }

  void consider(const Firing& firing, const CheckedDriving::Testing& event) {
    const Event& rule = event.settings;
    const std::uint32_t a = firing.first, b = firing.second;
    if (spent_.contains(a) || spent_.contains(b)) return;
    if (rule.bond && !form(a, b, *rule.bond)) return;
    if (rule.breaks && !sever(a, b, event.test.group_types)) return;
    bool has_acted = rule.bond || rule.breaks;
    for (const std::uint32_t member : std::set{a, b}) {
      const auto change = rule.become.find(whole_.type_names[whole_.types[member]]);
      if (change != rule.become.end())
        result.new_types[member] = place_among(whole_.type_names, change->second);
      if (rule.divide) result.divided[member] = &*rule.divide;
      if (rule.removes) result.removed.push_back(whole_.ids[member]);
      if (change == rule.become.end() && !rule.divide && !rule.removes) continue;
      spent_.insert(member);
      has_acted = true;
    }
    if (has_acted) ++result.counts[rule.counter];
  }

  Reactions result;

 private:
  static constexpr std::size_t is_new_or_broken = SIZE_MAX;
  struct Link {
    std::uint32_t partner, type;
    std::size_t bond;
  };

  bool form(std::uint32_t a, std::uint32_t b, const NewBond& rule) {
    const std::uint32_t type = place_among(whole_.bonds.type_names, rule.type);
    const auto is_full = [&](std::uint32_t member) {
      auto limit = rule.valence.find(whole_.type_names[whole_.types[member]]);
      if (limit == rule.valence.end()) limit = rule.valence.find("all");
      return limit != rule.valence.end() &&
             std::ranges::count(links_[member], type, &Link::type) >= limit->second;
    };
    if (std::ranges::count(links_[a], b, &Link::partner) > 0 || is_full(a) || is_full(b)) return false;
    links_[a].push_back({b, type, is_new_or_broken});
    links_[b].push_back({a, type, is_new_or_broken});
    result.formed.push_back({{a, b}, &rule});
    return true;
  }

  /// The first member has the lower tag in every firing of a pair, so its links alone need the mark.
  bool sever(std::uint32_t a, std::uint32_t b, const std::vector<std::size_t>& types) {
    for (Link& link : links_[a]) {
      if (link.partner != b || link.bond == is_new_or_broken || std::ranges::count(types, link.type) == 0)
        continue;
      result.broken.push_back(std::exchange(link.bond, is_new_or_broken));
      return true;
    }
    return false;
  }

  const System& whole_;
  std::unordered_map<std::uint32_t, std::vector<Link>> links_;  ///< of the particles in the firings
  std::set<std::uint32_t> spent_;
};

}  // namespace

Reactions settle(std::vector<Firing> firings, const std::vector<CheckedDriving::Testing>& events,
                 const System& whole) {
  const auto order = [](const Firing& firing) {
    return std::tie(firing.event, firing.priority, firing.first, firing.second);
  };
  std::ranges::sort(firings, {}, order);
  firings.erase(std::ranges::unique(firings, {}, order).begin(), firings.end());  // as from several images
  Referee referee(firings, whole);
  for (const Firing& firing : firings) {
    if (firing.priority == Firing::failed)
      throw InputError(fmt::format(
          "the test of the event {} gives no number for particle {}{}", events[firing.event].settings.counter,
          whole.ids[firing.first],
          firing.second == firing.first ? "" : fmt::format(" with {}", whole.ids[firing.second])));
    referee.consider(firing, events[firing.event]);
  }
  std::ranges::sort(referee.result.broken);
  return std::move(referee.result);
}

}  // namespace forcelink
