#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/strip.h>

#include "base/secrets/scan.h"

namespace viewshed::secrets {
namespace {

void examine_authority(Scan& scan, std::string_view scheme, std::string_view uri) {
  const std::string_view authority = uri.substr(0, uri.find('/'));
  const std::size_t colon = authority.find(':');
  std::size_t at = authority.rfind('@');
  if (!uri.starts_with(kSecretMask)) {
    if (colon == kNone || at < colon) return;
    const std::string_view user = authority.substr(0, colon);
    const bool is_in_variable = std::ranges::count(user, '{') > std::ranges::count(user, '}');
    if (is_in_variable || user.find_first_of("[;?") != kNone) return;
    const std::string_view port = authority.substr(colon + 1, authority.find_first_of(";?,#", colon) - colon - 1);
    if ((is_digits(port) || !is_literal_value(port)) && !absl::StartsWithIgnoreCase(scheme, "s3")) return;
    // A raw slash in the secret ends the authority early.
    if (at == kNone) at = uri.find('@');
    if (at == kNone || !is_literal_value(uri.substr(colon + 1, at - colon - 1))) return;
    if (scan.is_in_pattern(scan.begin_of(uri))) return;
  }
  if (at != kNone) scan.add(uri.substr(0, at), "a credential in a URI", Secret::Form::kUserAndPassword);
}

void examine_uri(Scan& scan, std::string_view scheme) {
  std::string_view rest = scan.ahead(scan.end_of(scheme) + 1);
  if (scheme == "sse-c") {
    // A mount's encryption type carries the customer's key.
    scan.add_value("encryptionKey", rest.substr(0, rest.find_first_of(" \t\r\n'\",)|")));
  } else if (absl::ConsumePrefix(&rest, "//")) {
    examine_authority(scan, scheme, rest.substr(0, rest.find_first_of(kEndsUri)));
  } else if ((scheme == "thin" || scheme == "oci") && scan.behind(scan.begin_of(scheme)).ends_with("oracle:")) {
    rest = rest.substr(0, rest.find_first_of(kEndsUri));
    const std::size_t slash = rest.find('/');
    const std::size_t at = rest.rfind('@');
    if (at != kNone && slash < at) scan.add_value("password", rest.substr(slash + 1, at - slash - 1));
  }
}

void examine_pem(Scan& scan, std::size_t at) {
  const std::size_t label = scan.ahead(at).substr(0, 40).find("PRIVATE KEY-----");
  if (label == kNone) return;
  const std::string_view text = scan.text();
  const std::size_t begin = text.find_first_not_of("PRIVATE KY", at + label) + 5;
  std::size_t end = std::min(text.find_first_of("-'\"", begin), text.size());
  if (end > begin && text[end - 1] == '\\') --end;
  if (end > begin) scan.add(text.substr(begin, end - begin), std::string(kUnnamedSecret));
}

void examine_bearer(Scan& scan, std::size_t at) {
  std::size_t end = at;
  while (in_word(scan.char_at(end)) || is_one_of(scan.char_at(end), "+/=~")) ++end;
  if (end - at >= kShortestToken) scan.add(scan.text().substr(at, end - at), std::string(kUnnamedSecret));
}

/// The key of an Azure storage account is 64 bytes in base64, with a mark near its end. `word` ends it.
void examine_azure_key(Scan& scan, std::string_view word) {
  constexpr std::size_t kLength = 88;
  constexpr std::size_t kMarkAt = 76;
  const std::size_t end = scan.end_of(word) + 2;
  if (end < kLength || !scan.ahead(end - 2).starts_with("==")) return;
  const std::string_view key = scan.text().substr(end - kLength, kLength);
  const auto is_base64 = [](char c) { return absl::ascii_isalnum(c) || is_one_of(c, "+/="); };
  if (key.substr(kMarkAt).starts_with("+ASt") && std::ranges::all_of(key, is_base64))
    scan.add(key, std::string(kUnnamedSecret));
}

}  // namespace

bool has_token_shape(std::string_view word) {
  if (word.size() < kShortestShapedToken) return false;
  if (word.starts_with("dapi")) return word.substr(4, 32).find_first_not_of("0123456789abcdef") == kNone;
  if (word.starts_with("eyJ")) return absl::StrContains(word, ".eyJ") && std::ranges::count(word, '.') == 2;
  return word.starts_with("ghp_") || word.starts_with("github_pat_") || word.starts_with("xoxb-") ||
         word.starts_with("xoxp-");
}

void examine_shape(Scan& scan, std::string_view word) {
  if (has_token_shape(word)) scan.add(word, std::string(kUnnamedSecret));
  const std::size_t end = scan.end_of(word);
  if (scan.char_at(end) == ':') return examine_uri(scan, word);
  if (scan.char_at(end) == '=') return examine_azure_key(scan, word);
  if (scan.begin_of(word) < scan.covered()) return;
  // In JSON, the `n` of a line break's escape may start the word.
  if (word.ends_with("-----BEGIN")) return examine_pem(scan, end);
  if (word == "Bearer" ||
      (word == "Basic" && absl::StrContainsIgnoreCase(scan.behind(scan.begin_of(word)), "authorization"))) {
    examine_bearer(scan, scan.skip_space(end));
  }
}

}  // namespace viewshed::secrets
