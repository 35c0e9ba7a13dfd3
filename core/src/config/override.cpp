#include "config/override.hpp"

#include <charconv>
#include <string>
#include <variant>
#include <vector>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "config/json_file.hpp"
#include "config/place.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

using Json = nlohmann::json;
using Step = std::variant<std::string, std::size_t>;

/// Parses the keys and indices at the front of a `path=value` assignment.
class PathReader {
 public:
  PathReader(std::string_view assignment, const Place& place) : rest_(assignment), place_(place) {}

  /// Consumes the path and the equals sign.
  std::vector<Step> steps() {
    std::vector<Step> result{key()};
    while (!skip('=')) {
      if (result.size() == max_json_depth) place_.fail("the path is longer than a config is deep");
      result.push_back(skip('.') ? Step(key()) : Step(index()));
    }
    return result;
  }

  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  void require(bool condition) const {
    if (!condition) place_.fail("expected path=value, such as interactions[0].params.epsilon=1.5");
  }

  bool skip(char c) {
    const bool found = rest_.starts_with(c);
    if (found) rest_.remove_prefix(1);
    return found;
  }

  std::string_view take(std::size_t count) {
    require(count > 0 && count <= rest_.size());
    const std::string_view text = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return text;
  }

  std::string key() {
    if (!rest_.starts_with('"')) return std::string(take(rest_.find_first_of(".[=")));
    std::size_t end = 1;
    while (end < rest_.size() && rest_[end] != '"') end += rest_[end] == '\\' ? 2 : 1;
    const Json text = Json::parse(take(end + 1), nullptr, /*allow_exceptions=*/false);
    require(text.is_string());
    return text.get<std::string>();
  }

  std::size_t index() {
    require(skip('['));
    std::size_t number = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    require(error == std::errc{});
    take(end - rest_.data());
    require(skip(']'));
    return number;
  }

  std::string_view rest_;
  const Place& place_;
};

}  // namespace

void apply_override(Json& config, std::string_view assignment) {
  const std::string name = "--set " + quote(assignment);
  Place place(name);
  PathReader reader(assignment, place);
  const std::vector<Step> steps = reader.steps();
  const Json value = Json::accept(reader.rest()) ? parse_json(reader.rest(), name) : Json(reader.rest());

  Json* target = &config;
  for (const Step& step : steps) {
    if (const auto* const index = std::get_if<std::size_t>(&step)) {
      if (!target->is_array()) place.fail("the config has no array here");
      if (*index >= target->size())
        place.fail(
            fmt::format("there is no element {}; there are {}, counted from 0", *index, target->size()));
      target = &(*target)[*index];
      place = place.element(*index);
      continue;
    }
    const auto& key = std::get<std::string>(step);
    if (!target->is_object() && !target->is_null()) place.fail("the config has no object here");
    if (value.is_null() && &step == &steps.back()) {
      if (!target->contains(key)) place.fail(fmt::format("there is no key {} to take out", quote(key)));
      target->erase(key);
      return;
    }
    target = &(*target)[key];
    place = place.member(key);
  }
  *target = value;
}

}  // namespace forcelink
