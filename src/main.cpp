#include "cli/dispatch.hpp"

int main(int argc, char** argv) {
  return static_cast<int>(bootsift::run_command_line({argv + 1, argv + argc}));
}
