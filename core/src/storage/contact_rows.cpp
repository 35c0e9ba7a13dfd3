#include "storage/contact_rows.hpp"

#include <algorithm>
#include <set>

namespace forcelink {

template <class Real>
void ContactCapacity::pack(const ForcePlan& plan, std::size_t first, const Contacts& contacts,
                           std::vector<std::uint64_t>& starts, std::vector<ContactCell<Real>>& cells) {
  const std::uint32_t size = plan.columns.layout.history_size;
  if (size == 0) return;
  by_class_.resize(plan.class_count, first_capacity);
  const auto classes = plan.classes->of_particle().subspan(first);
  std::vector<std::uint64_t> counts(classes.size());
  for (const Contacts::Key& key : contacts.keys) ++counts[key.ordinal];
  for (std::size_t ordinal = 0; ordinal < classes.size(); ++ordinal)
    by_class_[classes[ordinal]] =
        std::max(by_class_[classes[ordinal]], counts[ordinal] + counts[ordinal] / 4);
  if (ranks_.are_several()) std::ranges::fill(by_class_, ranks_.max(std::ranges::max(by_class_)));

  starts = {0};
  for (const std::uint32_t of_class : classes)
    starts.push_back(starts.back() + 1 + by_class_[of_class] * (contact_keys + size));
  cells.resize(starts.back());
  for (std::size_t ordinal = 0; ordinal < classes.size(); ++ordinal) cells[starts[ordinal]].key = 1;

  std::set<std::int64_t> kept;
  for (const Term& term : plan.terms) {
    if (term.has_history()) kept.insert(term.interactions.begin(), term.interactions.end());
  }
  for (std::size_t k = 0; k < contacts.keys.size(); ++k) {
    const auto [ordinal, partner, interaction, image] = contacts.keys[k];
    if (!kept.contains(interaction)) continue;
    ContactCell<Real>* row = &cells[starts[ordinal]];
    ContactCell<Real>* contact = row + row->key;
    row->key += contact_keys + size;
    contact[0].key = partner;
    contact[1].key = ContactImage{image}.key(interaction);
    for (std::uint32_t n = 0; n < size; ++n)
      contact[contact_keys + n].value =
          n < contacts.history_size ? Real(contacts.histories[k * contacts.history_size + n]) : 0;
  }
}

template <class Real>
Contacts gather_contacts(const std::vector<std::uint64_t>& starts,
                         const std::vector<ContactCell<Real>>& cells, std::uint32_t history_size) {
  Contacts contacts{history_size};
  for (std::uint32_t ordinal = 0; ordinal + 1 < starts.size(); ++ordinal) {
    const ContactCell<Real>* row = &cells[starts[ordinal]];
    for (const ContactCell<Real>* contact = row + 1; contact < row + row->key;
         contact += contact_keys + history_size) {
      contacts.keys.push_back(Contacts::Key::of(ordinal, contact[0].key, contact[1].key,
                                                contact[1].key >> ContactImage::first_bit));
      for (std::uint32_t n = 0; n < history_size; ++n)
        contacts.histories.push_back(contact[contact_keys + n].value);
    }
  }
  return contacts;
}

template void ContactCapacity::pack(const ForcePlan&, std::size_t, const Contacts&,
                                    std::vector<std::uint64_t>&, std::vector<ContactCell<float>>&);
template void ContactCapacity::pack(const ForcePlan&, std::size_t, const Contacts&,
                                    std::vector<std::uint64_t>&, std::vector<ContactCell<double>>&);
template Contacts gather_contacts(const std::vector<std::uint64_t>&, const std::vector<ContactCell<float>>&,
                                  std::uint32_t);
template Contacts gather_contacts(const std::vector<std::uint64_t>&, const std::vector<ContactCell<double>>&,
                                  std::uint32_t);

}  // namespace forcelink
