#pragma once

#include "search/evidence.hpp"

namespace bootsift {

/// The order of configs within a round. Every other round mirrors the one before, which cancels steady drift
/// (ABBA, for two), and each later pair of rounds is shuffled, so that no config keeps its neighbours.
std::vector<std::size_t> round_order(std::size_t configs, int round);

/// Whether the benchmark has been tried under every config that boots, and never gave a sample.
bool is_dropped(const Evidence& evidence, std::size_t benchmark);

/// Interleaved rounds, until every benchmark has had `boots` boots under every config.
Choice choose_in_matrix(const Evidence& evidence, int boots);

/// The trials still needed if nothing goes wrong.
int matrix_trials_left(const Evidence& evidence, int boots);

}  // namespace bootsift
