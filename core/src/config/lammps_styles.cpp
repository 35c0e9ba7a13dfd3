#include "config/lammps_styles.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

namespace forcelink {
namespace {

using OrderedJson = nlohmann::ordered_json;

/// It points into the document.
const char* text_at(const OrderedJson& object, const char* key, const char* otherwise = "") {
  return object.contains(key) ? object[key].get_ref<const std::string&>().c_str() : otherwise;
}

LammpsStyle::Expressions expressions_at(const OrderedJson& object, const char* key) {
  LammpsStyle::Expressions all;
  if (!object.contains(key)) return all;
  for (const auto& entry : object[key].get_ref<const OrderedJson::object_t&>())
    all.emplace_back(entry.first.c_str(), entry.second.get_ref<const std::string&>().c_str());
  return all;
}

template <class Enum>
Enum choice_at(const OrderedJson& object, const char* key, std::initializer_list<std::string_view> names,
               Enum otherwise) {
  return object.contains(key) ? Enum(std::ranges::find(names, text_at(object, key)) - names.begin())
                              : otherwise;
}

LammpsStyle::Piece style_piece(const OrderedJson& entry) {
  return {.label = text_at(entry, "label"),
          .force = entry.contains("force") ? ForceChoice(text_at(entry, "force"))
                                           : Formula{text_at(entry, "energy"), ""},
          .params = expressions_at(entry, "params"),
          .role = choice_at(entry, "role", {"plain", "with_tail", "of_charges", "long_range", "on_ends"},
                            LammpsStyle::Role::plain),
          .cutoff = text_at(entry, "cutoff", "rc"),
          .pair_style = text_at(entry, "pair_style"),
          .pair_params = expressions_at(entry, "pair_params")};
}

std::vector<LammpsStyle> styles_in(const OrderedJson& document) {
  std::vector<LammpsStyle> styles;
  for (std::size_t kind = 0; const char* const section : {"pair", "bond", "angle", "dihedral", "improper"}) {
    for (const auto& [name, entry] : document.at(section).get_ref<const OrderedJson::object_t&>()) {
      LammpsStyle& style = styles.emplace_back(
          LammpsStyle{.kind = LammpsStyle::Kind(kind),
                      .name = name,
                      .arguments = entry.value("arguments", LammpsStyle::Layouts{""}),
                      .columns = entry.at("columns").get<LammpsStyle::Layouts>(),
                      .conditions = expressions_at(entry, "conditions"),
                      .geometric = text_at(entry, "geometric"),
                      .mix = choice_at(entry, "mix", {"arithmetic", "geometric"}, Mean::none),
                      .rest = text_at(entry, "rest", nullptr)});
      for (const OrderedJson& piece : entry.at("pieces"))
        style.pieces.push_back(
            style_piece(piece.is_string() ? document.at("pieces").at(piece.get<std::string>()) : piece));
    }
    ++kind;
  }
  return styles;
}

}  // namespace

const std::vector<LammpsStyle>& lammps_styles() {
  static constexpr std::pair<const char*, const char*> files[] = {
#include "lammps_style_table.inc"
  };
  static const auto document =
      OrderedJson::parse(files[0].second, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  static const std::vector<LammpsStyle> all = styles_in(document);
  return all;
}

}  // namespace forcelink
