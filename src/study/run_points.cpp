#include <sys/wait.h>

#include <algorithm>
#include <deque>
#include <fstream>

#include "core/signals.hpp"
#include "gridcube/core/process.hpp"
#include "gridcube/report/report.hpp"
#include "gridcube/results/pending_file.hpp"
#include "gridcube/results/result_file.hpp"
#include "gridcube/runtime/stop_request.hpp"
#include "results/fingerprint.hpp"
#include "study/file_lock.hpp"
#include "study/launch.hpp"
#include "study/run_point.hpp"

namespace gridcube::study {
namespace {

namespace fs = std::filesystem;

void record_failure(const Point& point, const Folder& folder, int status) {
  constexpr std::size_t most_output = 16'000;
  const fs::path log = folder.file(point.key, ".log");
  if (point.timeout && status == 128 + SIGALRM)
    std::ofstream(log, std::ios::app) << describe_timeout(point) << '\n';
  Run run;
  run.summary.set("clock", point.ranks > 0 ? "wall" : "virtual")
      .set("failed", true)
      .set("status", status)
      .set("ranks", std::max(point.ranks, 1))
      .set("command_line", point.command_line)
      .set("output", tail_of(log, most_output));
  add_fingerprint(run, RunKind::failure);
  ResultWriter writer(folder.file(point.key, ".failed.h5"), true);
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

  fs::path log(const Folder& folder) const { return folder.file(points.front()->key, ".log"); }
};

bool runs_in_process(const Point& point) { return point.ranks == 0; }

class Queue {
 public:
  Queue(const std::vector<const Point*>& points, Folder& folder) : folder_(folder) {
    for (const Point* point : points) {
      if (!folder.settle(*point))
        waiting_.push_back(point);
      else if (point->own)
        resumed_commands_.push_back(point);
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
    for (; rest != batch.points.end() && exists(folder_.file((*rest)->key, ".h5")); ++rest) {
      fs::remove(folder_.file((*rest)->key, ".failed.h5"));
      folder_.learn_from(**rest);
    }
    const auto done = static_cast<std::size_t>(rest - batch.points.begin());
    progress.done += done;
    if (rest != batch.points.end() && (status != 0 || done == 0)) {
      const fs::path log = folder_.file((*rest)->key, ".log");
      fs::rename(batch.log(folder_), log);
      record_failure(**rest, folder_, status);
      progress.failed.push_back({*rest++, log});
    } else if (!batch.points.front()->own) {
      fs::remove(batch.log(folder_));
    }
    progress.left -= rest - batch.points.begin();
    waiting_.insert(waiting_.begin(), rest, batch.points.end());
    batch_size_ = std::clamp<std::size_t>(2 * done, 1, Batch::largest);
    if (progress.left == 0) take_back_outdated();
  }

  Progress progress;

 private:
  // One part's output may be another's input.
  void take_back_outdated() {
    std::erase_if(resumed_commands_, [&](const Point* point) {
      if (folder_.settle(*point)) return false;
      waiting_.push_back(point);
      return true;
    });
    progress.left = waiting_.size();
    progress.resumed -= waiting_.size();
  }

  Folder& folder_;
  std::vector<const Point*> resumed_commands_;
  std::size_t cores_ = Site::here().cores.size();
  std::deque<const Point*> waiting_;
  std::size_t batch_size_ = 1;
};

// The copies that are running. None outlives it.
struct Running : std::map<pid_t, Batch> {
  Running() = default;
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  ~Running() {
    for (const auto& [copy, batch] : *this) kill(copy, SIGTERM);
    for (const auto& [copy, batch] : *this) waitpid(copy, nullptr, 0);
  }
};

Progress run_points(World& world, const std::vector<const Point*>& points, Folder& folder,
                    const std::function<void(const Progress&)>& show) {
  Queue queue(points, folder);
  const HeldSignals signals{SIGCHLD, SIGUSR1};
  Running running;
  while (queue.progress.left > 0) {
    show(queue.progress);
    while (queue.may_start(running.size())) {
      const Batch batch = queue.take();
      running[batch.start(world, folder)] = batch;
    }
    const int signal = signals.wait(std::chrono::seconds{1});
    if (stop_requested() || (signal != 0 && signal != SIGCHLD))
      throw Error(
          Fault::stopped,
          "stopped by a signal. The points that had ended are kept.\nThe same command resumes.");
    int status = 0;
    for (pid_t copy = 0; (copy = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (const auto ended = running.extract(copy))
        queue.on_end(ended.mapped(), exit_status(status));
    }
  }
  return queue.progress;
}

}  // namespace

Progress run_study(World& world, const Study& study, const fs::path& path, std::string_view only,
                   const std::function<void(const Progress&)>& show) {
  std::vector<const Point*> points;
  for (const Point& point : study.points) {
    if (only.empty() || point.key == only || (only == virtual_points && point.ranks == 0))
      points.push_back(&point);
  }
  if (points.empty())
    throw bad_input("the study has no point {}.\nIf it has changed, submit it again.", only);

  // Jobs share the folder, and each has its own points to itself.
  const FileLock lock =
      lock_folder(path, only.empty() ? FileLock::Mode::exclusive : FileLock::Mode::shared);
  if (!only.empty()) {
    const FileLock own(path / "points" / fmt::format("{}.lock", only), FileLock::Mode::exclusive,
                       "this point");
    Folder folder(study, path);
    return run_points(world, points, folder, show);
  }
  Folder folder(study, path);
  remove_drafts(folder.points());
  folder.set_aside_other_points();
  // If the study is stopped, a report of other points or inputs must not pass for its own.
  fs::remove(path / "report.html");
  Progress end = run_points(world, points, folder, show);
  report::write_report(std::array{folder.points()}, path / "report.html", {.replace = true});
  return end;
}

}  // namespace gridcube::study
