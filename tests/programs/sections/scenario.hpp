#pragma once

#include <caseprof/caseprof.hpp>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string_view>

#include "require.h"
#include "spin.h"

using Scenario = void (*)(const caseprof::Options& options);
std::map<std::string_view, Scenario>& scenarios();

// Defines what `scenarios NAME [OPTION=VALUE...]` runs.
#define SCENARIO(name)                                                                  \
  static void scenario_##name(const caseprof::Options&);                                \
  static const bool listed_##name = scenarios().emplace(#name, scenario_##name).second; \
  static void scenario_##name([[maybe_unused]] const caseprof::Options& options)

extern "C" {
// Each works for that much CPU time.
void before(int ms);
void inside(int ms);
void after(int ms);
void elsewhere(int ms);
// Makes that many allocations and frees each at once.
void churn(int count, int size);
}

// Prints the line "KEY VALUE" for the test to read.
void say(const char* key, long value);
void say(const char* key, const char* value);

// Says whether `work` throws this exception, and its message.
template <class Exception, class Work>
void say_thrown(const char* key, Work work) {
  try {
    work();
    say(key, "nothing");
  } catch (const Exception& error) {
    say(key, error.what());
  }
}
