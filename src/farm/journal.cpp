#include "farm/journal.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "farm/journal_migration.hpp"
#include "farm/rank_log.hpp"

namespace gridcube::farm {
namespace {

namespace fs = std::filesystem;

constexpr auto journal_schema = R"(
  CREATE TABLE farm (folder TEXT NOT NULL);
  CREATE TABLE commands (
    text TEXT NOT NULL, occurrence INTEGER NOT NULL, id INTEGER NOT NULL, status INTEGER NOT NULL,
    tries INTEGER NOT NULL, seconds REAL NOT NULL, rank INTEGER NOT NULL, out_offset INTEGER NOT NULL,
    out_bytes INTEGER NOT NULL, err_offset INTEGER NOT NULL, err_bytes INTEGER NOT NULL,
    listed INTEGER NOT NULL, crashes INTEGER NOT NULL, suspects INTEGER NOT NULL,
    PRIMARY KEY (text, occurrence)) WITHOUT ROWID;
)";

constexpr auto replace_command =
    "REPLACE INTO commands VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 1, ?, ?)";

void store(SQLite::Statement& replace, const ShellCommand& command, const Ending& ending,
           const Past& past = {}) {
  const auto& [out, err] = ending.output;
  Database::bind(replace, command.text, command.occurrence, command.id, ending.status, ending.tries,
                 ending.seconds, ending.rank, out.offset, out.bytes, err.offset, err.bytes,
                 past.crashes, past.suspects);
  replace.exec();
  replace.reset();
}

// A record lock, which network file systems pass on, and which ends with the process.
Descriptor lock_or_throw(const fs::path& journal) {
  std::error_code ignored;
  fs::create_directory(output_folder(journal), ignored);
  Descriptor lock(
      open((output_folder(journal) / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (lock.is_open() && lockf(lock.number(), F_TLOCK, 0) == 0) return lock;
  if (lock.is_open() && (errno == EACCES || errno == EAGAIN)) {
    throw run_failed("another farm is using {}.\nWait for it, or give this one its own --journal.",
                     journal.string());
  }
  throw bad_input("cannot lock {}: {}.\nPut --journal on a writable file system that has locks.",
                  journal.string(), std::strerror(errno));
}

}  // namespace

fs::path output_folder(const fs::path& journal) { return journal.string() + ".output"; }

Journal::Journal(const fs::path& file)
    : folder_(output_folder(file)),
      lock_(lock_or_throw(file)),
      database_(file, journal_format, journal_schema) {
  // From the journal's own folder, so that the two may move together.
  const std::string here = fs::relative(fs::current_path(), fs::absolute(file).parent_path());
  const std::string then = database_.transaction([&] {
    // Logs that have outlived their journal belong to no farm.
    if (database_.number("SELECT count(*) FROM farm") == 0) remove_rank_logs(folder_);
    migrate_journal(database_);
    database_.run("INSERT INTO farm SELECT ? WHERE NOT EXISTS (SELECT * FROM farm)", here);
    SQLite::Statement row = database_.query("SELECT folder FROM farm");
    row.executeStep();
    return row.getColumn(0).getString();
  });
  if (then != here) {
    throw bad_input(
        "{} belongs to a farm in {}, where the same commands mean other things.\nRun from there, "
        "or give this one its own --journal.",
        file.string(), fs::weakly_canonical(fs::absolute(file).parent_path() / then).string());
  }
  recover_from_rank_logs();
}

void Journal::recover_from_rank_logs() {
  database_.transaction([&] {
    SQLite::Statement insert = database_.query(replace_command);
    std::vector<std::pair<ShellCommand, Ending>> suspects;
    read_rank_logs(folder_, [&](const ShellCommand& command, const Ending& ending) {
      if (ending.status == 0) return store(insert, command, ending);
      suspects.emplace_back(command, ending);
    });
    for (auto& [command, ending] : suspects) {
      SQLite::Statement before =
          database_.query("SELECT crashes, status FROM commands WHERE text = ? AND occurrence = ?",
                          command.text, command.occurrence);
      const bool known = before.executeStep();
      // A log may lag behind the journal, if its host went down.
      if (known && before.getColumn(1).getInt() == 0) continue;
      const int crashes = known ? before.getColumn(0).getInt() : 0;
      before.reset();
      ending.status = cut_short_status;
      store(insert, command, ending,
            {.crashes = crashes + 1, .suspects = static_cast<int>(suspects.size())});
    }
    return true;
  });
  remove_rank_logs(folder_);
}

std::vector<Past> Journal::take_up(const CommandList& list) {
  const std::vector<ShellCommand>& commands = list.commands;
  return database_.transaction([&] {
    std::vector<Past> pasts(commands.size());
    if (database_.number("SELECT EXISTS (SELECT * FROM commands)") == 0) return pasts;
    respell_commands(database_, list);
    database_.run("UPDATE commands SET listed = 0 WHERE listed");
    SQLite::Statement row = database_.query(
        "SELECT status, seconds, crashes, suspects FROM commands WHERE text = ? AND occurrence = "
        "?");
    SQLite::Statement relist =
        database_.query("UPDATE commands SET listed = 1, id = ? WHERE text = ? AND occurrence = ?");
    for (std::size_t i = 0; i < commands.size(); ++i, row.reset(), relist.reset()) {
      const ShellCommand& command = commands[i];
      Database::bind(row, command.text, command.occurrence);
      if (!row.executeStep()) continue;
      pasts[i] = {.crashes = row.getColumn(2).getInt(), .suspects = row.getColumn(3).getInt()};
      if (row.getColumn(0).getInt() == 0) pasts[i].seconds = row.getColumn(1).getDouble();
      Database::bind(relist, command.id, command.text, command.occurrence);
      relist.exec();
    }
    return pasts;
  });
}

void Journal::fail_for_crashes(const ShellCommand& command) {
  database_.guarded([&] {
    database_.run("UPDATE commands SET status = ? WHERE text = ? AND occurrence = ?",
                  Ending::killed_status, command.text, command.occurrence);
  });
}

void Journal::add(const ShellCommand& command, const Ending& ending) {
  if (!writer_.joinable())
    writer_ = std::jthread([this](const std::stop_token& closing) { commit_in_batches(closing); });
  check();
  const std::lock_guard lock(mutex_);
  uncommitted_.emplace_back(&command, ending);
}

void Journal::check() {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
}

void Journal::close() {
  writer_ = {};
  check();
  remove_rank_logs(folder_);
}

void Journal::commit_in_batches(const std::stop_token& closing) try {
  for (bool last = false; !last;) {
    std::unique_lock lock(mutex_);
    closed_.wait_for(lock, closing, std::chrono::milliseconds{100}, [] { return false; });
    last = closing.stop_requested();
    const auto batch = std::exchange(uncommitted_, {});
    lock.unlock();
    if (batch.empty()) continue;
    database_.transaction([&] {
      SQLite::Statement insert = database_.query(replace_command);
      for (const auto& [command, ending] : batch) store(insert, *command, ending);
      return true;
    });
  }
} catch (...) {
  const std::lock_guard lock(mutex_);
  failure_ = std::current_exception();
}

}  // namespace gridcube::farm
