#include "suites/ctest/ctest_resources.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cctype>
#include <span>
#include <stdexcept>

#include "os/files.hpp"

namespace caseprof::suites {
namespace {

using FreeSlots = std::map<std::string, std::int64_t>;  // by id

struct ResourceClaim {
  std::size_t group = 0;
  std::int64_t slots = 0;
  std::size_t place = 0;  // in the property
  std::string id;
};

std::map<std::string, FreeSlots> read_resource_spec(const std::filesystem::path& file) {
  try {
    const auto spec = nlohmann::json::parse(os::try_read_file(file).value_or(""), nullptr,
                                            /*allow_exceptions=*/true, /*ignore_comments=*/true);
    std::map<std::string, FreeSlots> types;
    for (const nlohmann::json& socket : spec.at("local")) {
      for (const auto& type : socket.items()) {
        for (const nlohmann::json& resource : type.value())
          types[type.key()][resource.at("id").get<std::string>()] = resource.value("slots", 1);
      }
    }
    return types;
  } catch (const nlohmann::json::exception&) {
    throw std::runtime_error(fmt::format("{} is missing, or is not a resource specification", file.string()));
  }
}

// Like CTest, it tries the freest resource first, which spreads the claims.
bool place_claims(std::span<ResourceClaim> claims, FreeSlots& free) {
  if (claims.empty()) return true;
  ResourceClaim& claim = claims.front();
  std::map<std::int64_t, std::string, std::greater<>> choices;  // equally free ones are alike
  for (const auto& [id, slots] : free) {
    if (slots >= claim.slots) choices.try_emplace(slots, id);
  }
  for (const auto& [slots, id] : choices) {
    claim.id = id;
    free[id] = slots - claim.slots;
    if (place_claims(claims.subspan(1), free)) return true;
    free[id] = slots;
  }
  return false;
}

void append_item(std::string& list, char separator, const std::string& item) {
  if (!list.empty()) list += separator;
  list += item;
}

}  // namespace

std::map<std::string, std::string> allocate_resources(const ResourceGroups& groups,
                                                      const std::filesystem::path& spec_file) {
  std::map<std::string, std::string> variables{{"CTEST_RESOURCE_GROUP_COUNT", std::to_string(groups.size())}};
  if (groups.empty()) return variables;
  std::map<std::string, std::vector<ResourceClaim>> claims_by_type;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    for (const ResourceNeed& need : groups[group]) {
      std::vector<ResourceClaim>& claims = claims_by_type[need.type];
      claims.push_back({group, need.slots, claims.size()});
    }
  }
  std::map<std::string, FreeSlots> free = read_resource_spec(spec_file);
  for (auto& [type, claims] : claims_by_type) {
    std::ranges::stable_sort(claims, std::greater<>(), &ResourceClaim::slots);
    if (!place_claims(claims, free[type])) {
      throw std::runtime_error(
          fmt::format("its RESOURCE_GROUPS need more of '{}' than {} has", type, spec_file.string()));
    }
    std::ranges::sort(claims, {}, &ResourceClaim::place);
    std::string capitals = type;
    for (char& letter : capitals) letter = static_cast<char>(std::toupper(letter));
    for (const ResourceClaim& claim : claims) {
      const std::string group = fmt::format("CTEST_RESOURCE_GROUP_{}", claim.group);
      std::string& held = variables[fmt::format("{}_{}", group, capitals)];
      if (held.empty()) append_item(variables[group], ',', type);
      append_item(held, ';', fmt::format("id:{},slots:{}", claim.id, claim.slots));
    }
  }
  return variables;
}

}  // namespace caseprof::suites
