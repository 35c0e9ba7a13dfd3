#include "io/interaction_config.hpp"

namespace forcelink {
namespace {

using Path = std::filesystem::path;

void allow_entry_keys(const JsonCursor& entry) {
  entry.allow_keys({"force", "model", "energy_formula", "force_formula", "source", "constants", "between",
                    "on", "cutoff", "shift", "params"});
}

void refuse_keys(const JsonCursor& entry, std::initializer_list<const char*> keys, std::string_view cause) {
  for (const char* const key : keys) {
    if (const auto value = entry.find(key)) value->fail(cause);
  }
}

/// Empty if the key is left out, and only then: to Simulation, an empty name or formula is one not given.
std::string read_optional_text(const JsonCursor& entry, const std::string& key, std::string_view what) {
  const std::optional<JsonCursor> value = entry.find(key);
  if (!value) return {};
  if (!value->is_string() || value->string().empty()) value->fail_expected(what);
  return value->string();
}

std::variant<std::string, Member> read_force_name(const JsonCursor& entry) {
  std::string name = read_optional_text(entry, "force", "the name of a force");
  const std::optional<JsonCursor> model = entry.find("model");
  if (!model) return name;
  if (model->is_number()) return Member{name, static_cast<std::size_t>(model->whole_number(0, SIZE_MAX))};
  return Member{name, read_optional_text(entry, "model", "a model's name or index")};
}

Constants read_constants(const JsonCursor& entry) {
  Constants result;
  const std::optional<JsonCursor> constants = entry.find("constants");
  if (!constants) return result;
  for (const std::string& name : constants->keys()) {
    // The spelling decides, as in C++. Were 2.0 an integer, 1 / WIDTH would be 0 without a word.
    const JsonCursor value = constants->at(name);
    if (value.is_boolean()) {
      result[name] = value.boolean();
    } else if (value.is_integer()) {
      result[name] = value.integer();
    } else if (value.is_number()) {
      result[name] = value.number();
    } else {
      value.fail_expected("a number, true or false");
    }
  }
  return result;
}

ForceChoice read_force(const JsonCursor& entry, const Path& folder) {
  if (entry.find("energy_formula") || entry.find("force_formula")) {
    refuse_keys(entry, {"force", "model", "source", "constants"},
                "does not go with a formula; to add two forces, give each an entry of its own");
    return Formula{read_optional_text(entry, "energy_formula", "a formula"),
                   read_optional_text(entry, "force_formula", "a formula")};
  }
  if (const auto source = entry.find("source")) {
    return Source{source->path(folder), read_force_name(entry), read_constants(entry)};
  }
  if (!entry.find("force")) {
    entry.fail(R"(no force is given: expected "force", "source", "energy_formula" or "force_formula")");
  }
  refuse_keys(entry, {"constants"}, R"(goes with "source"; a built plugin takes "params")");
  return std::visit([](const auto& name) -> ForceChoice { return name; }, read_force_name(entry));
}

Value read_value(const JsonCursor& value, const Path& folder) {
  if (value.is_boolean()) return value.boolean();
  if (value.is_number()) return value.number();
  if (value.is_array()) return value.map([](const JsonCursor& element) { return element.number(); });
  if (!value.is_string()) value.fail_expected("a number, true, false, an array of numbers or a string");
  if (value.string().find('\0') != std::string::npos) value.fail_expected("text with no null character");
  return {value.string(), folder};
}

LawConfig read_law(const JsonCursor& entry, const Path& folder) {
  LawConfig law{read_force(entry, folder)};
  if (const auto params = entry.find("params")) {
    for (const std::string& name : params->keys()) law.params[name] = read_value(params->at(name), folder);
  }
  return law;
}

PairConfig read_pair(const JsonCursor& entry) {
  const JsonCursor between = entry.at("between");
  between.expect_size(2);
  const std::optional<JsonCursor> shift = entry.find("shift");
  return {.set1 = between.at(0).name(),
          .set2 = between.at(1).name(),
          .cutoff = entry.at("cutoff").number(),
          .shift = shift && shift->boolean() ? Shift::yes : Shift::no};
}

FieldConfig read_field(const JsonCursor& entry) {
  refuse_keys(entry, {"cutoff", "shift", "energy_formula", "force_formula"},
              R"(goes with "between", not with "on")");
  return {entry.at("on").name()};
}

}  // namespace

std::vector<Path> LawConfig::possible_inputs() const {
  std::vector<Path> files;
  if (const auto* const source = std::get_if<Source>(&force)) files.push_back(source->file);
  for (const auto& [name, value] : params) {
    if (const auto* const text = std::get_if<std::string>(&value.content))
      files.push_back(value.folder / *text);
  }
  return files;
}

InteractionConfig read_interaction(const JsonCursor& entry, const Path& folder) {
  allow_entry_keys(entry);
  if (entry.one_of_keys({"between", "on"}) == "between") return {read_pair(entry), read_law(entry, folder)};
  return {read_field(entry), read_law(entry, folder)};
}

LawConfig read_replacement(const JsonCursor& entry, const Path& folder) {
  allow_entry_keys(entry);
  refuse_keys(
      entry, {"between", "on", "cutoff", "shift"},
      "an interaction keeps its sets, cutoff and shift when its force is replaced; leave this key out");
  return read_law(entry, folder);
}

}  // namespace forcelink
