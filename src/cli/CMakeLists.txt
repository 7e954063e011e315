# A client of the public API alone: only include/ is on its include path.
file(GLOB_RECURSE files CONFIGURE_DEPENDS *.cpp *.h)
list(REMOVE_ITEM files ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
add_library(viewshed_cli STATIC ${files})
viewshed_compile_by_folder(viewshed_cli ${files})
target_include_directories(viewshed_cli PRIVATE . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(viewshed_cli PRIVATE $<LINK_ONLY:viewshed_api> viewshed_warnings CLI11::CLI11
                                           tomlplusplus::tomlplusplus)

add_executable(viewshed main.cpp)
target_link_libraries(viewshed PRIVATE viewshed_cli viewshed_warnings mimalloc)
# Loading libraries is half of a short run.
target_link_options(viewshed PRIVATE LINKER:--as-needed)
set_target_properties(viewshed PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
