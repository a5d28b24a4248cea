#pragma once

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <SQLiteCpp/Transaction.h>

#include <filesystem>
#include <optional>

#include "gridcube/core/error.hpp"

namespace gridcube {

struct DatabaseFormat {
  std::string_view name;
  std::int32_t application_id;
  std::int32_t version;
};

// An SQLite file of ours. It keeps the rollback journal, since write-ahead logging needs shared
// memory and so is unsafe on a network file system.
class Database {
 public:
  // With a schema, a missing or empty file is set up. Throws if it is not of this format.
  Database(const std::filesystem::path& file, DatabaseFormat format, const char* schema = nullptr);

  // Turns SQLite's exceptions into Errors that name the file.
  template <class Action>
  auto guarded(Action action) const {
    try {
      return action();
    } catch (const SQLite::Exception& error) {
      throw explain(error);
    }
  }

  // Takes the write lock first, so that what `action` reads stays true until it is committed.
  template <class Action>
  auto transaction(Action action) {
    return guarded([&] {
      SQLite::Transaction transaction(*database_, SQLite::TransactionBehavior::IMMEDIATE);
      auto result = action();
      transaction.commit();
      return result;
    });
  }

  template <class... Values>
  static void bind([[maybe_unused]] SQLite::Statement& statement, const Values&... values) {
    [[maybe_unused]] int position = 0;
    (statement.bind(++position, values), ...);
  }

  template <class... Values>
  SQLite::Statement query(const char* sql, const Values&... values) const {
    SQLite::Statement statement(*database_, sql);
    bind(statement, values...);
    return statement;
  }

  template <class... Values>
  void run(const char* sql, const Values&... values) {
    query(sql, values...).exec();
  }

  std::int64_t number(const char* sql) const { return database_->execAndGet(sql).getInt64(); }

  Error damaged(std::string_view cause) const;

 private:
  Error explain(const SQLite::Exception& error) const;

  std::string name_;
  DatabaseFormat format_;
  mutable std::optional<SQLite::Database> database_;
};

}  // namespace gridcube
