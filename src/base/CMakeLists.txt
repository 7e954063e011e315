viewshed_layer(base)
# The frames at the foot of a fiber never return, which a sanitizer's own record of frames cannot follow.
set_source_files_properties(deep_stack.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
target_link_libraries(viewshed_base PUBLIC absl::flat_hash_map absl::flat_hash_set absl::function_ref absl::status
                                           absl::statusor absl::strings Boost::context Threads::Threads)
