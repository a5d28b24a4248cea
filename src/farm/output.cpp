#include <algorithm>
#include <fstream>

#include "farm/journal.hpp"
#include "gridcube/farm/farm.hpp"

namespace gridcube::farm {
namespace {

void copy_extent(const std::filesystem::path& file, Extent extent, std::ostream& out) {
  if (extent.bytes == 0) return;
  std::ifstream source(file, std::ios::binary);
  source.seekg(extent.offset);
  for (std::vector<char> block(std::clamp<std::int64_t>(extent.bytes, 1, 1 << 16));
       extent.bytes > 0; extent.bytes -= source.gcount()) {
    if (!source.read(block.data(), std::min(extent.bytes, std::ssize(block))))
      throw bad_input("{} is missing or cut short.", file.string());
    out.write(block.data(), source.gcount());
  }
}

}  // namespace

void copy_output(const std::filesystem::path& journal, bool failed_only,
                 std::optional<std::int64_t> id, std::ostream& out, std::ostream& errors) {
  const Database database(journal, journal_format);
  // Read first, so that a slow reader of the output does not hold up a running farm's commits.
  std::vector<Ending> endings;
  database.guarded([&] {
    SQLite::Statement row = database.query(
        "SELECT rank, out_offset, out_bytes, err_offset, err_bytes FROM commands "
        "WHERE (status != 0 OR NOT ?1) AND (id = ?2 OR ?2 < 0) ORDER BY id",
        static_cast<int>(failed_only), id.value_or(-1));
    const auto number = [&](int column) { return row.getColumn(column).getInt64(); };
    while (row.executeStep())
      endings.push_back({.rank = row.getColumn(0).getInt(),
                         .output = {{{number(1), number(2)}, {number(3), number(4)}}}});
  });
  if (id && endings.empty())
    throw bad_input("{} has no such command {} that has ended.", journal.string(), *id);
  for (const Ending& ending : endings) {
    for (const int stream : {0, 1})
      copy_extent(output_file(output_folder(journal), ending.rank, stream), ending.output[stream],
                  stream == 0 ? out : errors);
  }
}

}  // namespace gridcube::farm
