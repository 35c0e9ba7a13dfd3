// Keeps contact histories while their force is away: between two stages, or on the way from a checkpoint.
#pragma once

#include <string>
#include <vector>

#include "model/model.hpp"

namespace forcelink {

/// What tells that a later interaction is the same contact force. Its first line names the force and the way
/// that a wall faces; its second, the sets and the place of the wall. Empty if the force keeps no history.
std::string contact_label(const Interaction& interaction);

class ParkedContacts {
 public:
  /// Copies the histories of one interaction.
  void park(const Contacts& contacts, std::size_t interaction, const std::string& label);

  /// Gives an interaction the histories with its label, or failing that, those of the same force on other
  /// sets. The next step drops any that it does not meet.
  void give_to(Contacts& contacts, std::size_t interaction, const std::string& label);

  void renumber(std::span<const std::uint32_t> new_ordinals) {
    for (Parked& parked : parked_) parked.contacts.renumber(new_ordinals);
  }

  void clear() { parked_.clear(); }

 private:
  struct Parked {
    std::string label;
    Contacts contacts;
  };

  std::vector<Parked> parked_;
};

}  // namespace forcelink
