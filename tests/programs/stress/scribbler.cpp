// scribbler FIRST_SEED COUNT: one child for each seed and each part of the shared memory writes over that
// part in the midst of its work. A child is named "PART:SEED". Prints those that did not end well.
#include <caseprof/caseprof.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstddef>
#include <cstring>

#include "require.h"
#include "wire/channel.hpp"

extern "C" void work(int depth);
extern "C" void flood();

namespace {

using namespace caseprof::wire;

struct Part {
  const char* name;
  std::size_t offset;  // in the file
  std::size_t size;    // of what a short run uses
};

#define PART(name, member, size) \
  Part { name, offsetof(SharedFile, member), size }
constexpr Part parts[] = {
    PART("states", channel.closed, offsetof(Channel, timer)),
    PART("timer", channel.timer, sizeof(TimerState)),
    PART("heap", channel.heap, 8),
    PART("filter", channel.heap.watched, sizeof(BlockFilter)),
    PART("stacks", channel.stacks, 8),
    PART("rules", channel.stacks.sites, sizeof(StackState::sites)),
    PART("spanmode", channel.spans, sizeof(SpanControl)),
    PART("callmode", channel.calls, sizeof(CallControl)),
    PART("windows", channel.sections, 2 * sizeof(SectionWindow)),
    PART("slots", channel.slots, 256),
    PART("ring", channel.events, offsetof(EventRing, bytes)),
    PART("events", channel.events.bytes, 8192),
    PART("code", calls, offsetof(CallState, code) + 2 * sizeof(CodeSpan)),
    PART("trees", calls.threads, 2 * sizeof(ThreadCalls)),
    PART("chunks", calls.next_chunk, 32),
    PART("nodes", calls.nodes[CallState::chunk_size], 3 * CallState::chunk_size * sizeof(CallNode)),
    PART("owners", spans, 16),
    PART("sites", spans.sites, 4 * sizeof(SpanSite)),
    PART("lane", spans.lanes, offsetof(SpanLane, events)),
    PART("spans", spans.lanes[0].events, 8192),
};

// The channel is the largest mapping at the file's start; the hub is another file.
std::uint32_t* address_of(std::size_t offset) {
  FILE* maps = fopen("/proc/self/maps", "r");
  REQUIRE(maps != nullptr);
  std::uintptr_t found = 0;
  for (char line[512]; fgets(line, sizeof line, maps) != nullptr;) {
    std::size_t start = 0;
    std::size_t end = 0;
    std::size_t at = 0;
    if (strstr(line, "memfd:caseprof") == nullptr || sscanf(line, "%zx-%zx rw-s %zx", &start, &end, &at) != 3)
      continue;
    if (end - start > sizeof(Hub) && offset >= at && offset - at < end - start) found = start + offset - at;
  }
  fclose(maps);
  REQUIRE(found != 0);
  return reinterpret_cast<std::uint32_t*>(found);
}

// Seeds 0 and 1 fill the part with zeros and ones. The others change some of the words that are in use.
void scribble(const Part& part, unsigned seed) {
  std::uint32_t* const words = address_of(part.offset);
  if (seed < 2) {
    memset(words, seed == 0 ? 0 : 0xff, part.size);
    return;
  }
  srandom(seed * 1000 + static_cast<unsigned>(&part - parts));
  const long odds = 1L << random() % 5;
  for (std::size_t index = 0; index < part.size / sizeof *words; ++index) {
    if ((part.size > 8192 && words[index] == 0) || random() % odds != 0) continue;
    const auto noise = static_cast<std::uint32_t>(random() << 1);
    const std::uint32_t choices[] = {
        noise,       noise >> 29, words[index] + 1, words[index] - 1, words[index] ^ 1U << noise / 2 % 32,
        0x7fff'ffff, 0x8000'0000};
    words[index] = choices[random() % 7];
  }
}

}  // namespace

int main(int argc, char** argv) {
  REQUIRE(argc == 3);
  for (int seed = atoi(argv[1]), end = seed + atoi(argv[2]); seed < end; ++seed) {
    for (const Part& part : parts) {
      char name[32];
      snprintf(name, sizeof name, "%s:%d", part.name, seed);
      prctl(PR_SET_NAME, name);
      if (fork() == 0) {
        caseprof_section section = 0;
        const char* const options[] = {"profile=heap,calls,latency", nullptr};
        if (strcmp(part.name, "windows") == 0 || strcmp(part.name, "slots") == 0)
          caseprof_begin("section", options, &section);
        work(70);
        scribble(part, seed);
        work(80);
        flood();
        if (section != 0) caseprof_end(section, CASEPROF_OUTCOME_PASSED);
        _exit(0);
      }
      int status = 0;
      wait(&status);
      if (status != 0) printf("%s ended with status %d\n", name, status);
      fflush(stdout);
    }
  }
}
