#include "run/store/event_copy.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include "core/base/error.hpp"
#include "core/state/codec.hpp"

namespace bootsift {

void EventCopy::count_whole_lines() {
  constexpr std::size_t piece_size = 64 << 10;
  lines_ = 0;
  bytes_ = 0;
  std::uint64_t offset = 0;
  for (std::string piece; !(piece = read_part(file_, offset, piece_size)).empty();) {
    for (const char byte : piece) {
      ++offset;
      if (byte == '\0') {
        return;  // Some file systems fill with zeros what had not reached the disk.
      }
      if (byte == '\n') {
        ++lines_;
        bytes_ = offset;
      }
    }
  }
}

void EventCopy::catch_up(const Database& database, int run, bool durably) {
  const Descriptor copy = open_file(file_, O_WRONLY | O_APPEND);
  // `mark` adds an event while the run's own process may be adding one too.
  ::flock(copy.get(), LOCK_EX);
  if (size_of(file_) != bytes_) {
    count_whole_lines();
    fs::resize_file(file_, bytes_);
  }
  database.execute("SELECT time, name, body FROM events WHERE run = ? AND number > ? ORDER BY number",
                   {run, lines_}, [&](const Database::Row& row) {
                     const std::string line =
                         fmt::format("{} {} {}\n", row.integer(0), row.text(1), row.text(2));
                     write_all(copy, line, file_);
                     ++lines_;
                     bytes_ += line.size();
                   });
  if (durably) {
    ::fdatasync(copy.get());
  }
}

State EventCopy::load(int run) const {
  State state{.id = run};
  const std::string text = read_file(file_, 2047 * mebibyte);
  std::string_view rest = std::string_view(text).substr(0, text.find('\0'));
  const auto take_until = [&](char end) {
    const std::string_view field = rest.substr(0, rest.find(end));
    rest.remove_prefix(std::min(rest.size(), field.size() + 1));
    return field;
  };
  if (!contains(rest, "\n")) {
    throw Error("{} is empty. Run this with sudo.", file_.string());
  }
  try {
    while (contains(rest, "\n")) {
      const Timestamp time{Duration(to_integer(take_until(' ')).value())};
      const std::string_view name = take_until(' ');
      apply(state, decode_event(name, take_until('\n')), time);
    }
  } catch (const std::exception& error) {
    throw Error("{} is damaged: {}. Run this with sudo, which reads the state itself.", file_.string(),
                error.what());
  }
  return state;
}

}  // namespace bootsift
