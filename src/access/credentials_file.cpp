#include "access/credentials_file.hpp"

#include <fcntl.h>
#include <re2/re2.h>
#include <sys/stat.h>
#include <unistd.h>
#include <yaml-cpp/yaml.h>

#include <filesystem>

#include "access/secret.hpp"
#include "config/read_yaml.hpp"
#include "storage/file.hpp"

namespace millrace::access {
namespace {

namespace fs = std::filesystem;
using Texts = std::vector<std::string>;

Result<Credential> parse_credential(const std::string& name, const YAML::Node& node) {
  if (!node.IsMap() || node.size() != 3 || !node["scopes"] || !node["indexes"] || !node["hash"]) {
    return fail(ErrorKind::invalid_argument, "credential [{}] must have just [scopes], [indexes] and [hash]", name);
  }
  Credential credential{node["scopes"].as<Texts>(), node["indexes"].as<Texts>(), node["hash"].Scalar()};
  TRY(caller_of(name, credential));
  if (!kind_of_hash(credential.hash)) {
    return fail(ErrorKind::invalid_argument, "the [hash] of [{}] is not one that `millrace credential` makes", name);
  }
  return credential;
}

Result<Credentials> parse_credentials(const YAML::Node& root) {
  if (!root.IsMap() && !root.IsNull()) {
    return fail(ErrorKind::invalid_argument, "expected a mapping of names to credentials");
  }
  Credentials credentials;
  for (const auto& entry : root) {
    const std::string& name = entry.first.Scalar();
    if (!credentials.emplace(name, TRY(parse_credential(name, entry.second))).second) {
      return fail(ErrorKind::invalid_argument, "credential [{}] is there twice", name);
    }
  }
  return credentials;
}

std::string to_yaml(const Credentials& credentials) {
  YAML::Emitter yaml;
  yaml << YAML::BeginMap;
  for (const auto& [name, credential] : credentials) {
    yaml << name << YAML::BeginMap;
    yaml << "scopes" << YAML::Flow << credential.scopes;
    yaml << "indexes" << YAML::Flow << credential.indexes;
    yaml << "hash" << credential.hash << YAML::EndMap;
  }
  yaml << YAML::EndMap << YAML::Newline;
  return yaml.c_str();
}

/// The node's user must be able to read what root writes, so the file keeps its owner, or takes its folder's.
Result<> hand_over(const std::string& draft, const fs::path& file) {
  struct stat model{};
  if (::stat(file.c_str(), &model) != 0 && ::stat(file.parent_path().c_str(), &model) != 0) {
    return storage::system_failure("look at", file.parent_path().string());
  }
  if (::geteuid() == 0 && ::lchown(draft.c_str(), model.st_uid, model.st_gid) != 0) {
    return storage::system_failure("set the owner of", draft);
  }
  return {};
}

}  // namespace

Result<Caller> caller_of(const std::string& name, const Credential& credential) {
  static const RE2 name_form(R"([A-Za-z0-9][\w.@-]{0,63})");
  static const RE2 pattern_form("[a-z0-9*][a-z0-9*_.+-]*");
  if (!RE2::FullMatch(name, name_form)) {
    return fail(ErrorKind::invalid_argument, "the name [{}] must be 1 to 64 letters, digits and any of - _ . @", name);
  }
  if (credential.scopes.empty() || credential.indexes.empty()) {
    return fail(ErrorKind::invalid_argument, "credential [{}] needs a scope and a pattern of indexes", name);
  }
  Caller caller{.name = name, .index_patterns = credential.indexes};
  for (const std::string& scope : credential.scopes) {
    if (scope != "read" && scope != "write" && scope != "admin") {
      return fail(ErrorKind::invalid_argument, "the scope [{}] of [{}] is not read, write or admin", scope, name);
    }
    caller.reads |= scope != "write";
    caller.writes |= scope != "read";
    caller.administers |= scope == "admin";
  }
  for (const std::string& pattern : credential.indexes) {
    if (!RE2::FullMatch(pattern, pattern_form)) {
      return fail(ErrorKind::invalid_argument, "[{}] of [{}] is neither the name of an index nor a pattern with *",
                  pattern, name);
    }
  }
  return caller;
}

Result<std::optional<Credentials>> read_credentials(const std::string& path) {
  // A link that leads nowhere is a file that cannot be read, which must not pass for a node without one.
  if (std::error_code error; fs::symlink_status(path, error).type() == fs::file_type::not_found) {
    return std::nullopt;
  }
  Result<Credentials> credentials = config::read_yaml(TRY(storage::read_file(path)), parse_credentials);
  if (!credentials) {
    return fail(credentials.error().kind, "{}: {}", path, credentials.error().message);
  }
  return std::move(*credentials);
}

Result<> change_credentials(const std::string& path, const std::function<Result<>(Credentials&)>& change) {
  std::error_code ignored;  // Opening the folder reports it.
  const fs::path file = fs::absolute(path, ignored);
  fs::create_directories(file.parent_path(), ignored);
  const storage::File folder = TRY(storage::File::open(file.parent_path(), O_RDONLY | O_DIRECTORY));
  TRY(folder.lock());
  Credentials credentials = TRY(read_credentials(path)).value_or(Credentials());
  TRY(change(credentials));

  const std::string draft_path = path + ".new";
  fs::remove(draft_path, ignored);
  const storage::File draft = TRY(storage::File::open(draft_path, O_WRONLY | O_CREAT | O_EXCL));
  TRY(hand_over(draft_path, file));
  TRY(draft.append(to_yaml(credentials)));
  TRY(draft.sync());
  if (::rename(draft_path.c_str(), path.c_str()) != 0) {
    return storage::system_failure("replace", path);
  }
  return folder.sync();
}

}  // namespace millrace::access
