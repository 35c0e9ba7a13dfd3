#include "output/table_series.hpp"

#include "output/csv_file.hpp"

namespace forcelink {

TableSeries::TableSeries(const TableConfig& config, const OutputConfig& output, Simulation& simulation)
    : config_(&config),
      accumulator_(config.kind == TableConfig::Kind::average ? make_average(config, output)
                   : config.kind == TableConfig::Kind::correlation
                       ? make_correlation(config)
                       : make_displacement_average(config, simulation)),
      stage_(config.stage) {}

std::optional<Cadence> TableSeries::cadence() const {
  return origin_ && !has_ended_ ? std::optional(Cadence{config_->every, *origin_}) : std::nullopt;
}

void TableSeries::enter_stage(std::size_t stage, std::uint64_t step) {
  if (stage >= stage_ && !origin_) origin_ = step;
  if (stage > config_->last_stage) has_ended_ = true;
}

Report::Table TableSeries::table() const {
  Report::Table table = accumulator_->table();
  table.title = config_->title;
  return table;
}

std::string TableSeries::csv() const {
  const Report::Table all = table();
  std::string text = csv_line(all.columns);
  for (const std::vector<double>& row : all.rows) text += csv_line(row);
  return text;
}

std::string TableSeries::settings() const {
  return pack(stage_, has_ended_ ? config_->last_stage : 0, config_->kind, config_->every, config_->names,
              config_->earlier_names, config_->factor);
}

void TableSeries::save(Sections& sections) const {
  if (!origin_) return;
  Packer packer;
  packer(settings(), *origin_, has_ended_);
  accumulator_->save(packer);
  sections[section()] = std::move(packer.bytes);
}

void TableSeries::restore(const Sections& sections) {
  if (!sections.contains(section())) return;
  Unpacker unpack(sections.at(section()));
  std::string old_settings;
  unpack(old_settings, origin_.emplace(), has_ended_);
  if (!config_->stage_is_named) Unpacker{old_settings}(stage_);
  if (old_settings != settings())
    throw InputError("it has begun with other settings; to start it anew, give it another file");
  if (stage_ < config_->earliest_stage)
    throw InputError(
        R"(it has begun, and a later stage has another "dt"; end it with "stage" and "until", or give it another file)");
  accumulator_->restore(unpack);
}

}  // namespace forcelink
