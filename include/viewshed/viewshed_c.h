#pragma once

/// The C interface, on which the other languages build. Requests are JSON objects; docs/c-api.md lists their keys.
/// All text is UTF-8 and ends with a NUL. Nothing is thrown, and only `viewshed_main` prints.

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/// Loaded metadata, or a live catalog. Threads may share it.
typedef struct viewshed_warehouse viewshed_warehouse;  // NOLINT(modernize-use-using,readability-identifier-naming)

/// There is an answer, which may itself hold findings or errors.
#define VIEWSHED_OK 0
/// The request is wrong or a source cannot be read. The reply is a message for a person, or NULL if memory ran out.
#define VIEWSHED_FAILED 1

/// Such as "0.1.0". Not to be freed.
const char* viewshed_version(void);

/// Sets `*warehouse`, to NULL on failure, and `*reply`, to the errors and warnings of the sources.
int viewshed_load(const char* request, viewshed_warehouse** warehouse, char** reply);

/// One question to a host's catalog. It ends when the callback returns.
typedef struct viewshed_lookup viewshed_lookup;  // NOLINT(modernize-use-using,readability-identifier-naming)

/// `text` is the answer, as JSON.
#define VIEWSHED_LOOKUP_FOUND 1
/// It does not exist. Remembered until it is invalidated.
#define VIEWSHED_LOOKUP_NOT_FOUND 2
/// This catalog has no way to tell. Never taken for "no".
#define VIEWSHED_LOOKUP_UNKNOWN 3
/// It could not tell this time, and `text` says why. Asked again by the next call.
#define VIEWSHED_LOOKUP_FAILED 4

/// A host's catalog. It is called on the thread and the stack of an `analyze` call, so from many threads at once, and
/// calls `viewshed_answer` once before it returns. Otherwise the look-up has failed.
// NOLINTNEXTLINE(modernize-use-using,readability-identifier-naming)
typedef void (*viewshed_catalog)(void* context, const char* question, const char* request, viewshed_lookup* lookup);

/// Copies `text`, which may be NULL.
void viewshed_answer(viewshed_lookup* lookup, int status, const char* text);

/// As `viewshed_load`, for the commands `analyze` and `invalidate` over a live catalog: the host's own, or, if
/// `catalog` is NULL, the request's `metastore`. `catalog` and `context` must last until `viewshed_close`.
int viewshed_open(const char* request, viewshed_catalog catalog, void* context, viewshed_warehouse** warehouse,
                  char** reply);

/// Sets `*reply` to what the command of that name writes as JSON or JSON Lines. A NULL `request` is `{}`.
/// `warehouse` may be NULL for a command that takes no sources.
int viewshed_call(viewshed_warehouse* warehouse, const char* command, const char* request, char** reply);

/// The command `diff`, which alone takes two warehouses.
int viewshed_diff(viewshed_warehouse* before, viewshed_warehouse* after, const char* request, char** reply);

/// Frees a reply. Accepts NULL.
void viewshed_free(char* reply);

/// Frees a warehouse, once no call is using it. Accepts NULL.
void viewshed_close(viewshed_warehouse* warehouse);

/// The `viewshed` program, for a launcher: it uses the standard streams, sets signal handlers and returns the exit
/// code.
int viewshed_main(int argc, const char* const* argv);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
