#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/line_reader.hpp"

namespace gridcube {

inline constexpr std::string_view cell_separators = ",;\t|";

// One row of a table, as spreadsheets quote it. False if a quoted cell is still open at its end.
bool split_cells(std::string_view row, char separator, std::vector<std::string>& cells);

// The same for the row that begins with `line`, and goes on in `lines` while a quoted cell is open.
void split_row(LineReader& lines, std::string_view line, char separator,
               std::vector<std::string>& cells);

}  // namespace gridcube
