#include "machine/system/companion.hpp"

#include <poll.h>
#include <unistd.h>

#include <array>

#include "machine/system/signals.hpp"

namespace bootsift {

Companion::Companion(Command command)
    : command_(std::move(command)),
      running_(command_, {input_.reader.get(), output_.writer.get(), output_.writer.get()}) {
  input_.reader.close();
  output_.writer.close();
}

bool Companion::read_more(Duration limit) {
  if (limit <= 0ms || !output_.reader) {
    return false;
  }
  std::array<pollfd, 2> sources{{{output_.reader.get(), POLLIN, 0}, {signal_descriptor(), POLLIN, 0}}};
  ::poll(sources.data(), sources.size(), static_cast<int>(std::min(limit, longest_poll).count()));
  drain_signals();
  check_for_stop();
  if (sources[0].revents == 0) {
    return true;
  }
  std::array<char, 4096> bytes{};
  const auto got = ::read(output_.reader.get(), bytes.data(), bytes.size());
  if (got <= 0) {
    output_.reader.close();
  } else if (printed_.size() < mebibyte) {
    printed_.append(bytes.data(), static_cast<std::size_t>(got));
  }
  return true;
}

bool Companion::wait_for(std::string_view text, Duration limit) {
  const Stopwatch stopwatch;
  while (!contains(printed_, text) && read_more(limit - stopwatch.elapsed())) {
  }
  return contains(printed_, text);
}

bool Companion::finish(Duration limit) {
  input_.writer.close();
  const Stopwatch stopwatch;
  while (read_more(limit - stopwatch.elapsed())) {
  }
  return !output_.reader;
}

}  // namespace bootsift
