#include "farm/journal_migration.hpp"

#include "gridcube/core/text.hpp"

namespace gridcube::farm {
namespace {

// It followed `item=VALUE; `.
std::string pattern_in_format_1(std::string_view pattern) {
  std::string command;
  char quoting = 0;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const char letter = pattern[i];
    if (pattern.substr(i).starts_with("{}")) {
      command += quoting == '\'' ? R"('"$item"')" : quoting == '"' ? "${item}" : R"("$item")";
      ++i;
      continue;
    }
    command += letter;
    if (letter == '\\' && quoting != '\'' && i + 1 < pattern.size()) {
      command += pattern[++i];
    } else if (letter == quoting) {
      quoting = 0;
    } else if (quoting == 0 && (letter == '\'' || letter == '"')) {
      quoting = letter;
    }
  }
  return command;
}

}  // namespace

void migrate_journal(Database& database) {
  if (database.number("PRAGMA user_version") > 1) return;
  database.run("ALTER TABLE commands ADD COLUMN listed INTEGER NOT NULL DEFAULT 1");
  database.run("ALTER TABLE commands ADD COLUMN crashes INTEGER NOT NULL DEFAULT 0");
  database.run("ALTER TABLE commands ADD COLUMN suspects INTEGER NOT NULL DEFAULT 0");
  database.run("PRAGMA user_version = 2");
}

void respell_commands(Database& database, const CommandList& list) {
  if (database.number("SELECT EXISTS (SELECT * FROM commands WHERE text GLOB 'item=*')") == 0)
    return;
  const std::string pattern = pattern_in_format_1(list.pattern);
  SQLite::Statement rename =
      database.query("UPDATE OR IGNORE commands SET text = ? WHERE text = ? AND occurrence = ?");
  for (std::size_t i = 0; i < list.values.size(); ++i, rename.reset()) {
    Database::bind(rename, list.commands[i].text,
                   fmt::format("item={}; {}", shell_quote(list.values[i]), pattern),
                   list.commands[i].occurrence);
    rename.exec();
  }
}

}  // namespace gridcube::farm
