#include "analyzer/access/hadoop/file_modes.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "analyzer/access/hadoop/hadoop.h"
#include "catalog/stores.h"

namespace viewshed::analyzer::access {
namespace {

using catalog::FilePermissions;
using catalog::ListedFile;

constexpr unsigned kAllBits = 7;

std::string letters_of(unsigned bits) {
  return {(bits & kReadBit) != 0 ? 'r' : '-', (bits & kWriteBit) != 0 ? 'w' : '-',
          (bits & kTraverseBit) != 0 ? 'x' : '-'};
}

std::string entry_name(const catalog::Principal& principal) {
  return absl::StrCat(principal.kind == catalog::Principal::Kind::kUser ? "user:" : "group:", principal.name);
}

/// `hive:hive rwxr-x--- group:contractors:r-x`, with the mask applied.
std::string mode_text(const FilePermissions& permissions) {
  const unsigned mask = permissions.mask.value_or(kAllBits);
  std::string text = absl::StrCat(permissions.owner, ":", permissions.group, " ", letters_of(permissions.owner_bits),
                                  letters_of(permissions.group_bits & mask), letters_of(permissions.other_bits));
  for (const auto& [principal, bits] : permissions.entries) {
    absl::StrAppend(&text, " ", entry_name(principal), ":", letters_of(bits & mask));
  }
  return text;
}

/// Readers of tables skip such files.
bool is_hidden(std::string_view name) {
  return name.starts_with('.') || (name.starts_with('_') && name != "_delta_log" && !absl::StrContains(name, '='));
}

/// Hadoop's clients of these stores print owners and modes that decide nothing.
bool invents_modes(const catalog::ResolvedPath& path) {
  const std::string& store = path.targets[0].location.store;
  return store.starts_with("s3:") || store.starts_with("gs:") || path.scheme.starts_with("wasb");
}

}  // namespace

FileModes::FileModes(const Evidence& evidence, const Principals& principals) : principals_(principals) {
  superusers_ = principals.user(hadoop::service_users(evidence.facts)[1]).sure() |
                principals.group(hadoop::supergroup_of(evidence.facts)).sure();
  for (const catalog::FileListing& listing : evidence.facts.access.listings) {
    for (const ListedFile& file : listing.files) {
      const auto path = evidence.catalog.file_systems().resolve(file.path, catalog::FileSystems::Globs::kLiteral);
      if (!path.targets.empty() && !invents_modes(path)) add(listing, file, path.targets[0]);
    }
  }
}

void FileModes::add(const catalog::FileListing& listing, const ListedFile& file, const Target& path) {
  const auto child_of = [this](NodeId parent, const std::string& name) {
    const auto [entry, is_new] = children_.try_emplace({parent, name}, nodes_.size());
    if (is_new) {
      nodes_[parent].children.push_back(entry->second);
      nodes_.push_back({.name = name, .parent = parent});
    }
    return entry->second;
  };
  NodeId id = child_of(0, path.location.store);
  if (roots_.size() < nodes_[0].children.size()) roots_.emplace_back(path, id);
  for (const std::string& segment : path.location.segments) id = child_of(id, segment);

  Node& node = nodes_[id];
  if (file.kind != ListedFile::Kind::kUnstated) node.kind = file.kind;
  const FilePermissions& permissions = listing.permissions.at(file.permissions);
  // getfacl, which does not state the kind of a file, tells more than ls.
  const bool tells_more = node.permissions == nullptr || (node.permissions->hides_acl && !permissions.hides_acl) ||
                          (node.file->modified != 0 && file.modified == 0 && !permissions.hides_acl);
  if (!tells_more) return;
  node.permissions = &permissions;
  node.listing = &listing;
  node.file = &file;
}

FileModes::Descent FileModes::descend(const Target& path) const {
  Descent descent;
  catalog::Overlap best = catalog::Overlap::kDisjoint;
  for (const auto& [root, id] : roots_) {
    // With no default file system, a bare path is taken to be on the cluster that the other side names.
    const std::string_view listed = root.location.store;
    const std::string_view asked = path.location.store;
    const bool is_bare = (listed.empty() && catalog::is_hdfs_store(asked)) ||
                         (asked.empty() && catalog::is_hdfs_store(listed) && roots_.size() == 1);
    const Target store{.location = {.store = path.location.store}, .authority = path.authority};
    const catalog::Overlap match = is_bare ? catalog::Overlap::kInside : qualify(catalog::Overlap::kSame, root, store);
    if (match <= best) continue;
    best = match;
    descent.nodes = {id};
  }
  if (descent.nodes.empty()) return descent;
  descent.is_guess = best == catalog::Overlap::kPossible;
  for (const std::string& segment : path.location.segments) {
    const auto child = children_.find(std::pair(descent.nodes.back(), segment));
    if (child == children_.end()) return descent;
    descent.nodes.push_back(child->second);
  }
  descent.arrives = true;
  return descent;
}

std::string FileModes::path_of(NodeId node) const {
  catalog::Location location;
  for (; nodes_[node].parent != 0; node = nodes_[node].parent) location.segments.push_back(nodes_[node].name);
  std::ranges::reverse(location.segments);
  location.store = nodes_[node].name;
  return location.str();
}

bool FileModes::is_directory(NodeId id, bool is_start) const {
  const Node& node = nodes_[id];
  if (node.kind != ListedFile::Kind::kUnstated) return node.kind == ListedFile::Kind::kDirectory;
  if (!node.children.empty() || node.permissions == nullptr) return true;
  // Data files are often executable by inheritance, but a directory that its owner cannot enter is of no use.
  return (node.permissions->owner_bits & kTraverseBit) != 0 && (is_start || absl::StrContains(node.name, '='));
}

Audience FileModes::by_permissions(const FilePermissions& permissions, unsigned bits) const {
  Audience audience;
  const auto has = [bits](unsigned held) { return (held & bits) == bits; };
  const unsigned mask = permissions.mask.value_or(kAllBits);

  // The first class that matches decides, so this starts from the last.
  if (permissions.hides_acl) {
    if (has(permissions.group_bits) || has(permissions.other_bits)) {
      audience = principals_.everyone().in_doubt(
          "the `ls` listing shows that there is an ACL, but not its entries; add the output of `hdfs dfs -getfacl -R`");
    }
  } else {
    Audience let_in;
    Audience kept_out;
    (has(permissions.group_bits & mask) ? let_in : kept_out) = principals_.group(permissions.group);
    for (const auto& [principal, held] : permissions.entries) {
      if (principal.kind == catalog::Principal::Kind::kGroup)
        principals_.add_members(principal, has(held & mask) ? let_in : kept_out);
    }
    audience = std::move(let_in);
    if (has(permissions.other_bits)) audience |= principals_.everyone() - kept_out;
    for (const auto& [principal, held] : permissions.entries) {
      if (principal.kind != catalog::Principal::Kind::kUser) continue;
      has(held & mask) ? audience |= principals_.members(principal) : audience -= principals_.members(principal);
    }
  }
  const Audience owner = principals_.user(permissions.owner);
  has(permissions.owner_bits) ? audience |= owner : audience -= owner;
  return audience;
}

Audience FileModes::at_node(NodeId id, unsigned bits, Explanation* why) {
  const Node& node = nodes_[id];
  if (node.permissions == nullptr) {
    // `ls -R /` cannot show the root, and a cluster whose root is closed serves nobody.
    if (node.parent == 0 && bits == kTraverseBit) return principals_.everyone();
    return principals_.everyone().in_doubt(absl::StrCat("no listing gives the permissions of ", path_of(id)));
  }
  Audience audience = by_permissions(*node.permissions, bits);
  if (why != nullptr && audience.verdict(why->principal) == Verdict::kDeny && why->reasons.empty()) {
    why->add(absl::StrCat(principals_.name_of(why->principal), " lacks ", letters_of(bits), " on ", path_of(id),
                          ", which is ", mode_text(*node.permissions)),
             node.listing->place_of(*node.file), path_of(id));
  }
  return audience;
}

// A listed path is at most `limits::kMaxNesting` deep.
Audience FileModes::in_tree(FileUse use, NodeId id, bool is_start, Explanation* why) {
  const unsigned bits = use == FileUse::kClaim ? kReadBit | kWriteBit : kReadBit;
  if (!is_directory(id, is_start)) return at_node(id, bits, why);
  Audience below = use == FileUse::kPeek ? Audience() : principals_.everyone();
  absl::flat_hash_set<std::pair<const FilePermissions*, bool>> leaves;
  bool is_empty = true;
  for (const NodeId child : nodes_[id].children) {
    const Node& node = nodes_[child];
    if (use != FileUse::kClaim && is_hidden(node.name)) continue;
    is_empty = false;
    if (node.children.empty() && !leaves.emplace(node.permissions, is_directory(child, false)).second) continue;
    use == FileUse::kPeek ? below |= in_tree(use, child, false, nullptr) : below &= in_tree(use, child, false, why);
  }
  // Whoever guesses a file's name, such as 000000_0, need not list its directory.
  if (use == FileUse::kPeek && !is_empty) return at_node(id, kTraverseBit, why) & below;
  const Audience own = at_node(id, bits | kTraverseBit, why);
  return is_empty ? own : own & below;
}

Audience FileModes::allows(FileUse use, const Target& path, Explanation* why) {
  Descent descent = descend(path);
  const bool is_superuser = why != nullptr && superusers_.contains(why->principal);
  Explanation refusal{why != nullptr ? why->principal : Principals::kAnyone};
  Explanation* const asked = why != nullptr && !is_superuser ? &refusal : nullptr;

  Audience audience = principals_.everyone();
  for (std::size_t i = 0; i + (descent.arrives ? 1 : 0) < descent.nodes.size(); ++i) {
    audience &= at_node(descent.nodes[i], kTraverseBit, asked);
  }
  if (!descent.arrives) {
    audience = audience.in_doubt(
        absl::StrCat("no listing (hdfs dfs -getfacl -R) gives the permissions of ", path.location.str()));
    if (use == FileUse::kClaim && !descent.nodes.empty() && !nodes_[descent.nodes.back()].children.empty()) {
      audience &= at_node(descent.nodes.back(), kAllBits, asked);
    }
  } else if (use == FileUse::kInspect || use == FileUse::kChange) {
    audience &= at_node(descent.nodes.back(), use == FileUse::kInspect ? kReadBit : kWriteBit, asked);
  } else {
    audience &= in_tree(use, descent.nodes.back(), true, asked);
  }
  if (descent.is_guess) {
    return principals_.everyone().in_doubt(absl::StrCat("no source says whether ", nodes_[descent.nodes[0]].name,
                                                        " and ", path.location.store, " are one cluster"));
  }
  if (descent.nodes.empty()) return audience;

  if (is_superuser) {
    why->add(principals_.name_of(why->principal) + " is an HDFS superuser");
  } else if (why != nullptr && audience.verdict(why->principal) == Verdict::kDeny) {
    for (const std::string& reason : refusal.reasons) why->add(reason);
  } else if (const Node& node = nodes_[descent.nodes.back()];
             why != nullptr && descent.arrives && node.permissions != nullptr) {
    why->add(absl::StrCat(path.location.str(), " is ", mode_text(*node.permissions)),
             node.listing->place_of(*node.file), path.location.str());
  }
  return audience | Audience(superusers_);
}

bool FileModes::lists(const Target& path) const {
  const Descent descent = descend(path);
  return descent.arrives && !descent.is_guess;
}

ListedFile::Kind FileModes::kind_of(const Target& path) const {
  if (!lists(path)) return ListedFile::Kind::kUnstated;
  const Node& node = nodes_[descend(path).nodes.back()];
  return node.children.empty() ? node.kind : ListedFile::Kind::kDirectory;
}

std::string FileModes::owner_of(const Target& path) const {
  const FilePermissions* permissions = lists(path) ? nodes_[descend(path).nodes.back()].permissions : nullptr;
  return permissions != nullptr ? permissions->owner : "";
}

FileModes::Target FileModes::in_any_case(Target path) const {
  const Descent descent = descend(path);
  if (descent.arrives || descent.nodes.empty() || descent.nodes.size() != path.location.segments.size()) return path;
  std::string& name = path.location.segments.back();
  for (const NodeId child : nodes_[descent.nodes.back()].children) {
    if (absl::EqualsIgnoreCase(nodes_[child].name, name)) name = nodes_[child].name;
  }
  return path;
}

std::vector<StorageRoute> FileModes::by_entry(const Target& path, Audience who) {
  const Node& node = nodes_[descend(path).nodes.back()];
  std::vector<StorageRoute> routes;
  const auto take = [&](std::string cause, const PrincipalSet& members) {
    Audience share = who & Audience(members);
    if (share.possible().empty()) return;
    who -= Audience(members);
    routes.push_back({.cause = std::move(cause),
                      .place = node.file != nullptr ? node.listing->place_of(*node.file) : Place(),
                      .who = std::move(share)});
  };
  const PrincipalSet& everyone = principals_.everyone().sure();
  take("being an HDFS superuser", superusers_);
  if (node.permissions != nullptr) {
    const FilePermissions& permissions = *node.permissions;
    if (!permissions.hides_acl && who.possible().contains(Principals::kAnyone))
      take("the permission for other", everyone);
    take("the permission for the owner", principals_.user(permissions.owner).sure());
    if (permissions.hides_acl) take("an ACL that ls does not show", everyone);
    for (const auto& [principal, bits] : permissions.entries) {
      if (bits != 0) take("the ACL entry " + entry_name(principal), principals_.members(principal).sure());
    }
    take("the permission for group " + permissions.group, principals_.group(permissions.group).sure());
  }
  take("the permission for other", everyone);
  return routes;
}

}  // namespace viewshed::analyzer::access
