#pragma once

#include <sys/types.h>

#include <cstdint>

#include "os/command.hpp"

// Between a Keeper and its process. Both ends are the same executable, so plain structs will do.
namespace caseprof::os::keeper_protocol {

enum class Order : std::uint8_t { spawn, end_tree };

// The descriptors that come with Order::spawn.
enum Passed : std::uint8_t { gate, input, output, passed_count };

// Order::spawn is followed by `text_size` bytes of strings, each ended by a zero: the executable, the working
// folder, `argument_count` arguments, then the environment.
struct Request {
  Order order = Order::spawn;
  pid_t process_group = 0;  // zero for a new one
  std::uint32_t argument_count = 0;
  std::uint32_t text_size = 0;
};

struct Spawned {
  pid_t pid = 0;
  int error = 0;
};

enum class Step : std::uint8_t { enter_folder, execute };

struct Ended {
  Exit exit;
  Usage usage;
  Step failed_step = Step::execute;
  int error = 0;                // of `failed_step`
  std::uint32_t survivors = 0;  // if any, the keeper exits, so that they belong to no later case
};

}  // namespace caseprof::os::keeper_protocol
