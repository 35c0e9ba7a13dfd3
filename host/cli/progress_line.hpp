#pragma once

#include <forcelink/job.hpp>

namespace forcelink::cli {

/// Shows a run's progress on stderr: rewritten in place on a terminal, and as an occasional line elsewhere.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { erase(); }

  void show(const Progress& progress);

  /// Makes room for another message.
  void erase();

 private:
  bool on_terminal_;
  bool visible_ = false;
  double last_plain_line_ = 0;  ///< in the run's seconds
};

}  // namespace forcelink::cli
