#include "model/contacts.hpp"

#include <utility>

#include "physics/region.hpp"

namespace forcelink {

void Contacts::append(const Key& key, std::span<const double> values) {
  if (values.size() > history_size) {
    Contacts wider{values.size()};
    for (std::size_t k = 0; k < keys.size(); ++k) wider.append(keys[k], history(k));
    *this = std::move(wider);
  }
  keys.push_back(key);
  histories.insert(histories.end(), values.begin(), values.end());
  histories.resize(keys.size() * history_size);
}

void Contacts::renumber(std::span<const std::uint32_t> new_ordinals) {
  Contacts kept{history_size};
  for (std::size_t k = 0; k < keys.size(); ++k) {
    if (const std::uint32_t ordinal = new_ordinals[keys[k].ordinal]; ordinal != absent)
      kept.append({ordinal, keys[k].partner, keys[k].interaction, keys[k].image}, history(k));
  }
  *this = std::move(kept);
}

void Contacts::forget(std::size_t interaction, bool removed) {
  Contacts kept{history_size};
  for (std::size_t k = 0; k < keys.size(); ++k) {
    Key key = keys[k];
    if (key.interaction == interaction) continue;
    if (removed && key.interaction > interaction) --key.interaction;
    kept.append(key, history(k));
  }
  *this = std::move(kept);
}

}  // namespace forcelink
