#pragma once

#include "core/search/adaptive.hpp"

namespace bootsift {

/// The order of configs within a round. Every other round mirrors the one before, which cancels steady drift
/// (ABBA, for two), and each later pair of rounds is shuffled, so that no config keeps its neighbours.
std::vector<std::size_t> round_order(std::size_t configs, int round);

/// Whether the benchmark has been tried under every config that boots, and never gave a sample.
bool is_dropped(const Evidence& evidence, std::size_t benchmark);

/// Interleaved rounds, until the goal is met. A settled benchmark is not run, and a settled config not
/// booted.
Choice choose_in_matrix(const Evidence& evidence, const Goal& goal);

/// The trials still needed at most, if nothing goes wrong. What is in doubt counts up to its next look.
int matrix_trials_left(const Evidence& evidence, const Goal& goal);

}  // namespace bootsift
