# threads_test.cpp under ThreadSanitizer. The folders that a shared engine runs are compiled again for it; what only loads
# a warehouse or writes a report comes from the ordinary build.
set(src ${PROJECT_SOURCE_DIR}/src)
file(GLOB_RECURSE files CONFIGURE_DEPENDS ${src}/base/*.cpp ${src}/parser/*.cpp ${src}/catalog/*.cpp ${src}/resolver/*.cpp
     ${src}/analyzer/*.cpp ${src}/api/engine/*.cpp)
list(FILTER files EXCLUDE REGEX "/src/(analyzer/migration/|base/deep_stack)")
add_executable(engine_race_test EXCLUDE_FROM_ALL engine/threads_test.cpp ${files})
viewshed_compile_by_folder(engine_race_test ${files})
target_include_directories(engine_race_test PRIVATE .)
target_compile_options(engine_race_test PRIVATE -fsanitize=thread -O0 -g1)
target_link_options(engine_race_test PRIVATE -fsanitize=thread)
target_link_libraries(engine_race_test PRIVATE viewshed_api viewshed_grammar Boost::graph_headers GTest::gtest_main
                                               nlohmann_json::nlohmann_json)
set_target_properties(engine_race_test PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
