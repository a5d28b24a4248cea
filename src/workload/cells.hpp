#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gridcube {

inline constexpr std::string_view cell_separators = ",;\t|";

// One row of a table, as spreadsheets quote it. False if a quoted cell is still open at its end.
bool split_cells(std::string_view row, char separator, std::vector<std::string>& cells);

}  // namespace gridcube
