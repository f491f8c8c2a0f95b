#pragma once

#include <functional>
#include <memory>
#include <variant>

#include "machine/system/files.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace bootsift {

/// One SQLite file. Every failure is an Error that names it.
class Database {
 public:
  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}
    [[nodiscard]] std::int64_t integer(int column) const;
    [[nodiscard]] std::string_view text(int column) const;

   private:
    sqlite3_stmt* statement_;
  };
  using Parameter = std::variant<std::int64_t, std::string_view>;

  explicit Database(const fs::path& file);

  /// Runs one statement, with the parameters bound in order.
  void execute(const char* sql, const std::vector<Parameter>& parameters = {},
               const std::function<void(const Row&)>& on_row = {}) const;

  /// The first column of the last row; 0 if there is none.
  [[nodiscard]] std::int64_t integer(const char* sql, const std::vector<Parameter>& parameters = {}) const;

  /// Lasts for the life of the file.
  void use_write_ahead_log() const;

  /// All of `work` or none of it, with other writers kept out.
  void transaction(const std::function<void()>& work) const;

 private:
  void check(int result) const;

  fs::path file_;
  std::shared_ptr<sqlite3> connection_;
};

}  // namespace bootsift
