#include "replay/recorder/sites.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <span>
#include <sstream>

namespace gridcube::replay {

std::int32_t Sites::number_of(const char* call, const void* address) {
  std::int32_t number = find_or_add(call, address);
  if (number != binding) return number;
  std::array<void*, 12> stack{};
  const std::span frames(stack.data(), backtrace(stack.data(), stack.size()));
  for (auto frame = std::ranges::find(frames, address); frame != frames.end(); ++frame) {
    number = find_or_add(call, *frame);
    if (number != binding) return number;
  }
  return find_or_add(call, nullptr);
}

std::int32_t Sites::find_or_add(const char* call, const void* address) {
  const auto [entry, is_new] = numbers_.try_emplace({address, call}, binding);
  if (!is_new) return entry->second;
  Dl_info symbol{};
  link_map* library = nullptr;
  std::ostringstream place;
  if (dladdr1(address, &symbol, reinterpret_cast<void**>(&library), RTLD_DL_LINKMAP) != 0) {
    const std::string_view name = basename(library->l_name);
    if (name.starts_with("libmpi") || name.starts_with("libgridcube-record")) return binding;
    std::error_code ignored;
    const std::filesystem::path file =
        std::filesystem::canonical(name.empty() ? "/proc/self/exe" : library->l_name, ignored);
    // The byte before the return address is still in the calling line.
    place << '\t' << file.string() << '\t' << std::hex << std::showbase
          << reinterpret_cast<ElfW(Addr)>(address) - library->l_addr - 1;
  }
  std::string line = call + place.str();
  std::ranges::replace(line, '\n', ' ');
  lines_ += line + '\n';
  return entry->second = ++count_;
}

}  // namespace gridcube::replay
