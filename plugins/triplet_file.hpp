// Reads LAMMPS's files with an entry for each triplet of elements: three names, and then a fixed count of
// numbers. An entry may take several lines.
#pragma once

#include <forcelink/plugin.hpp>
#include <forcelink/sdk/elements.hpp>

/// An Entry for each triplet of types. The first type is that of the centre.
template <class Entry> struct ByTriplet {
  forcelink::Buffer<Entry> entries;
  int types = 0;

  __host__ __device__ const Entry& of(forcelink::real i, forcelink::real j, forcelink::real k) const {
    return entries.begin()[(int(i) * types + int(j)) * types + int(k)];
  }

  /// read(numbers, require) makes the entry of a triplet, for those that the law meets. require(condition,
  /// text) refuses it.
  template <int count, class Read>
  void fill(forcelink::Setup& setup, forcelink::File file, forcelink::Text listed, const char* style,
            const Read& read) {
    const forcelink::Words words = setup.read_words(file);
    constexpr int size = 3 + count;
    if (words.size() == 0) words.refuse(0, "the file has no entry");
    forcelink::Elements elements(setup, file, listed);
    for (int first = 0; first < words.size(); first += size) {
      for (int k = 0; k < size; ++k) {
        if (first + k == words.size() || words.is_number(first + k) != (k >= 3))
          words.refuse(first + k, "this is not a file of LAMMPS's ", style,
                       ", whose entries have 3 elements and then ", count, " numbers");
        const forcelink::Name name = words.text(first + k);
        if (k < 3 && !elements.has(name)) elements.add(name);
      }
    }
    require_metal_units(setup, file, words);

    types = setup.type_count;
    setup.require(types <= 128, "it can meet at most 128 types");
    int element_of[128];
    for (int type = 0; type < types; ++type) element_of[type] = elements.of_type(type);
    Entry* const table = setup.allocate(entries, types * types * types);
    for (int place = 0; place < types * types * types; ++place) {
      const int wanted[] = {element_of[place / types / types], element_of[place / types % types],
                            element_of[place % types]};
      if (min(wanted[0], min(wanted[1], wanted[2])) < 0) continue;
      const forcelink::Name names[] = {elements[wanted[0]], elements[wanted[1]], elements[wanted[2]]};
      const int first = find(words, size, names);
      double numbers[count];
      const auto require = [&](bool condition, const char* otherwise) {
        if (!condition) words.refuse(first, otherwise);
      };
      for (int k = 0; k < count; ++k) {
        numbers[k] = words.number(first + 3 + k);
        require(abs(forcelink::real(numbers[k])) < INFINITY, "a number of this entry is not finite");
      }
      table[place] = read(numbers, require);
    }
  }

 private:
  /// The first word of the one entry that has these names.
  static int find(const forcelink::Words& words, int size, const forcelink::Name* names) {
    const forcelink::Message triplet(names[0].quoted(), " ", names[1].quoted(), " ", names[2].quoted());
    int found = -1;
    for (int first = 0; first < words.size(); first += size) {
      if (!names[0].equals(words.text(first)) || !names[1].equals(words.text(first + 1)) ||
          !names[2].equals(words.text(first + 2)))
        continue;
      if (found >= 0) words.refuse(first, "this is a second entry for ", triplet);
      found = first;
    }
    if (found < 0) words.refuse(words.size(), "the file ends with no entry for ", triplet);
    return found;
  }
};
