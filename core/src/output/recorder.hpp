#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <forcelink/simulation.hpp>

#include "formats/checkpoint.hpp"
#include "model/revision.hpp"
#include "output/growing_files.hpp"
#include "output/msd_series.hpp"
#include "output/rdf_series.hpp"
#include "output/table_series.hpp"
#include "output/writer_thread.hpp"

namespace forcelink {

/// Reads a simulation at the steps that its outputs ask for, and leaves the writing to another
/// thread. A failure there is thrown by a later call. It borrows the config and the simulation.
class Recorder {
 public:
  /// Opens the files. With the sections of a checkpoint, it goes on from there, and the simulation is at that
  /// step. Throws an ArgumentError that names a key of "output".
  Recorder(const OutputConfig& config, std::size_t stage_count, Simulation& simulation,
           Instruments::Interactions interactions, const Sections* saved);

  /// Frames get zeros for any of these that the particles lack, so that all have the same attributes. Comes
  /// before record().
  void expect_attributes(std::set<std::string> names);

  /// Borrows the run's constraints and the names of its rigid sets, for GSD files. Comes before record().
  void expect_held(const std::vector<Constraint>& constraints, const std::vector<std::string>& rigid);

  /// Comes before any step of a stage, also after a resume. `expected_steps` sets the pace of the report.
  void enter_stage(std::size_t stage, std::uint64_t first_step, std::uint64_t expected_steps);
  void leave_stage();

  /// Follows any change of the simulation's settings or particles within a stage.
  void follow_settings();

  /// Makes up to `most` steps, and stops at the next for which record() must read the simulation. What needs
  /// only totals is taken on the way, so that a GPU need not wait for it.
  void simulate(std::uint64_t most);

  /// Writes what is due at the present step, if that has not been done. Returns whether save() is due too.
  bool record();

  /// Writes a row of the log and a frame at the present step, where it has none. It follows save(), so that a
  /// run which is resumed and goes further drops them.
  void record_result();

  /// Writes g(r) and the tables that have begun, and a checkpoint that has these sections beside the outputs'
  /// own. With no `file`, the checkpoint is left out.
  void save(const std::optional<std::filesystem::path>& file, Sections sections);

  // These are as in GrowingFiles.
  [[nodiscard]] bool has_lost_output() const { return files_->has_lost_output(); }
  [[nodiscard]] std::vector<std::string> recover_lost_output();

  /// Follows the last save() of a run that has reached its end.
  void finish(const Observables& last);

  /// Whether g(r) has no frame yet.
  [[nodiscard]] bool rdf_is_empty();

  /// The files of those that have no sample yet.
  [[nodiscard]] std::vector<std::filesystem::path> empty_tables() const;

  /// The keys of g(r), the displacement and the tables, if they began before the stage that the config now
  /// gives them.
  [[nodiscard]] std::vector<std::string> early_analyses() const;

  /// Those that were there before, and that a run which ends now has not replaced.
  [[nodiscard]] std::vector<std::filesystem::path> outdated_files() const;

  /// Adds what has been measured to `report`, which has its stages already. A failed run has no `last`.
  void write_report(Report report, const std::optional<Observables>& last);

  /// Returns once everything is written.
  void wait() { writer_.wait(); }

  /// Waits likewise, and returns whether a write has failed.
  [[nodiscard]] bool has_failed() { return !writer_.drain(); }

 private:
  enum Part : std::size_t { log, trajectory, checkpoint, rdf, msd, history, part_count };

  /// What holds the particles of a frame, beyond what its System says.
  struct Held {
    std::vector<Constraint> constraints;
    std::vector<std::vector<bool>> rigid_sets;
  };

  using Parts = std::array<bool, part_count>;

  void restore(const Sections& saved);
  [[nodiscard]] bool is_due(std::size_t part, std::uint64_t step) const;
  void try_out();
  void write(const Parts& due, bool with_tables);
  void take(const std::vector<Sample>& samples);
  [[nodiscard]] std::vector<double> log_row(Instruments& now) const;
  void add_to(const TableSeries& table, Instruments& now) const;
  void write_table(const TableSeries& table);
  [[nodiscard]] Drift drift() const;
  [[nodiscard]] Held held_in(const std::filesystem::path& file) const;
  void write_frame(const System& frame, Attributes quantities, const Held& held, const Observables& now);
  void begin_msd();
  void follow_particles(bool keeps_center = false);
  void add_sections(Sections& sections) const;
  [[nodiscard]] std::string rdf_section() const;

  const OutputConfig* config_;
  Simulation* simulation_;
  Instruments::Interactions interactions_;
  std::array<std::optional<Cadence>, part_count> cadences_;
  std::optional<std::uint64_t> recorded_step_, result_step_;
  std::set<std::string> expected_attributes_;
  const std::vector<Constraint>* constraints_ = nullptr;
  const std::vector<std::string>* rigid_ = nullptr;
  Revision revision_;
  bool rdf_is_written_ = false;

  std::optional<RdfSeries> rdf_;  ///< with no file, if it is only for the report
  std::optional<MsdSeries> msd_;
  std::vector<TableSeries> tables_;
  std::set<std::filesystem::path> written_tables_;

  // The writer's, while it has tasks.
  std::vector<History> histories_;  ///< by stage, up to the present one
  std::optional<GrowingFiles> files_;

  WriterThread writer_;  // last, so that it ends first
};

}  // namespace forcelink
