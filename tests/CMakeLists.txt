find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

file(GLOB support_files CONFIGURE_DEPENDS support/*.cpp)
add_library(viewshed_test_support STATIC EXCLUDE_FROM_ALL ${support_files})
viewshed_compile_by_folder(viewshed_test_support ${support_files})
target_include_directories(viewshed_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(viewshed_test_support PUBLIC viewshed_base viewshed_warnings GTest::gtest_main GTest::gmock
                                                   nlohmann_json::nlohmann_json)
target_compile_definitions(viewshed_test_support PRIVATE VIEWSHED_ROOT="${PROJECT_SOURCE_DIR}")

# Makes the tests in `folder` the program `<folder>_test`, linked with the remaining arguments.
function(viewshed_tests folder)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(files)
    add_executable(${folder}_test ${files})
    viewshed_compile_by_folder(${folder}_test ${files})
    target_link_libraries(${folder}_test PRIVATE ${ARGN} viewshed_test_support)
    # Checking results needs no speed, and optimising GoogleTest's macros triples the time to compile.
    target_compile_options(${folder}_test PRIVATE -O0)
    gtest_discover_tests(${folder}_test DISCOVERY_MODE PRE_TEST)
  endif()
endfunction()

viewshed_tests(base viewshed_base)

viewshed_tests(parser viewshed_parser viewshed_grammar absl::str_format)

viewshed_tests(catalog viewshed_catalog)

viewshed_tests(resolver viewshed_sources)

viewshed_tests(sources viewshed_sources)

viewshed_tests(analyzer viewshed_api)

viewshed_tests(report viewshed_api)

viewshed_tests(api viewshed_api)

# As in src/sources/metastore/thrift.
set_property(SOURCE fuzz/scripted_metastore.cpp PROPERTY COMPILE_OPTIONS -fno-strict-enums -fno-sanitize=enum)
viewshed_tests(fuzz viewshed_api viewshed_reference_lexer viewshed_metastore_wire)

# Only the fuzz preset can link it.
add_executable(fuzzer EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/tools/fuzz/fuzzer.cpp fuzz/laws.cpp fuzz/scripted_metastore.cpp)
target_include_directories(fuzzer PRIVATE .)
target_link_libraries(fuzzer PRIVATE viewshed_api viewshed_reference_lexer viewshed_metastore_wire)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)

viewshed_tests(cli)
add_dependencies(cli_test viewshed)
target_compile_definitions(cli_test PRIVATE VIEWSHED_BINARY_FOLDER="${PROJECT_BINARY_DIR}")

viewshed_tests(capi viewshed::viewshed)

viewshed_tests(engine viewshed::viewshed)
include(engine/RaceTest.cmake)
