#include <cstdlib>
#include <cstring>
#include <sstream>

#include "cli/program.h"
#include "commands.h"
#include "host_catalog.h"
#include "viewshed/write.h"

namespace viewshed::capi {
namespace {

char* copy_for_caller(std::string_view text) { return strndup(text.data(), text.size()); }

/// Runs `work`, and turns what it writes, or what it throws, into a reply.
template <typename Work>
int answer(char** reply, Work work) noexcept {
  if (reply == nullptr) return VIEWSHED_FAILED;
  *reply = nullptr;
  try {
    try {
      std::ostringstream out;
      // A stream would otherwise cut the reply short, unseen, when memory runs out.
      out.exceptions(std::ios::badbit);
      work(out);
      *reply = copy_for_caller(std::move(out).str());
      return *reply != nullptr ? VIEWSHED_OK : VIEWSHED_FAILED;
    } catch (const std::exception& failure) {
      *reply = copy_for_caller(printable(failure.what()));
      return VIEWSHED_FAILED;
    }
  } catch (...) {
    return VIEWSHED_FAILED;
  }
}

/// As `answer`, for work that makes a warehouse.
template <typename Make>
int hand_over(viewshed_warehouse** warehouse, char** reply, Make make) noexcept {
  std::unique_ptr<viewshed_warehouse> made;
  const int status = answer(reply, [&](std::ostream& out) {
    if (warehouse == nullptr) throw std::invalid_argument("there is nowhere to put the warehouse");
    made = make(out);
  });
  if (warehouse != nullptr) *warehouse = status == VIEWSHED_OK ? made.release() : nullptr;
  return status;
}

}  // namespace
}  // namespace viewshed::capi

namespace capi = viewshed::capi;

const char* viewshed_version() { return VIEWSHED_VERSION; }

int viewshed_load(const char* request, viewshed_warehouse** warehouse, char** reply) {
  return capi::hand_over(warehouse, reply, [&](std::ostream& out) {
    return capi::load(capi::Request(capi::parse_request(request)), out);
  });
}

int viewshed_open(const char* request, viewshed_catalog catalog, void* context, viewshed_warehouse** warehouse,
                  char** reply) {
  return capi::hand_over(warehouse, reply, [&](std::ostream& out) {
    auto opened = capi::open(capi::Request(capi::parse_request(request)), catalog, context);
    out << "{}\n";
    return opened;
  });
}

int viewshed_call(viewshed_warehouse* warehouse, const char* command, const char* request, char** reply) {
  return capi::answer(reply, [&](std::ostream& out) {
    capi::call(warehouse, command != nullptr ? command : "", capi::Request(capi::parse_request(request)), out);
  });
}

int viewshed_diff(viewshed_warehouse* before, viewshed_warehouse* after, const char* request, char** reply) {
  return capi::answer(
      reply, [&](std::ostream& out) { capi::diff(before, after, capi::Request(capi::parse_request(request)), out); });
}

void viewshed_free(char* reply) { std::free(reply); }

void viewshed_close(viewshed_warehouse* warehouse) { delete warehouse; }

int viewshed_main(int argc, const char* const* argv) { return viewshed::cli::run_program(argc, argv); }
