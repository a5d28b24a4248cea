#pragma once

#include "gridcube/study/study.hpp"

namespace gridcube::study {

// Like `mpirun -n 4`.
std::string launcher_of(const Point& point);

// Runs a line of bash, with its output appended to `log`. Throws if any part of it fails. At the
// point's time-out, or when this process is told to end, it first ends all that the line started.
void launch(const Point& point, const std::string& script, const std::filesystem::path& log);

std::string describe_timeout(const Point& point);

}  // namespace gridcube::study
