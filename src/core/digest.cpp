#include "core/digest.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>
#include <sys/stat.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <fstream>
#include <map>
#include <span>

namespace gridcube {
namespace {

std::string digest_of_stream(std::istream& stream) {
  XXH3_state_t state;
  XXH3_64bits_reset(&state);
  std::string block(1 << 16, '\0');
  while (stream.read(block.data(), std::ssize(block)).gcount() > 0)
    XXH3_64bits_update(&state, block.data(), stream.gcount());
  return stream.eof() ? fmt::format("{:016x}", XXH3_64bits_digest(&state)) : "";
}

// The linker's build id, which is a hash of all the code, is among the notes.
std::string notes_of_this_library() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&notes_of_this_library), &library);
  const auto* image = static_cast<const char*>(library.dli_fbase);
  const auto& header = *reinterpret_cast<const ElfW(Ehdr)*>(image);
  const auto* segments = reinterpret_cast<const ElfW(Phdr)*>(image + header.e_phoff);
  std::string notes;
  for (const auto& segment : std::span(segments, header.e_phnum)) {
    if (segment.p_type == PT_NOTE) notes.append(image + segment.p_vaddr, segment.p_memsz);
  }
  return notes;
}

}  // namespace

std::string digest_of(std::string_view text) {
  return fmt::format("{:016x}", XXH3_64bits(text.data(), text.size()));
}

std::string digest_of_file(const std::filesystem::path& file) {
  const std::string stamp = stamp_of(file);
  if (stamp.empty()) return {};
  // Every point of a sweep asks again. A small file may be written twice within one tick of the
  // file system's clock, and so is read every time.
  constexpr std::uintmax_t least_remembered_bytes = 1 << 18;
  thread_local std::map<std::string, std::string> remembered;
  if (const auto known = remembered.find(stamp); known != remembered.end()) return known->second;
  std::ifstream stream(file, std::ios::binary);
  std::string digest = digest_of_stream(stream);
  if (std::error_code ignored; file_size(file, ignored) >= least_remembered_bytes)
    remembered.emplace(stamp, digest);
  return digest;
}

const std::string& digest_of_build() {
  static const std::string digest = digest_of(notes_of_this_library());
  return digest;
}

std::string stamp_of(const std::filesystem::path& file) {
  struct stat facts {};
  if (stat(file.c_str(), &facts) != 0 || !S_ISREG(facts.st_mode)) return {};
  return fmt::format("{} {} {}.{:09}", facts.st_ino, facts.st_size, facts.st_ctim.tv_sec,
                     facts.st_ctim.tv_nsec);
}

}  // namespace gridcube
