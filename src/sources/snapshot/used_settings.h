#pragma once

#include <string_view>

namespace viewshed::sources::snapshot {

/// Whether some analysis reads this setting or environment variable. Any other may be a secret that nothing shows to
/// be one, so a snapshot leaves it out.
bool is_used_setting(std::string_view key);

}  // namespace viewshed::sources::snapshot
