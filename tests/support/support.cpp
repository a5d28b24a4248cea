#include "support/support.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "gridcube/core/text.hpp"

namespace gridcube::test {
namespace {

World* the_world = nullptr;

}  // namespace

World& world() { return *the_world; }

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

std::filesystem::path Scratch::write(const std::string& name, std::string_view text) const {
  std::ofstream(path() / name, std::ios::binary) << text;
  return path() / name;
}

std::string Scratch::read(const std::string& name) const {
  return (std::ostringstream{} << std::ifstream(path() / name, std::ios::binary).rdbuf()).str();
}

Texts Scratch::files() const {
  Texts names;
  for (const auto& entry : std::filesystem::directory_iterator(path()))
    names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

std::string case_file(const std::string& name) { return SOURCE_DIR "/tests/cases/" + name; }

std::string data_file(const std::string& name) {
  const char* folder = std::getenv("GRIDCUBE_DATA");
  const std::string path = folder == nullptr ? "" : std::string(folder) + "/" + name;
  return std::filesystem::exists(path) ? path : "";
}

std::vector<Run> runs_of(const Subject& subject, std::string_view options, World& on) {
  const Parameters parameters = subject.parameters;
  Settings settings;
  for (std::size_t begin = options.find("--"); begin != std::string_view::npos;) {
    const std::size_t end = options.find(" --", begin);
    const std::string_view option = options.substr(begin + 2, end - begin - 2);
    const std::string_view name = option.substr(0, option.find(' '));
    const auto found = std::ranges::find(parameters, name, &Parameter::name);
    if (found == parameters.end()) throw std::logic_error(fmt::format("no option {}", name));
    const bool is_flag = (*found)->form == Parameter::Form::flag;
    const std::string value(is_flag ? "true" : trim(option.substr(name.size())));
    settings.set(**found, value);
    if (const auto words = split(value, ' '); (*found)->form == Parameter::Form::paths)
      settings.set_paths(**found, {words.begin(), words.end()});
    begin = end == std::string_view::npos ? end : end + 1;
  }
  std::vector<Run> runs;
  on.together(
      [&] { run_sweep(on, subject, settings, [&](Run run) { runs.push_back(std::move(run)); }); });
  return runs;
}

}  // namespace gridcube::test

int main(int argc, char** argv) try {
  // Ranks then really share virtual runs however few the cores, in the programs that tests start
  // too.
  setenv("GRIDCUBE_ALL_RANKS", "1", 1);
  gridcube::World world;
  gridcube::test::the_world = &world;
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
} catch (...) {
  return EXIT_FAILURE;
}
