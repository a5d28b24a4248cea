#include "replay/caveats.hpp"

#include <fmt/ranges.h>

#include "gridcube/core/quantity.hpp"
#include "replay/recording.hpp"

namespace gridcube::replay {
namespace {

class Caveats {
 public:
  Caveats(const Record& about, const Record& summary) : about_(about), summary_(summary) {
    describe_region();
    describe_noise();
    describe_unmodelled();
    describe_threads();
    describe_trace();
    add_if(is_set(about, "groups_by_node"),
           "The program groups its ranks by node, and those groups are the recording machine's.");
  }

  Texts sentences;

 private:
  void add_if(bool holds, std::string sentence) {
    if (holds) sentences.push_back(std::move(sentence));
  }
  std::string seconds(std::string_view key) const {
    return summary_.has(key) ? format_seconds(summary_.number(key)) : "";
  }
  bool matters(std::string_view key) const {
    return summary_.has(key) && summary_.number(key) > 0.01 * summary_.number("time_s");
  }

  void describe_region() {
    const std::map<std::string, std::string_view> parts{
        {"marked", "the region that MPI_Pcontrol marks"},
        {"loop", "the main loop"},
        {"beyond startup", "what the run of no steps does not do too"}};
    if (const auto part = parts.find(summary_.text("region")); part != parts.end())
      sentences.push_back(fmt::format("Only {} is replayed; up to {} of a rank's time is left out.",
                                      part->second, seconds("left_out_s")));
  }

  void describe_noise() {
    if (summary_.number("recordings") > 1) {
      sentences.push_back(fmt::format(
          "{} recordings are merged, {}.", summary_.text("recordings"),
          is_set(about_, "repeats_differ")
              ? "which sent different messages, so jitter is evened out and the total compute is "
                "the quickest one's"
              : fmt::format("which takes {} of jitter out of a rank's compute",
                            seconds("jitter_removed_s"))));
      add_if(about_.number("slowest_repeat") > 1.5,
             fmt::format("One of them computes {:.1f} times as long as another: check that they "
                         "are runs of the same input.",
                         about_.number("slowest_repeat")));
    } else if (matters("jitter_s")) {
      sentences.push_back(fmt::format(
          "About {} of the time ({:.0f}%) is waiting for steps that were slower than usual, which "
          "may be jitter or the program's own; merging three recordings tells them apart.",
          seconds("jitter_s"), 100 * summary_.number("jitter_s") / summary_.number("time_s")));
    }
  }

  void describe_unmodelled() {
    Texts copied;
    for (const auto& [key, what] :
         {std::pair{"sleep_s", "asleep or waiting for a child process or a disk"},
          {"file_io_s", "in file I/O"},
          {"untraced_calls_s", "in MPI calls whose messages the trace lacks"}}) {
      if (matters(key)) copied.push_back(fmt::format("{} {}", seconds(key), what));
    }
    add_if(!copied.empty(), fmt::format("A rank spent up to {}, which is copied and not predicted.",
                                        fmt::join(copied, ", and ")));
    add_if(matters("polling_s"),
           fmt::format("Up to {} in loops that only polled until something came is taken for "
                       "waiting, and not for work.",
                       seconds("polling_s")));
  }

  void describe_threads() {
    if (is_set(about_, "calls_from_threads")) {
      sentences.emplace_back(
          "Several threads called MPI. Their calls keep the recorded order, and work that ran "
          "beside another thread's call is left out.");
    } else if (is_set(about_, "threads_shared_cores")) {
      sentences.emplace_back(
          "The ranks' threads may have shared cores, so compute is not what it would take with a "
          "core for each: it is estimated from the busiest thread.");
    } else if (is_set(about_, "computes_in_threads")) {
      sentences.emplace_back("Compute is what a rank takes with a core for each of its threads.");
    }
  }

  void describe_trace() {
    add_if(is_set(about_, "is_trace"),
           "A trace's compute is its wall-clock time outside MPI, with any I/O and tracing in it.");
    add_if(!about_.text("untraced_calls").empty(),
           fmt::format("The trace has no messages for {}, which take the time that they took.",
                       about_.text("untraced_calls")));
    add_if(is_set(about_, "trace_is_partial"),
           "Tracing was off for a part of the run, which is left out.");
    add_if(is_set(about_, "has_mean_blocks"),
           "The trace has only the totals of Alltoallv, Gatherv and Scatterv, which are spread "
           "evenly.");
  }

  const Record& about_;
  const Record& summary_;
};

}  // namespace

std::string caveats(const Record& about_recording, const Record& summary) {
  return fmt::to_string(fmt::join(Caveats(about_recording, summary).sentences, " "));
}

}  // namespace gridcube::replay
