#pragma once

#include "gridcube/replay/replay.hpp"
#include "replay/recording.hpp"
#include "support/support.hpp"

// Recordings written event by event.
namespace gridcube::test {

using replay::Event;
using replay::Op;
using Events = std::vector<Event>;

inline Event work(double seconds) { return {.cpu_ns = from_seconds(seconds).count()}; }
inline Event send_to(int peer, std::int64_t bytes, std::int64_t request = 0, int tag = 0) {
  return {Op::send, 0, peer, tag, request, bytes};
}
inline Event receive_from(int peer, std::int64_t request = 0, int tag = 0) {
  return {Op::receive, 0, peer, tag, request};
}
inline Event wait_for(std::int64_t request) { return {.op = Op::wait, .request = request}; }

inline std::string write_events(const std::filesystem::path& file, const std::vector<Events>& ranks,
                                const Record& about = Record{}.set("program", "app")) {
  replay::RecordingWriter writer(file, true);
  for (const Events& events : ranks) {
    writer.start_rank();
    for (const Event& event : events) writer.add(event);
    writer.add({});
  }
  writer.publish(about, {});
  return file;
}

// The repeats of one run, on links at which a hop of 100 kB takes 0.1 s.
inline Run replay_of(const std::vector<std::vector<Events>>& repeats,
                     const std::string& options = "") {
  const Scratch scratch;
  std::string files;
  for (int count = 0; const std::vector<Events>& ranks : repeats) {
    const std::string name = std::to_string(count++);
    files += ' ' + write_events(scratch.path() / name, ranks,
                                Record{}.set("program", "app").set("version", name));
  }
  return runs_of(replay::subject(),
                 fmt::format("--recording{} --latency 0 --bandwidth 1MB/s --no-tolerance {}", files,
                             options))
      .at(0);
}

inline Record replayed(const std::vector<Events>& ranks, const std::string& options = "") {
  return replay_of({ranks}, options).summary;
}

}  // namespace gridcube::test
