#include "farm/journal.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace gridcube::farm {
namespace {

namespace fs = std::filesystem;

constexpr auto journal_schema = R"(
  CREATE TABLE farm (folder TEXT NOT NULL);
  CREATE TABLE commands (
    text TEXT NOT NULL, occurrence INTEGER NOT NULL, id INTEGER NOT NULL, status INTEGER NOT NULL,
    tries INTEGER NOT NULL, seconds REAL NOT NULL, rank INTEGER NOT NULL, out_offset INTEGER NOT NULL,
    out_bytes INTEGER NOT NULL, err_offset INTEGER NOT NULL, err_bytes INTEGER NOT NULL,
    PRIMARY KEY (text, occurrence)) WITHOUT ROWID;
)";

// A record lock, which network file systems pass on, and which ends with the process.
int lock_or_throw(const fs::path& journal) {
  std::error_code ignored;
  fs::create_directory(output_folder(journal), ignored);
  const int descriptor =
      open((output_folder(journal) / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor >= 0 && lockf(descriptor, F_TLOCK, 0) == 0) return descriptor;
  if (descriptor >= 0 && (errno == EACCES || errno == EAGAIN)) {
    throw run_failed("another farm is using {}.\nWait for it, or give this one its own --journal.",
                     journal.string());
  }
  throw bad_input("cannot lock {}: {}.\nPut --journal on a writable file system that has locks.",
                  journal.string(), std::strerror(errno));
}

}  // namespace

fs::path output_folder(const fs::path& journal) { return journal.string() + ".output"; }

Journal::Journal(const fs::path& file)
    : lock_(lock_or_throw(file)), database_(std::in_place, file, journal_format, journal_schema) {
  // From the journal's own folder, so that the two may move together.
  const std::string here = fs::relative(fs::current_path(), fs::absolute(file).parent_path());
  const std::string then = database_->transaction([&] {
    database_->run("INSERT INTO farm SELECT ? WHERE NOT EXISTS (SELECT * FROM farm)", here);
    SQLite::Statement row = database_->query("SELECT folder FROM farm");
    row.executeStep();
    return row.getColumn(0).getString();
  });
  if (then != here) {
    throw bad_input(
        "{} belongs to a farm in {}, where the same commands mean other things.\nRun from there, "
        "or give this one its own --journal.",
        file.string(), fs::weakly_canonical(fs::absolute(file).parent_path() / then).string());
  }
}

Journal::~Journal() {
  writer_ = {};
  ::close(lock_);
}

std::vector<std::optional<double>> Journal::find_done(const std::vector<ShellCommand>& commands) {
  return database_->transaction([&] {
    std::vector<std::optional<double>> seconds(commands.size());
    if (database_->number("SELECT EXISTS (SELECT * FROM commands)") == 0) return seconds;
    SQLite::Statement row = database_->query(
        "SELECT seconds, id FROM commands WHERE text = ? AND occurrence = ? AND status = 0");
    for (std::size_t i = 0; i < commands.size(); ++i, row.reset()) {
      const ShellCommand& command = commands[i];
      row.bindNoCopy(1, command.text);
      row.bind(2, command.occurrence);
      if (!row.executeStep()) continue;
      seconds[i] = row.getColumn(0).getDouble();
      if (row.getColumn(1).getInt64() != command.id)
        database_->run("UPDATE commands SET id = ? WHERE text = ? AND occurrence = ?", command.id,
                       command.text, command.occurrence);
    }
    return seconds;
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
}

void Journal::commit_in_batches(const std::stop_token& closing) try {
  for (bool last = false; !last;) {
    std::unique_lock lock(mutex_);
    closed_.wait_for(lock, closing, std::chrono::milliseconds{100}, [] { return false; });
    last = closing.stop_requested();
    const auto batch = std::exchange(uncommitted_, {});
    lock.unlock();
    if (batch.empty()) continue;
    database_->transaction([&] {
      SQLite::Statement insert =
          database_->query("REPLACE INTO commands VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
      for (const auto& [command, end] : batch) {
        Database::bind(insert, command->text, command->occurrence, command->id, end.status,
                       end.tries, end.seconds, end.rank, end.output[0].offset, end.output[0].bytes,
                       end.output[1].offset, end.output[1].bytes);
        insert.exec();
        insert.reset();
      }
      return true;
    });
  }
} catch (...) {
  const std::lock_guard lock(mutex_);
  failure_ = std::current_exception();
}

}  // namespace gridcube::farm
