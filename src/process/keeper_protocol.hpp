#pragma once

#include <sys/types.h>

#include <cstdint>

#include "os/command.hpp"

// Between a Keeper and its process. Both ends are the same executable, so plain structs will do.
namespace caseprof::process::keeper_protocol {

// A closed socket means end_tree.
enum class Order : std::uint8_t { spawn, end_tree, leave_survivors };

// The descriptors that come with Order::spawn.
enum Passed : std::uint8_t { gate, input, output, output_exit, log, passed_count };
inline constexpr std::size_t passed_to_child = output_exit;

// Order::spawn is followed by `text_size` bytes of strings, each ended by a zero: the executable, the working
// folder, `argument_count` arguments, then the environment.
struct Request {
  Order order = Order::spawn;
  pid_t process_group = 0;  // zero for a new one
  std::uint32_t argument_count = 0;
  std::uint32_t text_size = 0;
  std::uint64_t ignored_signals = 0;
};

struct Spawned {
  pid_t pid = 0;
  int error = 0;
};

enum class Step : std::uint8_t { enter_folder, execute };

struct Ended {
  os::Exit exit;
  os::Usage usage;
  Step failed_step = Step::execute;
  int error = 0;  // of `failed_step`
  int log_error = 0;
  std::uint32_t survivors = 0;
  bool was_cut_short = false;
  // Something is left that must belong to no later case. The keeper takes one more order, and exits.
  bool is_last = false;
};

}  // namespace caseprof::process::keeper_protocol
