#include "workload/cells.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/spirit/home/x3.hpp>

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

}  // namespace gridcube
