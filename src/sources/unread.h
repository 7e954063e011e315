#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sources/reader.h"

/// Whether a file that no reader takes may hold something of the warehouse. Each answer is a reason that says how to
/// close the gap, or is empty if the file may be skipped.
namespace viewshed::sources {

/// Whether files with this extension are no text, so that only `why_unread_by_name` can judge them.
bool is_opaque(std::string_view extension);

std::string why_unread_by_name(std::string_view path);

/// Terraform, CloudFormation or a call of a cloud's API that makes tables or grants. A reader of SQL leaves these out.
std::string why_infrastructure_is_unread(const InputFile& file);

/// Nothing if the file may be skipped.
std::optional<Problem> find_unread(const InputFile& file, bool is_hidden);

/// For a file that is empty or damaged: whether its name, or what is left of it, suggests an export.
bool may_be_export(const InputFile& file);

}  // namespace viewshed::sources
