#pragma once

#include <filesystem>
#include <string>
#include <string_view>

// Digests tell whether two runs were made from the same things. Each is 16 hexadecimal digits.
namespace gridcube {

std::string digest_of(std::string_view text);

// Empty unless `file` is a plain file that can be read, since reading a pipe would use it up.
std::string digest_of_file(const std::filesystem::path& file);

// Of the library that is running, even if its file has been rebuilt since.
const std::string& digest_of_build();

// Changes whenever a plain file is written or replaced, and is empty for anything else.
std::string stamp_of(const std::filesystem::path& file);

}  // namespace gridcube
