#include "model/parked_contacts.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace forcelink {
namespace {

std::string_view force_of_label(std::string_view text) { return text.substr(0, text.find('\n')); }

}  // namespace

std::string contact_label(const Interaction& interaction) {
  if (!interaction.force->gives(FORCELINK_HISTORY)) return {};
  const auto& [shape, point, axis, radius, side, half, pose, grid] = interaction.surface;
  return fmt::format("{} {} {} {} {} {} {}\n{} {} {} {} {}", interaction.force->title(), int(shape),
                     interaction.is_bonded(), axis.x, axis.y, axis.z, side, interaction.target, point.x,
                     point.y, point.z, radius);
}

void ParkedContacts::park(const Contacts& contacts, std::size_t interaction, const std::string& label) {
  if (label.empty()) return;
  Contacts own;
  for (std::size_t k = 0; k < contacts.keys.size(); ++k) {
    if (contacts.keys[k].interaction == interaction) own.append(contacts.keys[k], contacts.history(k));
  }
  // Interactions are removed from the last to the first, and added from the first to the last.
  parked_.insert(parked_.begin(), {label, std::move(own)});
}

void ParkedContacts::give_to(Contacts& contacts, std::size_t interaction, const std::string& label) {
  const auto copy = [&](const Contacts& from) {
    for (std::size_t k = 0; k < from.keys.size(); ++k)
      contacts.append(Contacts::Key::of(from.keys[k].ordinal, from.keys[k].partner,
                                        std::uint32_t(interaction), from.keys[k].image),
                      from.history(k));
  };
  if (const auto same = std::ranges::find(parked_, label, &Parked::label); same != parked_.end()) {
    copy(same->contacts);
    parked_.erase(same);
    return;
  }
  for (const Parked& parked : parked_) {
    if (force_of_label(parked.label) == force_of_label(label)) copy(parked.contacts);
  }
}

}  // namespace forcelink
