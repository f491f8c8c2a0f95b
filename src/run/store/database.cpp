#include "run/store/database.hpp"

#include <sqlite3.h>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace bootsift {

std::int64_t Database::Row::integer(int column) const { return sqlite3_column_int64(statement_, column); }

std::string_view Database::Row::text(int column) const {
  const auto* const bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

Database::Database(const fs::path& file) : file_(file) {
  // A write-ahead log cannot be set up on a read-only disk, and nothing can change there either.
  const bool is_frozen = ::access(file.parent_path().c_str(), W_OK) != 0 && errno == EROFS &&
                         !is_present(file.string() + "-wal");
  std::string name = file.string();
  for (const auto& [special, escape] : {std::pair{"%", "%25"}, {"?", "%3f"}, {"#", "%23"}}) {
    name = replace_all(name, special, escape);
  }
  name = "file:" + name + (is_frozen ? "?immutable=1" : "");
  sqlite3* connection = nullptr;
  // This opens it read-only for a user who may not write it.
  const int result =
      sqlite3_open_v2(name.c_str(), &connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI, nullptr);
  connection_.reset(connection, sqlite3_close);
  check(result);
  sqlite3_busy_timeout(connection, 30'000);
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

void Database::use_write_ahead_log() const {
  // SQLite does not wait by itself for another process that is making the same change.
  int result = SQLITE_BUSY;
  for (int tries = 0; result == SQLITE_BUSY && tries < 1000; ++tries) {
    sqlite3_sleep(tries == 0 ? 0 : 10);
    result = sqlite3_exec(connection_.get(), "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr);
  }
  check(result);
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
