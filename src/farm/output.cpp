#include <algorithm>
#include <fstream>
#include <unordered_map>

#include "farm/journal.hpp"
#include "farm/rank_log.hpp"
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

using EndingsById = std::vector<std::pair<std::int64_t, Ending>>;

EndingsById read_journal(const Database& database, std::optional<std::int64_t> id) {
  // Format 1 does not know which list is the latest.
  const char* listed = database.number("PRAGMA user_version") > 1 ? "listed" : "true";
  SQLite::Statement row = database.query(
      fmt::format("SELECT id, status, rank, out_offset, out_bytes, err_offset, err_bytes FROM "
                  "commands WHERE {} AND status != ?1 AND (id = ?2 OR ?2 < 0)",
                  listed)
          .c_str(),
      cut_short_status, id.value_or(-1));
  const auto number = [&](int column) { return row.getColumn(column).getInt64(); };
  EndingsById endings;
  while (row.executeStep())
    endings.emplace_back(number(0),
                         Ending{.status = row.getColumn(1).getInt(),
                                .rank = row.getColumn(2).getInt(),
                                .output = {{{number(3), number(4)}, {number(5), number(6)}}}});
  return endings;
}

// Read whole, so that a slow reader of the output does not hold up a running farm's commits.
EndingsById read_endings(const std::filesystem::path& journal, std::optional<std::int64_t> id) {
  // A farm that is running, or was cut short, has some only in its ranks' logs.
  std::unordered_map<std::int64_t, Ending> logged;
  read_rank_logs(output_folder(journal), [&](const ShellCommand& command, const Ending& ending) {
    if (ending.status == 0 && id.value_or(command.id) == command.id) logged[command.id] = ending;
  });
  const Database database(journal, journal_format);
  EndingsById endings = database.guarded([&] { return read_journal(database, id); });
  std::erase_if(endings, [&](const auto& each) { return logged.contains(each.first); });
  endings.insert(endings.end(), logged.begin(), logged.end());
  std::ranges::stable_sort(endings, {}, &EndingsById::value_type::first);
  return endings;
}

}  // namespace

void copy_output(const std::filesystem::path& journal, bool failed_only,
                 std::optional<std::int64_t> id, std::ostream& out, std::ostream& errors) {
  EndingsById endings = read_endings(journal, id);
  if (failed_only) std::erase_if(endings, [](const auto& each) { return each.second.status == 0; });
  if (id && endings.empty())
    throw bad_input("{} has no such command {} that has ended.", journal.string(), *id);
  for (const auto& [ignored, ending] : endings) {
    for (const int stream : {0, 1})
      copy_extent(output_file(output_folder(journal), ending.rank, stream), ending.output[stream],
                  stream == 0 ? out : errors);
  }
}

}  // namespace gridcube::farm
