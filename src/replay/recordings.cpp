#include "replay/recordings.hpp"

#include <algorithm>

#include "core/digest.hpp"
#include "gridcube/core/text.hpp"
#include "gridcube/replay/replay.hpp"
#include "replay/merge.hpp"
#include "replay/otf2/trace.hpp"
#include "replay/region.hpp"

namespace gridcube::replay {
namespace {

enum class Merging { repeats, all, none };
constexpr auto merging_names = std::to_array<std::string_view>({"repeats", "all", "none"});

enum class Part { marked, whole, loop };
constexpr auto part_names = std::to_array<std::string_view>({"marked", "whole", "loop"});

bool is_trace(const std::string& file) { return lower_case(file).ends_with(".otf2"); }

// Equal for recordings that are merged.
std::string identity_of(const std::string& file, Merging merging) {
  const Record about = describe_recording(file);
  if (merging == Merging::all) return about.text("ranks");
  // A trace does not say what was run.
  if (merging == Merging::none || is_trace(file)) return file;
  return fmt::format("{} {} {} {}", about.text("ranks"), about.text("omp_num_threads"),
                     about.text("digest_command"), about.text("command_line"));
}

RecordingPointer open_merged(const Texts& files) {
  std::vector<RecordingPointer> repeats;
  for (const std::string& file : files) {
    const auto ranks = static_cast<Rank>(describe_recording(file).number("ranks"));
    if (!repeats.empty() && ranks != repeats.front()->ranks())
      throw bad_input("{} has {} ranks, but {} has {}.\nOnly repeats of one run can be merged.",
                      file, ranks, files.front(), repeats.front()->ranks());
    repeats.push_back(is_trace(file) ? otf2::import_trace(file)
                                     : std::make_shared<const Recording>(file));
  }
  return merge(repeats);
}

RecordingPointer open_startup(const Settings& point, const Recording& whole) {
  Texts files = point.paths(parameter::startup);
  std::erase_if(files, [&](const std::string& file) {
    return describe_recording(file).number("ranks") != whole.ranks();
  });
  if (files.empty())
    throw bad_input("no recording in --startup has {0} ranks.\nRecord a run of no steps on {0}.",
                    whole.ranks());
  RecordingPointer startup = open_merged(files);
  if (startup->about()["program"] != whole.about()["program"])
    throw bad_input("{} is a run of {}, and not of {}.\nRecord the same program with no steps.",
                    files.front(), startup->about().text("program"), whole.about().text("program"));
  return startup;
}

RecordingPointer cut_to_region(const RecordingPointer& whole, const Settings& point) {
  const Part part = point.get(parameter::region, one_of<Part>(part_names));
  if (point.has(parameter::startup)) {
    point.refuse(parameter::region, "--startup says what to leave out.");
    return excerpt(*whole, beyond_startup(*whole, *open_startup(point, *whole)), "beyond startup");
  }
  if (part == Part::loop) return excerpt(*whole, main_loop(*whole), "loop");
  if (part == Part::whole) return whole;
  if (is_set(whole->about(), "marks")) return excerpt(*whole, marked_region(*whole), "marked");
  point.refuse(parameter::region, "the program did not call MPI_Pcontrol.");
  return whole;
}

}  // namespace

std::optional<std::string> why_refused(const Record& about) {
  if (about.text("unmodelled").empty()) return std::nullopt;
  return fmt::format("the program used {}, which is not modelled", about.text("unmodelled"));
}

Record describe_recording(const std::string& file) {
  Record about = is_trace(file) ? otf2::describe_trace(file) : Recording(file).about();
  if (const auto why = why_refused(about))
    throw bad_input("{}: {}.\nA replay without it would be wrong.", file, *why);
  return about;
}

std::vector<Texts> group_repeats(const Settings& options) {
  const Merging merging = options.get(parameter::merge, one_of<Merging>(merging_names));
  const Texts files = options.paths(parameter::recording);
  if (files.size() == 1) return {files};
  std::vector<Texts> groups;
  std::map<std::string, std::size_t> positions;
  std::map<std::string, std::string> by_contents;
  for (const std::string& file : files) {
    const auto [entry, is_new] = positions.try_emplace(identity_of(file, merging), groups.size());
    if (const auto [same, is_first] = by_contents.try_emplace(digest_of_file(file), file);
        !is_first)
      throw bad_input("{} is the same recording as {}.\nName each once.", file, same->second);
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(file);
  }
  return groups;
}

RecordingPointer Recordings::at(const Settings& point) {
  const Texts files = point.paths(parameter::recording);
  if (files.empty())
    throw bad_input(
        "name a recording.\nMake one with `mpirun -n 4 gridcube record --out app.h5 -- ./app`.");
  RecordingPointer& made =
      made_[fmt::format("{}\n{}\n{}", point.text(parameter::recording),
                        point.text(parameter::region), point.text(parameter::startup))];
  if (!made) made = cut_to_region(open_merged(files), point);
  return made;
}

}  // namespace gridcube::replay
