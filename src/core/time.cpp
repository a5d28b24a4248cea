#include "gridcube/core/time.hpp"

namespace gridcube {

void refuse_time(double seconds) {
  throw bad_input(
      "a time of {:g} s is outside the range of 0 to {:g} s (126 years).\n"
      "Check the units of sizes, speeds and times.",
      seconds, limits::seconds);
}

}  // namespace gridcube
