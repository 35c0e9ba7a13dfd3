#include "plugins/preparation.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <list>
#include <map>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "builder/files.hpp"
#include "plugins/description.hpp"
#include "text/force_inputs.hpp"
#include "text/names.hpp"
#include "text/number_file.hpp"
#include "text/table_file.hpp"
#include "text/units_name.hpp"

namespace forcelink {
namespace {

constexpr std::uint64_t max_block_bytes = std::uint64_t{1} << 30;

const char* stated_units(const Circumstances& given) {
  const bool are_default = given.inputs != nullptr && !given.inputs->units_are_stated();
  return given.units == Units::lj && are_default ? "" : units_name(given.units).data();
}

/// One call of a plugin's `prepare`, with all that it may point to and call back.
class Preparation : forcelink_setup {
 public:
  Preparation(const forcelink_force& code, const std::string& title, const Circumstances& given)
      : forcelink_setup{sizeof(forcelink_setup),
                        message_size - 1,
                        nullptr,
                        nullptr,
                        given.cutoff,
                        given.dt,
                        allocate_block,
                        read_rows,
                        next_number,
                        next_word,
                        type_named,
                        declare_cutoff,
                        static_cast<std::uint32_t>(std::max<std::size_t>(given.meets_type.size(), 1)),
                        given.dimensions,
                        factors_of(given.units).boltzmann,
                        factors_of(given.units).inertia,
                        stated_units(given),
                        type_at,
                        all_words,
                        add_warning,
                        add_range,
                        read_energy_rows,
                        add_zero,
                        add_long_range},
        code_(code),
        title_(title),
        given_(given),
        potential_{std::vector<std::byte>(code.law_size)} {}

  Potential run(const Parameters& params) {
    const std::vector<const forcelink_parameter*> parameters = elements(code_.parameters);
    for (const forcelink_parameter* parameter : parameters) names_.emplace_back(parameter->name);
    for (const auto& [key, value] : params) check_known(key);
    std::vector<const forcelink_value*> list;
    for (const forcelink_parameter* parameter : parameters) {
      const auto given = params.find(parameter->name);
      if (given == params.end() && parameter->required)
        refuse(fmt::format("needs the parameter {} ({})", quote(parameter->name), takes()));
      list.push_back(given == params.end() ? nullptr
                                           : &values_.emplace_back(convert(*parameter, given->second)));
    }
    values = list.data();
    message = message_.data();
    if (code_.prepare(this, potential_.bytes.data()) != 0)
      throw ArgumentError("params", fmt::format("{}: {}", title_, message));
    check_pointers();
    return std::move(potential_);
  }

 private:
  static constexpr std::uint32_t message_size = 1024;

  [[noreturn]] void refuse(const std::string& problem) const {
    throw ArgumentError("params", title_ + " " + problem);
  }

  [[nodiscard]] std::string takes() const {
    return names_.empty() ? "it takes none" : "it takes " + join_names(names_);
  }

  /// A pointer that the engine does not know of would reach a device as a host address.
  void check_pointers() const {
    const auto points_into = [](std::uintptr_t word, const std::vector<std::byte>& memory) {
      return word - reinterpret_cast<std::uintptr_t>(memory.data()) <= memory.size();
    };
    for (std::size_t offset = 0; offset + sizeof(void*) <= potential_.bytes.size(); offset += sizeof(void*)) {
      if (std::ranges::count(potential_.blocks, offset, &Potential::Block::pointer_offset) > 0) continue;
      std::uintptr_t word = 0;
      std::memcpy(&word, &potential_.bytes[offset], sizeof word);
      if (points_into(word, potential_.bytes) ||
          std::ranges::any_of(potential_.blocks,
                              [&](const Potential::Block& block) { return points_into(word, block.data); })) {
        refuse("keeps a pointer into its own data, which each device has a copy of: keep an index instead");
      }
    }
  }

  void check_known(const std::string& key) const {
    if (std::ranges::find(names_, key) != names_.end()) return;
    const std::string hint =
        names_.empty() ? "" : fmt::format("; did you mean {}?", quote(nearest_name(key, names_)));
    refuse(fmt::format("has no parameter {} ({}){}", quote(key), takes(), hint));
  }

  forcelink_value convert(const forcelink_parameter& parameter, const Value& value) {
    const auto* number = std::get_if<double>(&value.content);
    const auto* array = std::get_if<std::vector<double>>(&value.content);
    const auto* text = std::get_if<std::string>(&value.content);
    forcelink_value result{sizeof result};
    if (number != nullptr && parameter.type == FORCELINK_NUMBER) {
      result = {sizeof result, 1, number};
    } else if (array != nullptr && parameter.type == FORCELINK_ARRAY && array->size() <= INT32_MAX) {
      result = {sizeof result, static_cast<std::uint32_t>(array->size()), array->data()};
    } else if (text != nullptr && parameter.type >= FORCELINK_TEXT && text->find('\0') == std::string::npos) {
      result.text = texts_
                        .emplace_back(parameter.type == FORCELINK_FILE
                                          ? (value.folder / builder::utf8_path(*text)).string()
                                          : *text)
                        .c_str();
    } else {
      constexpr std::array expected = {"a number", "an array of numbers", "text", "the path of a file"};
      refuse(fmt::format("takes {} for {}", expected.at(parameter.type), quote(parameter.name)));
    }
    for (std::uint32_t k = 0; k < result.count; ++k) {
      if (!std::isfinite(result.numbers[k]))
        refuse(fmt::format("has {} for {}, which is not finite", result.numbers[k], quote(parameter.name)));
    }
    return result;
  }

  /// No exception may cross into the plugin.
  template <class Result> static Result* serve(const forcelink_setup* setup, const auto& service) noexcept {
    auto& self = const_cast<Preparation&>(static_cast<const Preparation&>(*setup));
    try {
      return service(self);
    } catch (const std::exception& error) {
      std::strncpy(self.message, error.what(), self.message_capacity);
      return nullptr;
    }
  }

  static void* allocate_block(const forcelink_setup* setup, void* pointer, std::uint64_t bytes) {
    return serve<void>(setup, [&](Preparation& self) {
      Potential& potential = self.potential_;
      const std::size_t offset = reinterpret_cast<std::uintptr_t>(pointer) -
                                 reinterpret_cast<std::uintptr_t>(potential.bytes.data());
      if (offset >= potential.bytes.size() || potential.bytes.size() - offset < sizeof(void*))
        throw InputError("only a member of the law can be given memory");
      if (bytes > max_block_bytes)
        throw InputError(fmt::format("an array of {} bytes is past the limit of 1 GiB", bytes));
      // An earlier block of this member may still be read, so it stays; the later one is pointed to last.
      void* memory = potential.blocks
                         .emplace_back(Potential::Block{
                             offset, std::vector<std::byte>(std::max<std::uint64_t>(bytes, 1))})
                         .data.data();
      std::memcpy(pointer, &memory, sizeof memory);
      return memory;
    });
  }

  static const forcelink_table_rows* read_energy_rows(const forcelink_setup* setup, const char* file,
                                                      const char* keyword) {
    return serve<const forcelink_table_rows>(setup, [&](Preparation& self) {
      const auto read = [&] { return TableFile::current(builder::utf8_path(file), self.given_.units); };
      const TableRows& rows = self.inputs().once<TableFile>(file, read)->section(keyword);
      return &self.views_.emplace_back(forcelink_table_rows{
          sizeof(forcelink_table_rows), static_cast<std::uint32_t>(rows.r.size()), rows.r.data(),
          rows.energy.data(), rows.force.empty() ? nullptr : rows.force.data()});
    });
  }

  static const forcelink_table_rows* read_rows(const forcelink_setup* setup, const char* file,
                                               const char* keyword) {
    const forcelink_table_rows* const rows = read_energy_rows(setup, file, keyword);
    if (rows == nullptr || rows->force != nullptr) return rows;
    return serve<const forcelink_table_rows>(
        setup, [&](Preparation& /*self*/) -> const forcelink_table_rows* {
          throw InputError(
              fmt::format("{} has no column of forces, and this plugin cannot derive them; add the column, "
                          "or build the plugin again",
                          file));
        });
  }

  ForceInputs& inputs() { return given_.inputs != nullptr ? *given_.inputs : own_inputs_; }

  std::shared_ptr<const WordFile> words_of(const char* file) {
    return inputs().once<WordFile>(
        file, [&] { return std::make_shared<WordFile>(builder::utf8_path(file), given_.units); });
  }

  NumberFile& opened(const char* file) {
    const auto known = files_.find(file);
    return (known != files_.end() ? known : files_.emplace(file, words_of(file)).first)->second;
  }

  static const forcelink_words* all_words(const forcelink_setup* setup, const char* file) {
    return serve<const forcelink_words>(setup, [&](Preparation& self) {
      const WordFile& words = *self.words_of(file);  // which the inputs keep
      return &self.word_views_.emplace_back(forcelink_words{
          sizeof(forcelink_words), static_cast<std::uint32_t>(words.texts.size()), words.texts.data(),
          words.lines.data(), words.is_number.data(), words.numbers.data(), words.units_tag.c_str()});
    });
  }

  static std::int32_t next_number(const forcelink_setup* setup, const char* file, double* number) {
    const auto read = [&](Preparation& self) {
      NumberFile& numbers = self.opened(file);
      if (number == nullptr) numbers.skip_line();
      if (number != nullptr) *number = numbers.next();
      return &numbers;
    };
    return serve<NumberFile>(setup, read) == nullptr ? 1 : 0;
  }

  static const char* next_word(const forcelink_setup* setup, const char* file) {
    return serve<const char>(
        setup, [&](Preparation& self) { return self.texts_.emplace_back(self.opened(file).word()).c_str(); });
  }

  static std::int32_t type_named(const forcelink_setup* setup, const char* name) {
    const Circumstances& given = static_cast<const Preparation&>(*setup).given_;
    if (given.types == nullptr) return -1;
    const auto names = std::span(given.types->names).first(given.meets_type.size());
    const auto found = std::ranges::find(names, name);
    return found == names.end() ? -1 : static_cast<std::int32_t>(found - names.begin());
  }

  static const forcelink_type* type_at(const forcelink_setup* setup, std::uint32_t type) {
    return serve<const forcelink_type>(setup, [&](Preparation& self) -> const forcelink_type* {
      const TypeNames* const types = self.given_.types;
      if (types == nullptr || type >= types->names.size()) return nullptr;
      const std::span<const std::uint8_t> meets = self.given_.meets_type;
      return &(self.type_views_[type] = {sizeof(forcelink_type), type < meets.size() ? meets[type] : 0U,
                                         types->names[type].c_str(),
                                         types->elements.empty() ? "" : types->elements[type].c_str()});
    });
  }

  static void add_warning(const forcelink_setup* setup, const char* text) {
    serve<std::string>(setup,
                       [&](Preparation& self) { return &self.potential_.warnings.emplace_back(text); });
  }

  static void add_range(const forcelink_setup* setup, const char* attribute, double low, double high,
                        const char* text) {
    serve<Potential::Range>(setup, [&](Preparation& self) {
      return &self.potential_.ranges.emplace_back(Potential::Range{attribute, low, high, text});
    });
  }

  static void add_zero(const forcelink_setup* setup, const char* attribute) {
    serve<Potential>(setup, [&](Preparation& self) {
      if (attribute == nullptr) self.potential_.is_zero = true;
      if (attribute != nullptr) self.potential_.zero_without.emplace_back(attribute);
      return &self.potential_;
    });
  }

  static void add_long_range(const forcelink_setup* setup, const forcelink_long_range* parts) {
    serve<Potential>(setup, [&](Preparation& self) {
      self.potential_.long_range = {parts->attribute != nullptr ? parts->attribute : "", parts->factor,
                                    parts->short_range, parts->spectrum};
      return &self.potential_;
    });
  }

  static void declare_cutoff(const forcelink_setup* setup, double value, const char* attribute) {
    serve<Cutoff>(setup, [&](Preparation& self) {
      return &(self.potential_.cutoff = attribute != nullptr ? Cutoff(attribute, value) : Cutoff(value));
    });
  }

  const forcelink_force& code_;
  const std::string& title_;
  const Circumstances& given_;
  Potential potential_;
  std::vector<std::string> names_;
  std::array<char, message_size> message_{};
  ForceInputs own_inputs_;
  std::map<std::string, NumberFile, std::less<>> files_;
  // The plugin is given pointers into these, so their elements must not move.
  std::list<forcelink_value> values_;
  std::list<std::string> texts_;
  std::list<forcelink_table_rows> views_;
  std::list<forcelink_words> word_views_;
  std::map<std::uint32_t, forcelink_type> type_views_;
};

}  // namespace

Potential prepare_potential(const forcelink_force& code, const std::string& title, const Parameters& params,
                            const Circumstances& circumstances) {
  return Preparation(code, title, circumstances).run(params);
}

}  // namespace forcelink
