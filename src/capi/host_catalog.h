#pragma once

#include <iosfwd>
#include <memory>

#include "handle.h"
#include "request.h"

/// The live catalog of a host. What stops a command is thrown, with a message for the user.
namespace viewshed::capi {

/// `catalog` is null if the request names a metastore.
std::unique_ptr<viewshed_warehouse> open(Request request, viewshed_catalog catalog, void* context);

void invalidate(viewshed_warehouse& handle, Request& request, std::ostream& out);

}  // namespace viewshed::capi
