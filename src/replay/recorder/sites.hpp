#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace gridcube::replay {

// Numbers the places from which the program calls MPI, from 1.
class Sites {
 public:
  // `address` is where the present call returns to.
  std::int32_t number_of(const char* call, const void* address);

  // A line for each: the call, the file of the program or library, and the address in that file.
  const std::string& lines() const { return lines_; }

 private:
  // Stands for an address inside MPI's bindings for Fortran, which is the same for all callers.
  static constexpr std::int32_t binding = -1;

  std::int32_t find_or_add(const char* call, const void* address);

  std::map<std::pair<const void*, const char*>, std::int32_t> numbers_;
  std::string lines_;
  std::int32_t count_ = 0;
};

}  // namespace gridcube::replay
