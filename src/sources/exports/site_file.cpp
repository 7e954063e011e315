#include "sources/exports/site_file.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <filesystem>
#include <pugixml.hpp>
#include <set>

#include "base/limits.h"
#include "sources/files.h"

namespace viewshed::sources {
namespace {

namespace fs = std::filesystem;

bool is_named(pugi::xml_node node, std::string_view name) {
  const std::string_view qualified = node.name();
  return qualified.substr(qualified.find(':') + 1) == name;
}

/// A comment or CDATA can split the text. A property may also give its parts as attributes.
std::string part_of(pugi::xml_node property, const char* part) {
  std::string text = property.attribute(part).value();
  for (const pugi::xml_node piece : property.child(part).children()) text += piece.value();
  return std::string(absl::StripAsciiWhitespace(text));
}

/// Oozie's way to say that the value comes from elsewhere: `x` is `${x}`.
bool passes_through(pugi::xml_node property) {
  return part_of(property, "value") == absl::StrCat("${", part_of(property, "name"), "}");
}

Place place_at(const Place& file, std::ptrdiff_t offset, std::size_t size) {
  const auto begin = std::min(static_cast<std::uint32_t>(std::max<std::ptrdiff_t>(offset, 0)), file.span.end);
  return file.at({begin, std::min(begin + static_cast<std::uint32_t>(size), file.span.end)});
}

Place place_of(const Place& file, pugi::xml_node node) {
  const std::string_view text = node.type() == pugi::node_element ? node.name() : node.value();
  return place_at(file, node.offset_debug(), text.size());
}

class SiteReader {
 public:
  explicit SiteReader(Reading& reading) : reading_(reading) {}

  /// Returns why the file is not well formed, if it is not.
  std::optional<Problem> read(const Place& file, int depth) {
    std::error_code error;
    if (!files_.insert(fs::weakly_canonical(file.source->name(), error)).second) return std::nullopt;
    const std::string_view text = file.text();
    pugi::xml_document document;
    // As a fragment, so that text outside the root is kept, and can be reported.
    constexpr unsigned kOptions = pugi::parse_default | pugi::parse_doctype | pugi::parse_fragment;
    const pugi::xml_parse_result result = document.load_buffer(text.data(), text.size(), kOptions, pugi::encoding_utf8);
    if (!result) {
      return Problem{ProblemCode::kInvalidInput,
                     absl::StrCat("this is not valid XML: ", absl::AsciiStrToLower(result.description())),
                     place_at(file, result.offset, 1)};
    }
    read_children(file, document, depth);
    return std::nullopt;
  }

 private:
  void read_children(const Place& file, pugi::xml_node parent, int depth) {
    if (depth > limits::kMaxSiteFileDepth) {
      reading_.add_error(
          absl::StrCat("includes and <configuration> are nested more than ", limits::kMaxSiteFileDepth, " deep"),
          place_of(file, parent), ProblemCode::kLimitExceeded);
      return;
    }
    for (const pugi::xml_node node : parent.children()) {
      if (node.type() == pugi::node_doctype && absl::StrContains(node.value(), "<!ENTITY")) {
        reading_.add_error("entities that a DOCTYPE declares are not expanded; write their text out",
                           place_at(file, node.offset_debug(), 0), ProblemCode::kUnsupported);
      } else if (is_named(node, "configuration")) {
        read_children(file, node, parent.type() == pugi::node_document ? depth : depth + 1);
      } else if (is_named(node, "property")) {
        read_property(file, node);
      } else if (is_named(node, "include")) {
        read_include(file, node, depth + 1);
      } else if (parent.type() == pugi::node_document && node.type() != pugi::node_doctype) {
        reading_.leave_unread("this stands outside <configuration>; move it out of the file",
                              place_at(file, node.offset_debug(), 0));
      }
    }
  }

  void read_property(const Place& file, pugi::xml_node node) {
    std::string key = part_of(node, "name");
    if (key.empty()) {
      reading_.report.warnings.push_back(
          {ProblemCode::kInvalidInput, "this property has no name", place_of(file, node)});
      return;
    }
    if (passes_through(node)) return;
    const pugi::xml_node name = node.child("name").first_child();
    reading_.site_settings.push_back(
        {{std::move(key), part_of(node, "value"), place_of(file, name.empty() ? node : name)},
         part_of(node, "final") == "true"});
  }

  void read_include(const Place& file, pugi::xml_node node, int depth) {
    const std::string_view href = node.attribute("href").value();
    const std::string_view local = absl::StripPrefix(absl::StripPrefix(href, "file://"), "file:");
    const fs::path path = fs::path(file.source->name()).parent_path() / local;
    std::error_code error;
    absl::StatusOr<Place> included = absl::NotFoundError("only local files are included");
    if (!absl::StrContains(local, "://")) {
      included =
          fs::is_regular_file(path, error) ? read_text(path.string()) : absl::NotFoundError("there is no such file");
    }
    const pugi::xml_node fallback = node.find_child([](pugi::xml_node child) { return is_named(child, "fallback"); });
    if (included.ok()) {
      if (auto fault = read(*included, depth)) reading_.report.errors.push_back(std::move(*fault));
    } else if (!fallback.empty()) {
      read_children(file, fallback, depth);
    } else {
      reading_.add_error(absl::StrCat("cannot include ", href, ": ", included.status().message()), place_of(file, node),
                         ProblemCode::kIncompleteExport);
    }
  }

  Reading& reading_;
  /// Each file is read once, which ends any cycle of includes.
  std::set<fs::path> files_;
};

bool has_configuration_root(std::string_view text) {
  text = absl::StripLeadingAsciiWhitespace(text);
  // The root is the first tag that is no declaration and in no comment.
  for (std::size_t at = text.starts_with('<') ? 0 : text.size(); at < text.size(); at = text.find('<', at + 1)) {
    const std::string_view tag = text.substr(at);
    if (tag.starts_with("<!--")) {
      at = std::min(text.find("-->", at), text.size());
    } else if (!tag.starts_with("<?") && !tag.starts_with("<!")) {
      return tag.starts_with("<configuration");
    }
  }
  return false;
}

/// Whether Hadoop could take a setting from this child of the root.
bool may_set_something(pugi::xml_node node) {
  if (is_named(node, "property")) return !passes_through(node);
  return is_named(node, "configuration") || (is_named(node, "include") && !node.attribute("href").empty());
}

}  // namespace

bool is_site_file(const InputFile& file) {
  const std::string_view text = file.text.text();
  if (!has_configuration_root(text)) return false;
  if (absl::EndsWithIgnoreCase(file.text.source->name(), "-site.xml")) return true;
  pugi::xml_document document;
  if (!document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8)) {
    return absl::StrContains(text, "<property") || absl::StrContains(text, "href=");
  }
  // Logback, .NET and others have a root of this name too. Logback's properties have only attributes.
  const auto children = document.document_element().children();
  const auto is_foreign = [](pugi::xml_node node) {
    return node.type() == pugi::node_element && !is_named(node, "property") && !may_set_something(node);
  };
  const bool has_foreign = std::any_of(children.begin(), children.end(), is_foreign);
  // An entity may stand for settings.
  if (!has_foreign && absl::StrContains(text, "<!ENTITY")) return true;
  return children.begin() == children.end() || std::any_of(children.begin(), children.end(), [&](pugi::xml_node node) {
           return may_set_something(node) && (!has_foreign || !node.first_child().empty() || is_named(node, "include"));
         });
}

void read_site_file(const InputFile& file, Reading& reading) {
  reading.refusal = SiteReader(reading).read(file.text, 0);
}

}  // namespace viewshed::sources
