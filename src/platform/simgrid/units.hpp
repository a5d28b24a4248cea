#pragma once

#include <string_view>

#include "gridcube/core/time.hpp"

// Quantities as SimGrid spells them. Its `m` is a minute, and the case of a letter matters.
namespace gridcube::simgrid {

Duration parse_time(std::string_view text);
// These two may be 0, by which a file says that a link is absent or that a host does not compute.
double parse_bytes_per_s(std::string_view text);
double parse_flops(std::string_view text);

}  // namespace gridcube::simgrid
