#include "core/named_files.hpp"

#include <absl/strings/str_split.h>
#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <regex>

#include "core/digest.hpp"
#include "core/shell_syntax.hpp"
#include "gridcube/core/error.hpp"
#include "gridcube/core/limits.hpp"
#include "gridcube/core/process.hpp"
#include "gridcube/core/text.hpp"

namespace gridcube {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

bool lies_under(std::string_view file, std::initializer_list<std::string_view> folders) {
  return std::ranges::any_of(folders,
                             [&](std::string_view folder) { return file.starts_with(folder); });
}

bool is_the_systems(std::string_view file) {
  return lies_under(file, {"/lib", "/usr/lib", "/bin/", "/usr/bin/", "/sbin/", "/usr/sbin/"});
}

Words pieces_of(const std::string& text, const char* separators) {
  return absl::StrSplit(text, absl::ByAnyChar(separators), absl::SkipEmpty());
}

// As in `--mesh=a.dat,b.dat`, `-ia.dat`, `@list` and `sh -c './app in.dat'`.
std::set<std::string> possible_names(std::span<const std::string> words) {
  std::set<std::string> names(words.begin(), words.end());
  for (const std::string& word : words) {
    if (word.size() > 2 && word[0] == '-' && word[1] != '-') names.insert(word.substr(2));
    if (const auto equals = word.find('='); equals != std::string::npos)
      names.insert(word.substr(equals + 1));
    for (const std::string& piece : pieces_of(word, "=,:@ \t\n;&|<>()'\"")) names.insert(piece);
  }
  return names;
}

std::optional<fs::path> find_on_path(const std::string& name) {
  const char* path = std::getenv("PATH");
  if (path == nullptr || name.find('/') != std::string::npos) return std::nullopt;
  for (const fs::path folder : pieces_of(path, ":")) {
    if (!stamp_of(folder / name).empty() && access((folder / name).c_str(), X_OK) == 0)
      return folder / name;
  }
  return std::nullopt;
}

const Words& own_libraries_of(const std::string& program) {
  thread_local std::map<std::string, Words> by_stamp;
  const auto [entry, is_new] = by_stamp.try_emplace(stamp_of(program));
  if (!is_new) return entry->second;
  const ScratchFolder scratch;
  run_shell("ldd " + shell_quote(fs::absolute(program).string()), scratch.path() / "list");
  std::ifstream list(scratch.path() / "list");
  for (std::string line; std::getline(list, line);) {
    const std::size_t arrow = line.find(" => ");
    const std::size_t address = line.rfind(" (0x");
    if (arrow == std::string::npos || address == std::string::npos) continue;
    const std::string library = line.substr(arrow + 4, address - arrow - 4);
    if (!is_the_systems(library)) entry->second.push_back(library);
  }
  return entry->second;
}

// `$NAME` and `${NAME}` from the environment. Any other expansion stays as it is written.
std::string with_variables(const std::string& word) {
  static const std::regex variable(R"(\$(?:([A-Za-z_]\w{0,255})|\{([A-Za-z_]\w{0,255})\}))");
  std::string expanded;
  auto rest = word.begin();
  for (std::smatch found; std::regex_search(rest, word.end(), found, variable);
       rest = found[0].second) {
    const char* value = std::getenv((found.str(1) + found.str(2)).c_str());
    expanded.append(rest, found[0].first).append(value != nullptr ? value : found.str());
  }
  return expanded.append(rest, word.end());
}

// A pattern that matches nothing stands for itself, as in the shell.
Words names_matching(const std::string& pattern) {
  glob_t matches{};
  glob(pattern.c_str(), GLOB_NOCHECK | GLOB_TILDE | GLOB_BRACE, nullptr, &matches);
  Words names(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  globfree(&matches);
  return names;
}

class Search {
 public:
  void add_words(std::span<const std::string> words, std::set<fs::path> folders) {
    const std::set<std::string> names = possible_names(words);
    for (const std::string& name : names) {
      if (std::error_code ignored; fs::is_directory(name, ignored)) folders.insert(name);
    }
    for (const std::string& name : names) {
      for (const fs::path& folder : folders) add_file(folder / name, folders);
      if (const auto program = find_on_path(name)) add_file(*program, folders);
    }
  }

  FileNames found;

 private:
  void add_file(const fs::path& file, std::set<fs::path> folders) {
    if (stamp_of(file).empty()) return;
    // `link/..` need not be where it seems.
    const bool climbs = std::ranges::count(file, "..") > 0;
    const std::string name = climbs ? file : file.lexically_normal();
    if (lies_under(name, {"/proc/", "/sys/", "/dev/"}) || !found.insert(name).second) return;
    if (is_the_systems(name) || !opened_.insert(stamp_of(file)).second) return;

    constexpr std::streamsize longest_script = 1 << 16;
    std::string text(longest_script, '\0');
    text.resize(std::ifstream(file, std::ios::binary).read(text.data(), longest_script).gcount());
    const std::string_view first_line = trim(std::string_view(text).substr(0, text.find('\n')));
    if (text.starts_with("\177ELF") && access(name.c_str(), X_OK) == 0) {
      for (const std::string& library : own_libraries_of(name)) found.insert(library);
    } else if (name.ends_with(".sh") ||
               (first_line.starts_with("#!") && first_line.find("sh") != std::string_view::npos)) {
      folders.insert(file.parent_path());
      add_words(words_of_script(text), std::move(folders));
    }
  }

  // It may be for another shell than bash.
  static Words words_of_script(const std::string& text) try {
    return words_of(text);
  } catch (const Error&) {
    return pieces_of(text, " \t\n");
  }

  std::set<std::string> opened_;
};

}  // namespace

Words words_of(std::string_view line) {
  Words words;
  for (const ShellToken& token : scan_shell(line)) {
    if (token.kind != ShellToken::Kind::word) continue;
    words.push_back(token.text);
    if (!token.expands) continue;
    // As in "$(dirname "$0")/app".
    words.push_back(fs::path(token.text).filename());
    for (std::string& match : names_matching(with_variables(token.text)))
      words.push_back(std::move(match));
  }
  return words;
}

FileNames files_named_by(std::span<const std::string> words) {
  Search search;
  search.add_words(words, {""});
  return std::move(search.found);
}

FileNames files_matching(const std::string& pattern) {
  FileNames files;
  const auto add = [&](const fs::path& file) {
    if (is_regular_file(file)) files.insert(file.lexically_normal());
    if (std::ssize(files) > limits::watched_files)
      throw bad_input("{} has more than {} files.\nName fewer, or an archive of them.",
                      quote(pattern), limits::watched_files);
  };
  for (const std::string& name : names_matching(pattern)) {
    add(name);
    if (!fs::is_directory(name)) continue;
    for (const auto& entry : fs::recursive_directory_iterator(name)) add(entry.path());
  }
  return files;
}

}  // namespace gridcube
