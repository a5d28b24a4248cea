#include "workload/cells.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/spirit/home/x3.hpp>

#include "gridcube/core/error.hpp"
#include "gridcube/core/limits.hpp"

namespace gridcube {

bool split_cells(std::string_view row, char separator, std::vector<std::string>& cells) {
  namespace x3 = boost::spirit::x3;
  std::size_t count = 0;
  const auto keep = [&](auto& match) -> std::string& {
    if (count == cells.size()) cells.emplace_back();
    return cells[count++].assign(x3::_attr(match).begin(), x3::_attr(match).end());
  };
  const auto keep_unquoted = [&](auto& match) { boost::replace_all(keep(match), "\"\"", "\""); };
  const auto padding = *x3::lit(' ');
  const auto quoted =
      '"' >> x3::raw[*(x3::lit("\"\"") | ~x3::char_('"'))][keep_unquoted] >> '"' >> padding;
  const auto bare = !x3::lit('"') >> x3::raw[*~x3::char_(separator)][keep];
  const bool whole =
      x3::parse(row.begin(), row.end(), (padding >> (bare | quoted)) % separator >> x3::eoi);
  cells.resize(count);
  return whole;
}

void split_row(LineReader& lines, std::string_view line, char separator,
               std::vector<std::string>& cells) {
  if (split_cells(line, separator, cells)) return;
  const std::string opened = lines.place();
  std::string row(line);
  for (bool closed = false; !closed;) {
    const auto more = lines.next();
    if (!more || row.size() > limits::line_bytes / 64) {
      throw bad_input("{}: a quoted cell is not closed.\nWrite a quote inside one as \"\".",
                      opened);
    }
    closed = split_cells(row.append("\n").append(*more), separator, cells);
  }
}

}  // namespace gridcube
