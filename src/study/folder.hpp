#pragma once

#include <map>

#include "core/file_watch.hpp"
#include "gridcube/study/study.hpp"

namespace gridcube::study {

enum class Recorded { run, startup };

Table file_table(const std::vector<WatchedFile>& files);

// A study's results. `points/KEY.h5` is a point's present result, and `KEY.failed.h5` its failure.
// A name that ends in `.unused` is in no report, and comes back if its point or inputs do.
class Folder {
 public:
  Folder(const Study& study, const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path points() const { return path_ / "points"; }
  std::filesystem::path file(std::string_view key, std::string_view ending) const;
  // One for each repeat.
  Texts recordings(const OwnCommand& own, Recorded what) const;
  // What the recordings were made from. It is written last.
  std::filesystem::path recording_files(const OwnCommand& own) const {
    return file(own.key, ".files");
  }

  // A point's own, and where its anchor's recordings are.
  Settings settings_of(const Point& point) const;

  // Those that exist now, outside this folder.
  FileNames files_of(const FileSources& sources) const;
  // The files whose contents a point's result depends on.
  Texts watched_by(const Point& point) const;

  // Whether it has a whole result that was made from the present files, plug-ins and build.
  bool is_done(const Point& point) const { return present_result(point).has_value(); }
  bool has_recordings(const Point& point) const;

  // Gives the point's name to that result, or to none. True if there is one.
  bool settle(const Point& point);
  void set_aside_other_points();
  // After a point has run.
  void learn_from(const Point& point);

 private:
  using Files = std::vector<WatchedFile>;

  std::optional<std::filesystem::path> present_result(const Point& point) const;
  bool is_present(const Point& point, const std::filesystem::path& result) const;
  bool are_unchanged(const OwnCommand& own, const Files& files) const;
  FileNames outputs_of(const OwnCommand& own, const Files& files) const;
  void set_aside(const std::filesystem::path& result);

  const Study& study_;
  std::filesystem::path path_;
  std::multimap<std::string, std::filesystem::path> unused_;
  // By a command's pattern, and then by the key of each of its launches.
  std::map<std::string, std::map<std::string, Files>> seen_;
};

}  // namespace gridcube::study
