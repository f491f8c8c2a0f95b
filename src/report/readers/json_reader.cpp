#include <sstream>

#include "core/base/error.hpp"
#include "report/readers/json_readers.hpp"
#include "report/readers/readers.hpp"

namespace bootsift {
namespace {

/// Google Benchmark writes these for a counter that has no value, though JSON has no such numbers.
std::string with_null_for_non_numbers(std::string text) {
  for (const std::string word : {"NaN", "-NaN", "Infinity", "-Infinity"}) {
    text = replace_all(std::move(text), "\": " + word, "\": null");
  }
  return text;
}

/// A log of fio's holds a document for each execution, and perhaps other text after them.
void require_whole_documents(std::istream& stream) {
  for (Json document; (stream >> std::ws).peek() == '{';) {
    stream >> document;
  }
}

}  // namespace

bool read_json_results(const ResultFile& file, Collector& results) {
  const auto start = file.text.find_first_not_of(" \t\r\n");
  if (start == std::string::npos || file.text[start] != '{') {
    return false;
  }
  try {
    std::istringstream stream(contains(file.text, "\"real_time\"") ? with_null_for_non_numbers(file.text)
                                                                   : file.text);
    Json document;
    stream >> document;
    if (document.contains("configs")) {
      read_own_report(document, results);
    } else if (document.contains("results")) {
      read_hyperfine_json(file, document.at("results"), results);
    } else if (document.contains("benchmarks")) {
      read_google_benchmark_json(file, document.at("benchmarks"), results);
    } else {
      require_whole_documents(stream);
      return false;
    }
    if (!(stream >> std::ws).eof()) {
      throw InputError("more follows its JSON, as if two files were joined. Give each by itself.");
    }
    return true;
  } catch (const Json::parse_error& error) {
    throw InputError("its JSON is cut off or damaged, at byte {}. Get the whole file.", error.byte);
  } catch (const Json::exception& error) {
    throw InputError("it is not as bootsift, hyperfine or Google Benchmark writes it: {}. Export it again.",
                     error.what());
  }
}

}  // namespace bootsift
