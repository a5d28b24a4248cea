#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gridcube {

using FileNames = std::set<std::string>;

// The words of a line of bash, with variables, `~` and globs expanded. Nothing is run.
std::vector<std::string> words_of(std::string_view line);

// The plain files that a command's words name, from the working folder: whole or after `=`, on the
// path, or in a folder that the words also name. With those come the files that a shell script
// among them names, and the libraries that a program loads from outside the system's folders.
FileNames files_named_by(std::span<const std::string> words);

// The files that a glob matches, and all those within the folders that it matches.
FileNames files_matching(const std::string& pattern);

}  // namespace gridcube
