#include "report/profile_page.hpp"

#include "formats/pprof.hpp"
#include "report/page.hpp"
#include "report/page_json.hpp"

namespace caseprof::report {

std::string profile_page(const profile::Profile& profile, std::string_view title) {
  Page page;
  const std::size_t part = page.add_part(page_text({{"pprof", base64(formats::write_pprof(profile))}}));
  return page.html(
      title,
      page_text({{"kind", "profile"}, {"title", title}, {"iterations", profile.iterations}, {"part", part}}));
}

}  // namespace caseprof::report
