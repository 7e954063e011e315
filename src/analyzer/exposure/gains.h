#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "analyzer/access/access_control.h"
#include "analyzer/findings.h"

namespace viewshed::analyzer {

/// Who gets data from one cause that the tables' own policies keep from them, under each model that was consulted.
class Gains {
 public:
  /// Returns whether anybody gains: those who take `route`, less `entitled` and the warehouse's own services.
  bool add(access::AccessControl& control, const access::Audience& route, const access::PrincipalSet& entitled);

  [[nodiscard]] bool is_examined() const { return !by_control_.empty(); }
  [[nodiscard]] bool empty() const;
  /// Whether it is certain of at least one of them.
  [[nodiscard]] bool is_sure() const;
  [[nodiscard]] bool is_sure_of_everyone() const;
  /// As many of them as a finding names, sorted; and how many there are.
  [[nodiscard]] std::pair<std::vector<std::string>, std::size_t> named() const;
  /// `analysts and contractors`; or, where that is so, `everyone (public)`.
  [[nodiscard]] std::string phrase() const;

  /// Sets `exposed_to`, and notes the conditions. Does nothing if no model was consulted.
  void write_to(Draft& draft) const;
  /// Says that they come in there.
  void open_at(const access::EntryPoint& where, Draft& draft) const;

  [[nodiscard]] const std::vector<std::pair<access::AccessControl*, access::Audience>>& by_control() const {
    return by_control_;
  }

 private:
  /// Sorted, without repeats.
  [[nodiscard]] std::vector<std::string_view> names() const;
  [[nodiscard]] std::vector<std::string> first_of(std::span<const std::string_view> all) const;
  /// The models' names for everyone, if everyone gains.
  [[nodiscard]] std::vector<std::string> names_of_everyone() const;

  std::vector<std::pair<access::AccessControl*, access::Audience>> by_control_;
};

/// As `Gains::phrase`.
std::string phrase_for(const access::Principals& principals, const access::PrincipalSet& set);

}  // namespace viewshed::analyzer
