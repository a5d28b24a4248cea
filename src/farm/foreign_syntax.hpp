#pragma once

#include <string_view>

// Lists and templates are often written for disBatch, TACC's Launcher or GNU parallel. These throw
// for what bash would run in silence, but not as it was meant.
namespace gridcube::farm {

void refuse_foreign_line(std::string_view line);
void refuse_foreign_template(std::string_view pattern);

}  // namespace gridcube::farm
