#include "run/database.hpp"

#include <sqlite3.h>

#include "system/error.hpp"

namespace bootsift {

std::int64_t Database::Row::integer(int column) const { return sqlite3_column_int64(statement_, column); }

std::string_view Database::Row::text(int column) const {
  const auto* const bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

Database::Database(const fs::path& file) : file_(file) {
  sqlite3* connection = nullptr;
  // This opens it read-only for a user who may not write it.
  const int result = sqlite3_open_v2(file.c_str(), &connection, SQLITE_OPEN_READWRITE, nullptr);
  connection_.reset(connection, sqlite3_close);
  check(result);
  sqlite3_busy_timeout(connection, 30'000);
  // The default rollback journal, unlike WAL, lets an ordinary user read a file in root's directory.
  // EXTRA also syncs the journal's removal, without which a power cut could undo a commit.
  execute("PRAGMA synchronous = EXTRA");
  execute("PRAGMA cache_size = -256");
}

void Database::check(int result) const {
  if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE) {
    return;
  }
  const char* advice = "";
  if (result == SQLITE_CORRUPT || result == SQLITE_NOTADB || result == SQLITE_ERROR) {
    advice = " The file is damaged: run `bootsift abort` to disarm, and move it away to start afresh.";
  } else if (result == SQLITE_FULL || result == SQLITE_IOERR) {
    advice = " Check that the disk has space.";
  } else if (result == SQLITE_READONLY || result == SQLITE_CANTOPEN) {
    advice = " Check that the disk is writable, and that this is run as root.";
  }
  throw Error("cannot use the state file {}: {}.{}", file_.string(), sqlite3_errmsg(connection_.get()),
              advice);
}

void Database::execute(const char* sql, const std::vector<Parameter>& parameters,
                       const std::function<void(const Row&)>& on_row) const {
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(connection_.get(), sql, -1, &statement, nullptr));
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> owner(statement, sqlite3_finalize);
  int index = 0;
  for (const auto& parameter : parameters) {
    const auto* const text = std::get_if<std::string_view>(&parameter);
    check(text != nullptr
              ? sqlite3_bind_text(statement, ++index, text->data(), static_cast<int>(text->size()), nullptr)
              : sqlite3_bind_int64(statement, ++index, std::get<std::int64_t>(parameter)));
  }
  int result = 0;
  while ((result = sqlite3_step(statement)) == SQLITE_ROW) {
    if (on_row) {
      on_row(Row(statement));
    }
  }
  check(result);
}

std::int64_t Database::integer(const char* sql, const std::vector<Parameter>& parameters) const {
  std::int64_t value = 0;
  execute(sql, parameters, [&](const Row& row) { value = row.integer(0); });
  return value;
}

void Database::transaction(const std::function<void()>& work) const {
  execute("BEGIN IMMEDIATE");
  try {
    work();
    execute("COMMIT");
  } catch (...) {
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

}  // namespace bootsift
