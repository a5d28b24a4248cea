#include "study/folder.hpp"

#include <algorithm>

#include "core/digest.hpp"
#include "gridcube/core/registry.hpp"
#include "gridcube/replay/replay.hpp"
#include "gridcube/results/result_file.hpp"
#include "gridcube/results/stream_file.hpp"
#include "replay/anchor.hpp"
#include "results/fingerprint.hpp"

namespace gridcube::study {
namespace {

namespace fs = std::filesystem;

std::string key_of(const fs::path& file) {
  const std::string name = file.filename();
  return name.substr(0, name.find('.'));
}

// Nothing if the file is absent or damaged.
std::optional<std::vector<WatchedFile>> read_files(const fs::path& result) try {
  const Table table = ResultReader(result).table(0, "files");
  const Texts names = table.texts("name");
  const Texts digests = table.texts("digest");
  std::vector<WatchedFile> files;
  for (std::size_t i = 0; i < names.size(); ++i)
    files.push_back({names[i], digests[i], table.integers("changes")[i]});
  return files;
} catch (const Error&) {
  return std::nullopt;
}

// With what a scenario file names. All the points of a sweep read the same files.
Record present_ingredients(const Subject& subject, const Settings& options) {
  const Settings first = subject.plan(options).points.front();
  Record ingredients = ingredients_of(first, subject.parameters);
  if (const auto anchor = replay::read_anchor(first))
    ingredients.set(digest_key(replay::parameter::anchor.name), anchor->digest());
  return ingredients;
}

bool has_same_digests(const Record& stored, const Record& present) {
  return stored["digest_plugins"] == present["digest_plugins"] &&
         std::ranges::all_of(present.fields(), [&](const Record::Field& field) {
           return !field.key.starts_with(digest_prefix) || stored[field.key] == field.value;
         });
}

}  // namespace

Table file_table(const std::vector<WatchedFile>& files) {
  return {"files",
          {column_of("name", "", files, &WatchedFile::name),
           column_of("digest", "", files, &WatchedFile::digest),
           column_of("changes", "", files, &WatchedFile::changes)}};
}

Folder::Folder(const Study& study, const fs::path& path)
    : study_(study), path_(fs::weakly_canonical(fs::absolute(path))) {
  for (std::error_code absent; const auto& entry : fs::directory_iterator(points(), absent)) {
    const std::string name = entry.path().filename();
    if (name.ends_with(".unused") && name.find(".failed.") == std::string::npos)
      unused_.emplace(key_of(name), entry.path());
  }
  for (const Point& point : study.points) learn_from(point);
}

fs::path Folder::file(std::string_view key, std::string_view ending) const {
  return points() / fmt::format("{}{}", key, ending);
}

Texts Folder::recordings(const OwnCommand& own, Recorded what) const {
  Texts files;
  if (what == Recorded::startup && own.startup_line.empty()) return files;
  for (std::int64_t repeat = 0; repeat < own.repeat; ++repeat)
    files.push_back(file(
        own.key,
        fmt::format(".{}.{}", repeat, what == Recorded::run ? "recording" : "startup.recording")));
  return files;
}

Settings Folder::settings_of(const Point& point) const {
  Settings settings = point.settings;
  if (!point.anchor) return settings;
  const OwnCommand& own = point.anchor->own.value();
  replay::set_anchor_files(settings, replay::parameter::recording, recordings(own, Recorded::run));
  replay::set_anchor_files(settings, replay::parameter::startup,
                           recordings(own, Recorded::startup));
  return settings;
}

FileNames Folder::files_of(const FileSources& sources) const {
  FileNames names = files_named_by(sources.words);
  for (const std::string& pattern : sources.patterns) names.merge(files_matching(pattern));
  std::erase_if(names, [&](const std::string& name) {
    const fs::path file = fs::absolute(name).lexically_normal();
    return file == path_ / "report.html" || file == path_ / ".lock" ||
           file.parent_path() == points() || file.parent_path() == path_ / "slurm";
  });
  return names;
}

void Folder::learn_from(const Point& point) {
  if (!point.own) return;
  const fs::path source =
      point.subject != nullptr ? recording_files(*point.own) : file(point.key, ".h5");
  if (auto files = read_files(source))
    seen_[point.own->pattern][point.own->key] = std::move(*files);
}

// All launches of a command count, since some rank counts may not write a file that others do. One
// that changed once, and stayed as it was at other times, was edited by its user meanwhile.
FileNames Folder::outputs_of(const OwnCommand& own, const Files& files) const {
  struct Evidence {
    bool was_made = false;
    bool was_left_alone = false;
    std::int64_t changes = 0;
  };
  std::map<std::string, Evidence> by_name;
  const auto weigh = [&](const Files& seen) {
    for (const WatchedFile& file : seen) {
      Evidence& evidence = by_name[file.name];
      evidence.was_made = evidence.was_made || file.digest.empty();
      evidence.was_left_alone = evidence.was_left_alone || file.changes < own.repeat;
      evidence.changes += file.changes;
    }
  };
  weigh(files);
  if (const auto siblings = seen_.find(own.pattern); siblings != seen_.end()) {
    for (const auto& [key, seen] : siblings->second) {
      if (key != own.key || files.empty()) weigh(seen);
    }
  }
  FileNames outputs;
  for (const auto& [name, evidence] : by_name) {
    if (evidence.was_made || evidence.changes > (evidence.was_left_alone ? 1 : 0))
      outputs.insert(name);
  }
  return outputs;
}

bool Folder::are_unchanged(const OwnCommand& own, const Files& files) const {
  const FileNames outputs = outputs_of(own, files);
  std::map<std::string, std::string> then;
  for (const WatchedFile& file : files) {
    if (!outputs.contains(file.name)) then[file.name] = file.digest;
  }
  std::map<std::string, std::string> now;
  for (const std::string& name : files_of(own.files)) {
    if (!outputs.contains(name)) now[name] = digest_of_file(name);
  }
  return then == now;
}

Texts Folder::watched_by(const Point& point) const {
  Texts names;
  if (point.own) {
    const FileNames outputs = outputs_of(*point.own, {});
    std::ranges::set_difference(files_of(point.own->files), outputs, std::back_inserter(names));
  }
  if (point.subject == nullptr) return names;
  const Settings settings = point.subject->plan(point.settings).points.front();
  const auto add_files_of = [&](const Settings& reader) {
    for (const auto& [name, files] : files_read_at(reader, point.subject->parameters)) {
      for (const std::string& file : files) {
        if (std::ranges::count(names, file) == 0) names.push_back(file);
      }
    }
  };
  add_files_of(settings);
  if (const auto anchor = replay::read_anchor(settings)) add_files_of(anchor->point);
  for (const Plugin& plugin : loaded_plugins()) names.push_back(plugin.file);
  return names;
}

bool Folder::is_present(const Point& point, const fs::path& result) const try {
  if (!exists(result)) return false;
  if (point.subject != nullptr &&
      !has_same_digests(ResultReader(result).attributes(0),
                        present_ingredients(*point.subject, settings_of(point))))
    return false;
  if (point.anchor && !has_recordings(*point.anchor)) return false;
  if (!point.own) return true;
  const auto files = read_files(result);
  return files && are_unchanged(*point.own, *files);
} catch (const Error&) {
  return false;
}

bool Folder::has_recordings(const Point& point) const {
  const OwnCommand& own = point.own.value();
  for (const Recorded what : {Recorded::run, Recorded::startup}) {
    if (!std::ranges::all_of(recordings(own, what), is_recording)) return false;
  }
  const auto files = read_files(recording_files(own));
  return files && are_unchanged(own, *files);
}

std::optional<fs::path> Folder::present_result(const Point& point) const {
  if (const fs::path named = file(point.key, ".h5"); is_present(point, named)) return named;
  for (auto [entry, end] = unused_.equal_range(point.key); entry != end; ++entry) {
    if (is_present(point, entry->second)) return entry->second;
  }
  return std::nullopt;
}

void Folder::set_aside(const fs::path& result) {
  if (!exists(result)) return;
  const fs::path unused = fs::path(result).replace_extension(
      fmt::format(".{:.8}.h5.unused", digest_of(stamp_of(result))));
  fs::rename(result, unused);
}

bool Folder::settle(const Point& point) {
  const fs::path named = file(point.key, ".h5");
  const std::optional<fs::path> present = present_result(point);
  if (present != named) set_aside(named);
  if (!present) return false;
  fs::rename(*present, named);
  fs::remove(file(point.key, ".failed.h5"));
  return true;
}

void Folder::set_aside_other_points() {
  std::set<std::string> keys;
  for (const Point& point : study_.points) keys.insert(point.key);
  for (const fs::path& file : std::vector<fs::path>(fs::directory_iterator(points()), {})) {
    if (file.extension() == ".h5" && !keys.contains(key_of(file))) set_aside(file);
  }
}

std::vector<bool> done_points(const Study& study, const fs::path& path) {
  const Folder folder(study, path);
  std::vector<bool> done;
  for (const Point& point : study.points) done.push_back(folder.is_done(point));
  return done;
}

std::vector<Texts> watched_files(const Study& study, const fs::path& path) {
  const Folder folder(study, path);
  std::vector<Texts> files;
  for (const Point& point : study.points) files.push_back(folder.watched_by(point));
  return files;
}

}  // namespace gridcube::study
