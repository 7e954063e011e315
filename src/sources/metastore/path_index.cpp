#include "sources/metastore/path_index.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <utility>

#include "base/parallel.h"

namespace viewshed::sources::metastore {
namespace {

/// Past this many, reading all in batches is likely to be quicker than reading each.
constexpr std::size_t kMostForgotten = 1000;

/// Most partitions lie within their table, whose own location then speaks for them.
void drop_inner_partitions(catalog::Table& table) {
  if (table.location.uri.empty()) return;
  std::erase_if(table.partitions, [home = absl::StripSuffix(table.location.uri, "/")](const catalog::Partition& each) {
    std::string_view rest = each.location.uri;
    return absl::ConsumePrefix(&rest, home) && rest.starts_with('/') && !absl::StrContains(rest, "/.") &&
           !absl::StrContains(rest, "//");
  });
  table.partitions.shrink_to_fit();
}

std::string file_systems_key(const catalog::EstateFacts& host) {
  std::string key = absl::StrCat(host.has_mount_table, " ", host.settings.size());
  const auto add = [&](std::string_view part) { absl::StrAppend(&key, " ", part.size(), ":", part); };
  for (const catalog::Property& setting : host.settings) {
    add(setting.key);
    add(setting.value);
  }
  for (const catalog::Mount& mount : host.mounts) {
    add(mount.mount_point);
    add(mount.source);
  }
  return key;
}

}  // namespace

PathIndex::PathIndex(LazyReader& reader, std::chrono::milliseconds period)
    : reader_(reader), length_(std::max<decltype(length_)>(period, decltype(length_)(1))) {}

PathIndex::~PathIndex() {
  free_on_deep_stack([this] {
    built_.clear();
    read_.by_name.clear();
  });
}

std::int64_t PathIndex::period() const { return (std::chrono::steady_clock::now() - start_) / length_; }

void PathIndex::forget(const std::optional<ObjectName>& table) {
  const std::scoped_lock lock(forgotten_mutex_);
  // All stays forgotten if the name cannot be stored.
  if (std::exchange(all_forgotten_, true) || !table || forgotten_.size() >= kMostForgotten) return;
  forgotten_.insert(*table);
  all_forgotten_ = false;
}

absl::StatusOr<PathIndex::Contents> PathIndex::contents(const catalog::EstateFacts& host) {
  const std::int64_t asked_in = period();
  const std::uint64_t failures = failures_;
  const std::scoped_lock lock(mutex_);
  // Those who waited through an outage do not each wait through another.
  if (failures != failures_) return last_failure_;
  if (absl::Status status = refresh(asked_in); !status.ok()) {
    last_failure_ = status;
    ++failures_;
    return status;
  }
  std::shared_ptr<const catalog::Warehouse>& built = built_[file_systems_key(host)];
  if (built == nullptr) {
    std::vector<catalog::EstateFacts> estates = {host};
    estates.front().tables = read_.by_name;
    built = std::make_shared<const catalog::Warehouse>(std::move(estates), catalog::LoadReport(), nullptr);
  }
  return Contents{built, read_.gap};
}

absl::Status PathIndex::refresh(std::int64_t asked_in) {
  // It counts as unread until it is in order again, whatever ends this early.
  std::optional<std::int64_t> read_in = std::exchange(read_in_, std::nullopt);
  std::set<ObjectName> forgotten;
  {
    const std::scoped_lock lock(forgotten_mutex_);
    if (std::exchange(all_forgotten_, false)) read_in.reset();
    forgotten.swap(forgotten_);
  }
  // A table that is refused may not even exist. Only a whole reading tells.
  if (!read_in || *read_in < asked_in ||
      !std::ranges::all_of(forgotten, [this](const ObjectName& name) { return read_one(name).ok(); })) {
    read_in = period();
    if (absl::Status status = read_all(); !status.ok()) return status;
  }
  read_in_ = read_in;
  return absl::OkStatus();
}

absl::Status PathIndex::read_all() {
  auto read = reader_.all_tables();
  if (!read.ok()) return read.status();
  for (auto& [name, table] : read->by_name) drop_inner_partitions(table);
  built_.clear();
  read_ = *std::move(read);
  return absl::OkStatus();
}

absl::Status PathIndex::read_one(const ObjectName& name) {
  auto read = reader_.table_with_partitions(name);
  if (!read.ok()) return read.status();
  // Most invalidations are of views, which leave the index as it is.
  if (read_.by_name.erase(name) > 0 || read->has_value()) built_.clear();
  if (*read) drop_inner_partitions(read_.by_name[name] = **std::move(read));
  return absl::OkStatus();
}

}  // namespace viewshed::sources::metastore
