#include <sys/wait.h>

#include <algorithm>
#include <deque>

#include "gridcube/core/process.hpp"
#include "gridcube/results/result_file.hpp"
#include "gridcube/runtime/stop_request.hpp"
#include "study/run_point.hpp"

namespace gridcube::study {
namespace {

namespace fs = std::filesystem;

void record_failure(const Point& point, const Folder& folder, int status) {
  constexpr std::size_t most_output = 16'000;
  Run run;
  run.summary.set("clock", point.ranks > 0 ? "wall" : "virtual")
      .set("failed", true)
      .set("status", status)
      .set("ranks", std::max(point.ranks, 1))
      .set("command_line", point.command_line)
      .set("output", tail_of(folder.file(point, ".log"), most_output));
  ResultWriter writer(folder.file(point, ".failed.h5"), true);
  writer.add(run);
  writer.publish();
}

// Points that one process runs in turn, so that a crash is one failed point and yet quick points do
// not each pay for a process.
struct Batch {
  static constexpr std::size_t largest = 128;
  // After this its other points wait again, so that a slow one does not keep them from idle cores.
  static constexpr std::chrono::milliseconds patience{500};

  std::vector<const Point*> points;

  pid_t start(World& world, const Folder& folder) const {
    fs::remove(log(folder));
    return start_copy(log(folder), [&] {
      const Duration started = real_now();
      for (const Point* point : points) {
        run_point(world, *point, folder);
        if (real_now() - started > patience) break;
      }
      return 0;
    });
  }

  fs::path log(const Folder& folder) const { return folder.file(*points.front(), ".log"); }
};

bool runs_in_process(const Point& point) { return point.ranks == 0; }

class Queue {
 public:
  Queue(std::span<const Point> points, const Folder& folder) : folder_(folder) {
    for (const Point& point : points) {
      if (!folder.is_done(point)) waiting_.push_back(&point);
    }
    std::stable_partition(waiting_.begin(), waiting_.end(),
                          [](const Point* point) { return runs_in_process(*point); });
    progress = {.resumed = points.size() - waiting_.size(), .left = waiting_.size()};
  }

  // Those that launch ranks run alone, since they are timed.
  bool may_start(std::size_t running) const {
    return !waiting_.empty() && running < (runs_in_process(*waiting_.front()) ? cores_ : 1);
  }

  Batch take() {
    const std::size_t size = std::min(batch_size_, waiting_.size() / (2 * cores_));
    Batch batch;
    do {
      batch.points.push_back(waiting_.front());
      waiting_.pop_front();
    } while (batch.points.size() < size && runs_in_process(*waiting_.front()));
    return batch;
  }

  void on_end(const Batch& batch, int status) {
    auto rest = batch.points.begin();
    for (; rest != batch.points.end() && folder_.is_done(**rest); ++rest)
      fs::remove(folder_.file(**rest, ".failed.h5"));
    const auto done = static_cast<std::size_t>(rest - batch.points.begin());
    progress.done += done;
    if (rest != batch.points.end() && (status != 0 || done == 0)) {
      fs::rename(batch.log(folder_), folder_.file(**rest, ".log"));
      record_failure(**rest, folder_, status);
      progress.failed.push_back(*rest++);
    } else if (!batch.points.front()->own) {
      fs::remove(batch.log(folder_));
    }
    progress.left -= rest - batch.points.begin();
    waiting_.insert(waiting_.begin(), rest, batch.points.end());
    batch_size_ = std::clamp<std::size_t>(2 * done, 1, Batch::largest);
  }

  Progress progress;

 private:
  const Folder& folder_;
  std::size_t cores_ = Site::here().cores.size();
  std::deque<const Point*> waiting_;
  std::size_t batch_size_ = 1;
};

}  // namespace

Progress run_points(World& world, std::span<const Point> points, const Folder& folder,
                    const std::function<void(const Progress&)>& show) {
  Queue queue(points, folder);
  std::map<pid_t, Batch> running;
  while (queue.progress.left > 0) {
    show(queue.progress);
    while (queue.may_start(running.size())) {
      const Batch batch = queue.take();
      running[batch.start(world, folder)] = batch;
    }
    int status = 0;
    auto ended = running.end();
    for (; ended == running.end(); throw_if_stop_requested()) ended = running.find(wait(&status));
    queue.on_end(running.extract(ended).mapped(), exit_status(status));
  }
  return queue.progress;
}

}  // namespace gridcube::study
