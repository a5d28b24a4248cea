#pragma once

#include <istream>
#include <string>

namespace gridcube::study {

// Gives the pattern back. Throws unless it is a regular expression with a group.
std::string check_time_pattern(const std::string& pattern);

// The time that the first group marks in the last line that matches, since programs often print
// times for their parts before the total. A unit beside the group counts as part of it.
double reported_time_s(std::istream& output, const std::string& pattern);

}  // namespace gridcube::study
