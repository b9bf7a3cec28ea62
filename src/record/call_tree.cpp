#include "record/call_tree.hpp"

#include "profile/profile.hpp"

namespace caseprof::record {

CallTree::CallTree(ModuleCache& modules) : cache_(modules) {
  static const auto kernel =
      std::make_shared<const Module>(Module::Kind::kernel, std::string(profile::kernel_module));
  kernel_ = add(kernel);
  truncated_root_ = push(CallPath::empty, profile::truncated_frame);
}

ModuleId CallTree::add(std::shared_ptr<const Module> module) {
  const auto next = static_cast<ModuleId>(modules_.size());
  const ModuleId id =
      module->object
          ? ids_of_files_.try_emplace(module.get(), next).first->second
          : ids_of_others_.try_emplace({module->kind, module->path + '\0' + module->function}, next)
                .first->second;
  if (id == next) modules_.push_back(std::move(module));
  return id;
}

ModuleId CallTree::module_for(const CodeMapping& mapping) { return add(cache_.module_for(mapping)); }

ModuleId CallTree::python_function(std::string name, std::string file) {
  auto module = std::make_shared<Module>(Module::Kind::python, std::move(file));
  module->function = std::move(name);
  return add(std::move(module));
}

CallPath CallTree::push(CallPath caller, CodeAddress code) {
  const std::size_t known = nodes_.values().size();
  const CallPath path = nodes_.intern({caller, code.module, code.address});
  if (profile::index_of(path) == known) cache_.request_names(modules_[profile::index_of(code.module)]);
  return path;
}

CallPath CallTree::push(CallPath caller, std::string_view marker) {
  return push(caller,
              CodeAddress{add(std::make_shared<const Module>(Module::Kind::marker, std::string(marker)))});
}

PlaceId CallTree::place_of(CallPath path) {
  while (place_of_path_.size() <= profile::index_of(path)) {
    const Node& node = nodes_.values()[place_of_path_.size()];
    place_of_path_.push_back(places_.intern({node.module, node.address}));
  }
  return place_of_path_[profile::index_of(path)];
}

std::vector<std::shared_ptr<const symbols::ObjectFile>> CallTree::object_files() const {
  std::vector<std::shared_ptr<const symbols::ObjectFile>> files;
  for (const auto& module : modules_) {
    if (module->object) files.push_back(module->object);
  }
  return files;
}

symbols::Program CallTree::program() const {
  symbols::Program program;
  program.add(object_files());
  for (const auto& module : modules_) {
    if (module->kind == Module::Kind::python) program.add_python_file(module->path);
  }
  return program;
}

void CallTree::name_ahead() {
  place_of(static_cast<CallPath>(size() - 1));
  std::vector<std::vector<std::uint64_t>> addresses(modules_.size());
  for (; named_ahead_ < places_.values().size(); ++named_ahead_) {
    const CodeAddress& code = places_.values()[named_ahead_];
    addresses[profile::index_of(code.module)].push_back(code.address);
  }
  for (std::size_t index = 0; index < modules_.size(); ++index)
    cache_.request_names_at(modules_[index], std::move(addresses[index]));
}

}  // namespace caseprof::record
