#include <cstring>

#include "client/bindings.hpp"
#include "client/helper.hpp"
#include "client/sections.hpp"
#include "client/trouble.hpp"

namespace caseprof::client {
namespace {

template <typename Use>
caseprof_status read_back(const char* section, const char* metric, const char* function,
                          caseprof_extent extent, bool wants_stack, Use use, bool is_defined = false) {
  constexpr std::string_view context = "cannot read a section back: ";
  wire::Channel* channel = probe::channel();
  if (channel == nullptr)
    return fail(CASEPROF_FAILED, "this process has profiled none, or its recorder has gone.", context);
  probe::Request request(*channel, wire::RequestKind::read_section);
  request.add(wire::ReadSection{
      extent == CASEPROF_SELF ? wire::ReadSection::self : wire::ReadSection::inclusive, is_defined});
  for (const char* text : {section, metric, function}) request.add_text(text != nullptr ? text : "");
  if (wants_stack) request.add_text("stack");
  const Answer answer = ask(request);
  return answer.fields.status == wire::SectionAnswer::done ? use(answer)
                                                           : fail(CASEPROF_FAILED, answer.text, context);
}

}  // namespace
}  // namespace caseprof::client

caseprof_status caseprof_read(const char* section, const char* metric, const char* function,
                              caseprof_extent extent, int64_t* value) {
  using namespace caseprof;
  if (metric == nullptr || *metric == '\0' || value == nullptr) {
    return client::fail(CASEPROF_MISUSED,
                        "caseprof_read needs a metric, such as \"cpu\", and a place for the value.");
  }
  return client::read_back(section, metric, function, extent, false, [value](const client::Answer& answer) {
    *value = answer.fields.value;
    return CASEPROF_OK;
  });
}

caseprof_status caseprof_internal_read_defined(const char* section, const char* metric, const char* function,
                                               caseprof_extent extent, int64_t* value) {
  using namespace caseprof;
  const auto take = [value](const client::Answer& answer) {
    *value = answer.fields.value;
    return CASEPROF_OK;
  };
  return client::read_back(section, metric, function, extent, false, take, true);
}

caseprof_status caseprof_heaviest_stack(const char* section, const char* metric, const char* function,
                                        caseprof_extent extent, char* text, size_t text_size) {
  using namespace caseprof;
  if (text == nullptr || text_size == 0)
    return client::fail(CASEPROF_MISUSED, "caseprof_heaviest_stack needs a buffer for the text.");
  *text = '\0';
  return client::read_back(section, metric, function, extent, true, [&](const client::Answer& answer) {
    const size_t size = answer.text.size() < text_size ? answer.text.size() : text_size - 1;
    std::memcpy(text, answer.text.data(), size);
    text[size] = '\0';
    return CASEPROF_OK;
  });
}

caseprof_status caseprof_folder(const char* section, char* path, size_t path_size) {
  using namespace caseprof;
  return client::read_back(section, "", "", CASEPROF_INCLUSIVE, false, [&](const client::Answer& answer) {
    if (path == nullptr || answer.text.size() >= path_size) {
      return client::fail(CASEPROF_MISUSED,
                          "the section's folder does not fit the buffer. Give one of PATH_MAX bytes.");
    }
    std::memcpy(path, answer.text.data(), answer.text.size());
    path[answer.text.size()] = '\0';
    return CASEPROF_OK;
  });
}
