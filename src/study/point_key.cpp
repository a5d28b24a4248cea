#include "study/point_key.hpp"

#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <fstream>
#include <set>
#include <sstream>

#include "core/line_reader.hpp"
#include "core/toml_file.hpp"
#include "gridcube/balance/parameters.hpp"
#include "gridcube/core/text.hpp"

namespace gridcube::study {
namespace {

namespace fs = std::filesystem;

// Of files' contents, each read once.
class Fingerprints {
 public:
  const std::string& of(const fs::path& file) {
    const auto [entry, is_new] = known_.try_emplace(file);
    if (!is_new) return entry->second;
    std::ifstream stream(file, std::ios::binary);
    if (!stream)
      throw bad_input("cannot read {}.\nPaths in a study count from its own folder.",
                      file.string());
    std::uint32_t checksum = 0;
    for (std::string block(1 << 16, '\0');
         stream.read(block.data(), std::ssize(block)).gcount() > 0;) {
      checksum = checksum_of(std::string_view(block).substr(0, stream.gcount()), checksum);
    }
    return entry->second = fmt::format(" {:08x}", checksum);
  }

  // With the files that it names.
  std::string of_scenario(const fs::path& file) {
    std::string all = of(file);
    const TomlFile scenario(file);
    for (const Parameter* input : {&balance::parameter::workload, &balance::parameter::platform}) {
      if (const auto name = scenario.root().at_path(input->scenario_key).value<std::string>())
        all += of(file.parent_path() / *name);
    }
    return all;
  }

 private:
  std::map<fs::path, std::string> known_;
};

std::string describe_subject(Point& point, const fs::path& folder, Fingerprints& files) {
  std::string inputs;
  point.command_line = fmt::format("gridcube {}", point.subject->name);
  for (const Parameter* parameter : point.subject->parameters) {
    if (!point.settings.has(*parameter)) continue;
    const std::string text = point.settings.text(*parameter);
    if (parameter->form == Parameter::Form::flag) {
      if (point.settings.flag(*parameter))
        point.command_line += fmt::format(" --{}", parameter->name);
      continue;
    }
    point.command_line +=
        (parameter == point.subject->operand ? " " : fmt::format(" --{} ", parameter->name)) +
        shell_quote(text);
    if (parameter->form != Parameter::Form::path) continue;
    inputs += parameter == &balance::parameter::scenario ? files.of_scenario(folder / text)
                                                         : files.of(folder / text);
  }
  return inputs;
}

// A rebuilt program makes new points. Other files on the line may be its outputs, and do not count.
std::string describe_own(Point& point, const fs::path& folder, Fingerprints& files) {
  point.command_line = point.own->line;
  std::string inputs = fmt::format("{} {} {}", point.own->time_pattern, point.own->repeat,
                                   to_json(point.own->labels));
  std::istringstream words(point.own->line);
  std::string word;
  for (int position = 0; position < 2 && words >> word; ++position) {
    std::error_code ignored;
    if (fs::is_regular_file(folder / word, ignored)) return inputs + files.of(folder / word);
  }
  return inputs;
}

}  // namespace

void name_points(Study& study) {
  Fingerprints files;
  std::set<std::string> keys;
  std::vector<Point> named;
  for (Point& point : study.points) {
    std::string inputs =
        point.subject != nullptr ? describe_subject(point, study.file.parent_path(), files) : "";
    if (point.own) {
      inputs += point.command_line;
      inputs += describe_own(point, study.file.parent_path(), files);
    }
    const std::string launch =
        point.ranks == 0 ? "" : fmt::format("{} {} {}", point.launcher, point.ranks, point.threads);
    const std::string identity =
        fmt::format("{}\n{}\n{}\n{}", GRIDCUBE_VERSION, launch, point.command_line, inputs);
    point.key = to_string(boost::uuids::name_generator_sha1(boost::uuids::uuid{})(identity));
    std::erase(point.key, '-');
    point.key.resize(16);
    if (keys.insert(point.key).second) named.push_back(std::move(point));
  }
  study.points = std::move(named);
}

}  // namespace gridcube::study
