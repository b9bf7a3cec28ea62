#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "os/descriptor.hpp"

namespace caseprof::os {

// Whole messages on a local stream socket. Both return false if the other side has gone.
bool send_bytes(int socket, std::span<const std::byte> bytes, std::span<const int> descriptors = {});
bool receive_bytes(int socket, std::span<std::byte> bytes, std::vector<Descriptor>* descriptors = nullptr);

template <typename Plain>
bool send_value(int socket, const Plain& value, std::span<const int> descriptors = {}) {
  return send_bytes(socket, std::as_bytes(std::span(&value, 1)), descriptors);
}

template <typename Plain>
bool receive_value(int socket, Plain& value, std::vector<Descriptor>* descriptors = nullptr) {
  return receive_bytes(socket, std::as_writable_bytes(std::span(&value, 1)), descriptors);
}

}  // namespace caseprof::os
