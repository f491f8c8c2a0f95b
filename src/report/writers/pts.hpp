#pragma once

#include <array>
#include <cstdint>

namespace bootsift {

/// Where the Phoronix Test Suite keeps one of bootsift's facts, in a System element.
struct PtsField {
  enum class Place : std::uint8_t { hardware, software, json };
  const char* fact;
  const char* key;
  Place place;
};

constexpr std::array<PtsField, 10> pts_fields{{
    {"cpu", "Processor", PtsField::Place::hardware},
    {"board", "Motherboard", PtsField::Place::hardware},
    {"memory", "Memory", PtsField::Place::hardware},
    {"os", "OS", PtsField::Place::software},
    {"compiler", "Compiler", PtsField::Place::software},
    {"file_system", "File-System", PtsField::Place::software},
    {"cmdline", "kernel-parameters", PtsField::Place::json},
    {"governor", "cpu-scaling-governor", PtsField::Place::json},
    {"microcode", "cpu-microcode", PtsField::Place::json},
    {"disk_scheduler", "disk-scheduler", PtsField::Place::json},
}};

}  // namespace bootsift
