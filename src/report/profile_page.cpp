#include "report/profile_page.hpp"

#include "report/page.hpp"
#include "report/page_json.hpp"
#include "report/page_profile.hpp"

namespace caseprof::report {

std::string profile_page(const profile::Profile& profile, std::string_view title) {
  Page page;
  PagePart stacks;
  stacks.json = page_text({{"stacks", packed_profile(profile, stacks.functions)}});
  const std::size_t part = page.add_part(stacks);
  return page.html(
      title,
      page_text({{"kind", "profile"}, {"title", title}, {"iterations", profile.iterations}, {"part", part}}));
}

}  // namespace caseprof::report
