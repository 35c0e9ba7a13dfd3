// For a potential from a file of chemical elements: which element each type is, and whether the units fit.
// Include it after <forcelink/plugin.hpp>.
#pragma once

#include <forcelink/sdk/setup.hpp>

namespace forcelink {
inline namespace FORCELINK_SDK {

/// Some characters of a text.
struct Name {
  Name() = default;
  FORCELINK_FUNCTION Name(const char* first, int count) : start(first), length(count) {}
  FORCELINK_FUNCTION Name(Text text) : start(text.value) {
    while (start[length] != 0) ++length;
  }
  FORCELINK_FUNCTION Name(const char* text) : Name(Text(text)) {}

  [[nodiscard]] FORCELINK_FUNCTION bool equals(Name other, bool in_any_case = false) const {
    bool same = length == other.length;
    for (int k = 0; same && k < length; ++k)
      same = start[k] == other.start[k] || (in_any_case && lower(start[k]) == lower(other.start[k]));
    return same;
  }

  /// In any letter case.
  [[nodiscard]] FORCELINK_FUNCTION bool ends_with(Name end) const {
    return length >= end.length && end.equals({start + length - end.length, end.length}, true);
  }

  /// The letters that it starts with.
  [[nodiscard]] FORCELINK_FUNCTION Name leading_letters() const {
    int count = 0;
    while (count < length && lower(start[count]) >= 'a' && lower(start[count]) <= 'z') ++count;
    return {start, count};
  }

  /// Its value if it is a whole number of up to nine digits, and otherwise 0.
  [[nodiscard]] FORCELINK_FUNCTION int whole_number() const {
    int value = 0;
    for (int k = 0; k < length; ++k) {
      if (k == 9 || start[k] < '0' || start[k] > '9') return 0;
      value = 10 * value + (start[k] - '0');
    }
    return value;
  }

  /// One of its words, which spaces separate, counted from 0. It is empty past the last.
  [[nodiscard]] FORCELINK_FUNCTION Name word(int index) const {
    int first = 0, end = 0;
    for (int k = 0; k <= index; ++k) {
      for (first = end; first < length && start[first] == ' ';) ++first;
      for (end = first; end < length && start[end] != ' ';) ++end;
    }
    return {start + first, end - first};
  }

  [[nodiscard]] FORCELINK_FUNCTION Message quoted() const {
    Message message("\"");
    for (int k = 0; k < length; ++k) {
      const char letter[] = {start[k], 0};
      message.add(letter);
    }
    message.add("\"");
    return message;
  }

  const char* start = "";
  int length = 0;

 private:
  static FORCELINK_FUNCTION char lower(char c) { return c >= 'A' && c <= 'Z' ? char(c - 'A' + 'a') : c; }
};

/// "X" if there is no such element.
FORCELINK_FUNCTION Name element_symbol(int atomic_number) {
  const Name symbols =
      "X H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr "
      "Rb "
      "Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu "
      "Hf "
      "Ta W Re Os Ir Pt Au Hg Tl Pb Bi Po At Rn Fr Ra Ac Th Pa U Np Pu Am Cm Bk Cf Es Fm Md No Lr Rf Db Sg "
      "Bh "
      "Hs Mt Ds Rg Cn Nh Fl Mc Lv Ts Og";
  return symbols.word(atomic_number >= 1 && atomic_number <= 118 ? atomic_number : 0);
}

/// In any letter case.
FORCELINK_FUNCTION bool is_element_symbol(Name name) {
  for (int number = 1; name.length <= 2 && number <= 118; ++number) {
    if (name.equals(element_symbol(number), true)) return true;
  }
  return false;
}

/// For a file whose numbers are in eV and Å, unless its tag names the run's units or the config names lj.
FORCELINK_FUNCTION void require_metal_units(const Setup& setup, Text file, const Words& words) {
  const Name units = setup.units();
  if (units.equals("metal") || units.equals("lj") || Name(words.units()).length > 0) return;
  if (units.length == 0) {
    setup.refuse(file, R"(: its numbers are taken to be in eV and Å, and no units are given; set "units": )",
                 R"("metal" in the config, or "units": "lj" if the file is in reduced units)");
  }
  setup.refuse(file, ": its numbers are taken to be in eV and Å, the run has the units ", units.quoted(),
               R"(, and nothing is converted; set "units": "metal")");
}

/// Tells which of a file's elements each type is. It refuses the law if a type that the law meets has none.
///
/// `listed` is the law's parameter `elements`: one for each type, with spaces between, or NULL for a type
/// that the law does not meet. If it is empty, types go by the element that the system gives for them, or
/// else by name, in any letter case. The type "2" is the file's second element. Other types take the file's
/// order.
class Elements {
 public:
  static constexpr int capacity = 128;

  FORCELINK_FUNCTION Elements(const Setup& setup, Text file, Text listed)
      : setup_(setup), file_(file), listed_(listed) {}

  /// Adds the file's next element.
  FORCELINK_FUNCTION void add(Name name) {
    if (count_ == capacity) setup_.refuse(file_, ": it has more than the limit of ", count_, " elements");
    names_[count_++] = name;
  }

  [[nodiscard]] FORCELINK_FUNCTION int size() const { return count_; }
  FORCELINK_FUNCTION Name operator[](int element) const { return names_[element]; }
  /// In that letter case.
  [[nodiscard]] FORCELINK_FUNCTION bool has(Name name) const {
    return find(name) >= 0 && name.equals(names_[find(name)]);
  }

  /// The place of an element in the file, or -1. An exact match goes before one in another letter case.
  [[nodiscard]] FORCELINK_FUNCTION int find(Name name) const {
    for (int pass = 0; pass < 2; ++pass) {
      for (int k = 0; k < count_; ++k) {
        if (name.equals(names_[k], pass == 1)) return k;
      }
    }
    return -1;
  }

  /// The place in the file of a type's element, or -1 if the law does not meet the type.
  [[nodiscard]] FORCELINK_FUNCTION int of_type(int type) const {
    const forcelink_type* const about = setup_.describe_type(type);
    if (about == nullptr || about->is_met == 0) return -1;
    if (listed_.word(0).length > 0) return listed_element(type);
    const int named = named_element(type);
    if (named >= count_) refuse(type, "is not among the elements");
    return named >= 0 ? named : element_in_order(type);
  }

 private:
  [[nodiscard]] FORCELINK_FUNCTION Name name_of(int type) const { return setup_.describe_type(type)->name; }

  [[nodiscard]] FORCELINK_FUNCTION int listed_element(int type) const {
    int types = 0;
    while (setup_.describe_type(types) != nullptr) ++types;
    const Name word = listed_.word(type);
    if (word.length == 0 || listed_.word(types).length > 0) {
      setup_.refuse(R"("elements" is )", listed_.quoted(),
                    ", and must name one element for each type: ", type_names());
    }
    if (word.equals("NULL")) {
      setup_.refuse(R"("elements" has NULL for the type )", name_of(type).quoted(),
                    ", so the force must act between sets that leave that type out");
    }
    const int element = find(word);
    if (element < 0) setup_.refuse(R"("elements" names )", word.quoted(), ", but ", file_, " has ", names());
    return element;
  }

  /// The element that a type's name or number asks for: -1 if none, and size() or more if the file lacks it.
  [[nodiscard]] FORCELINK_FUNCTION int named_element(int type) const {
    const Name given = setup_.describe_type(type)->element;
    const Name name = given.length > 0 ? given : name_of(type);
    if (const int element = find(name); element >= 0) return element;
    if (given.length > 0 || (is_element_symbol(name) && !is_lettered(type))) return count_;
    return name.whole_number() - 1;
  }

  /// Among the types A, B and C, the last two are not boron and carbon.
  [[nodiscard]] FORCELINK_FUNCTION bool is_lettered(int type) const {
    for (int k = 0; k <= type; ++k) {
      const char letter = char('A' + k);
      if (!name_of(k).equals({&letter, 1}, true)) return false;
    }
    return true;
  }

  /// The order must not contradict a name: "Cu_top" is not nickel, and two types do not share an element.
  [[nodiscard]] FORCELINK_FUNCTION int element_in_order(int type) const {
    if (type >= count_) refuse(type, "comes after the last of the elements");
    const Name stem = name_of(type).leading_letters();
    const int hinted = find(stem);
    if (hinted != type && (hinted >= 0 || (stem.length == 2 && is_element_symbol(stem))))
      refuse(type, Message("would get ", names_[type].quoted(), " by the order of the elements"));
    for (int other = 0; setup_.describe_type(other) != nullptr; ++other) {
      if (named_element(other) != type) continue;
      refuse(type, Message("would get the element of the type ", name_of(other).quoted(),
                           " by the order of the elements"));
    }
    return type;
  }

  template <class Problem> FORCELINK_FUNCTION void refuse(int type, const Problem& problem) const {
    Message subject("the type ", name_of(type).quoted());
    if (const char* const given = setup_.describe_type(type)->element; *given != 0)
      subject.add(", which is ", given, ",");
    setup_.refuse(subject, " ", problem, " of ", file_, " (", names(),
                  R"(); check the file, or give the parameter "elements", with one for each type: )",
                  type_names());
  }

  [[nodiscard]] FORCELINK_FUNCTION Message names() const {
    Message list;
    for (int k = 0; k < count_; ++k) list.add(k == 0 ? "" : ", ", names_[k].quoted());
    return list;
  }

  [[nodiscard]] FORCELINK_FUNCTION Message type_names() const {
    Message list;
    for (int k = 0; setup_.describe_type(k) != nullptr; ++k)
      list.add(k == 0 ? "" : ", ", name_of(k).quoted());
    return list;
  }

  const Setup& setup_;
  Text file_;
  Name listed_;
  Name names_[capacity];
  int count_ = 0;
};

}  // namespace FORCELINK_SDK
}  // namespace forcelink
