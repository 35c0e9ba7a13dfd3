#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "physics/contacts.hpp"

namespace forcelink {

/// The histories that forces keep for pairs.
struct Contacts {
  struct Key {
    std::uint32_t ordinal;  ///< counted from the slice's first
    std::uint32_t partner;  ///< a tag, or the_wall
    std::uint32_t interaction : ContactImage::first_bit;
    std::uint32_t image : 32 - ContactImage::first_bit = 0;  ///< see ContactImage

    [[nodiscard]] static Key of(std::uint32_t ordinal, std::uint32_t partner, std::uint32_t interaction,
                                std::uint32_t image) {
      constexpr std::uint32_t images = UINT32_MAX >> ContactImage::first_bit,
                              interactions = (1U << ContactImage::first_bit) - 1;
      return {ordinal, partner, interaction & interactions, image & images};
    }
  };

  std::uint64_t history_size = 0;
  std::vector<Key> keys;
  std::vector<double> histories;  ///< `history_size` numbers for each key

  [[nodiscard]] std::span<const double> history(std::size_t k) const {
    return std::span(histories).subspan(k * history_size, history_size);
  }

  /// Shorter histories are padded with zeros.
  void append(const Key& key, std::span<const double> values);

  /// After a removal; see Change::new_ordinals.
  void renumber(std::span<const std::uint32_t> new_ordinals);

  /// Drops those of an interaction. If it is `removed`, those of later ones move up.
  void forget(std::size_t interaction, bool removed);
};

}  // namespace forcelink
