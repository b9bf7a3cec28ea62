#pragma once

#include <string_view>

#include "wire/channel.hpp"

namespace caseprof::client {

// The channel to the recorder that is already there, or else to one started now. Null if that fails.
wire::Channel* find_or_start_recorder();

// Why there is no channel, or a request got no answer.
std::string_view recorder_problem();

}  // namespace caseprof::client
