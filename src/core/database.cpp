#include "core/database.hpp"

#include <sqlite3.h>

namespace gridcube {

Database::Database(const std::filesystem::path& file, DatabaseFormat format, const char* schema)
    : name_(file.string()), format_(format) {
  constexpr int patience_ms = 60'000;
  guarded([&] {
    // Absolute, so that SQLite takes no name for one of its special ones.
    database_.emplace(std::filesystem::absolute(file).string(),
                      SQLite::OPEN_READWRITE | (schema != nullptr ? SQLite::OPEN_CREATE : 0),
                      patience_ms);
    database_->exec(
        "PRAGMA synchronous = EXTRA; PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON");
    if (schema != nullptr && number("SELECT count(*) FROM sqlite_master") == 0) {
      database_->exec(fmt::format(
          "BEGIN IMMEDIATE; PRAGMA application_id = {}; PRAGMA user_version = {}; {} COMMIT",
          format.application_id, format.version, schema));
    }
    if (number("PRAGMA application_id") != format.application_id)
      throw bad_input("{} is not a {} of gridcube's.", name_, format.name);
    if (number("PRAGMA user_version") > format.version)
      throw bad_input("{} is in a newer format, which needs a newer gridcube.", name_);
    if (database_->execAndGet("PRAGMA integrity_check(1)").getString() != "ok")
      throw damaged("its pages do not agree");
  });
}

Error Database::damaged(std::string_view cause) const {
  return bad_input("{} is damaged, or is not a {}: {}.\nRestore it from a copy.", name_,
                   format_.name, cause);
}

Error Database::explain(const SQLite::Exception& error) const {
  switch (error.getErrorCode()) {
    case SQLITE_CANTOPEN:
      return bad_input("cannot open the {} {}.\nCheck the path and its permissions.", format_.name,
                       name_);
      // Our statements are fixed, so one that is invalid or finds no row has met other tables than
      // ours.
    case -1:
    case SQLITE_ERROR:
    case SQLITE_NOTADB:
    case SQLITE_CORRUPT:
      return damaged(error.what());
    case SQLITE_BUSY:
      return run_failed("another process has held {} for a minute.\nTry again when it has ended.",
                        name_);
    default:
      return run_failed(
          "cannot use {}: {}.\nIt is as it was before this step. Check its disk's space, and that "
          "you may write to its folder.",
          name_, error.what());
  }
}

}  // namespace gridcube
