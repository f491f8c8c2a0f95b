#include "report/readers/csv_rows.hpp"

#include <csv.h>

#include <memory>
#include <utility>

#include "core/base/error.hpp"

namespace bootsift {
namespace {

/// Rows wait here, since an exception must not pass through the C library.
struct ParsedRows {
  std::vector<Strings> finished;
  Strings open;
  bool after_carriage_return = false;
};

void take_field(void* bytes, std::size_t size, void* rows) {
  static_cast<ParsedRows*>(rows)->open.push_back(size == 0 ? ""
                                                           : trim({static_cast<const char*>(bytes), size}));
}

void take_row_end(int terminator, void* data) {
  auto& rows = *static_cast<ParsedRows*>(data);
  const bool ends_same_line = terminator == '\n' && rows.after_carriage_return && rows.open.empty();
  rows.after_carriage_return = terminator == '\r';
  if (!ends_same_line) {
    rows.finished.push_back(std::exchange(rows.open, {}));
  }
}

}  // namespace

void for_each_csv_row(std::string_view text, char separator,
                      const std::function<bool(std::size_t, const Strings&)>& visit) {
  constexpr std::size_t chunk = 64 << 10;
  csv_parser parser{};
  csv_init(&parser, CSV_REPALL_NL);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> cleanup(&parser, csv_free);
  csv_set_delim(&parser, static_cast<unsigned char>(separator));
  // Its buffer grows by this much at a time.
  csv_set_blk_size(&parser, chunk);
  ParsedRows rows;
  std::size_t number = 0;
  for (bool is_last = false; !is_last; text.remove_prefix(std::min(chunk, text.size()))) {
    is_last = text.size() <= chunk;
    csv_parse(&parser, std::to_address(text.begin()), std::min(chunk, text.size()), take_field, take_row_end,
              &rows);
    csv_set_opts(&parser, is_last ? CSV_STRICT | CSV_STRICT_FINI : CSV_REPALL_NL);
    const bool is_cut_off = is_last && csv_fini(&parser, take_field, take_row_end, &rows) != 0;
    for (const auto& row : std::exchange(rows.finished, {})) {
      if (!visit(++number, row)) {
        return;
      }
    }
    if (is_cut_off) {
      throw InputError(
          "row {} opens a quote that is never closed, so the file may be cut off. Get the whole file.",
          number + 1);
    }
  }
}

}  // namespace bootsift
