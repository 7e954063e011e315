find_package(Threads REQUIRED)
find_package(absl CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(mimalloc CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(pugixml CONFIG REQUIRED)
find_package(tomlplusplus CONFIG REQUIRED)

# Boost's headers, libyaml and ANTLR's runtime come without CMake packages.
find_path(BOOST_INCLUDE_DIR boost/graph/strong_components.hpp REQUIRED)
add_library(Boost::graph_headers INTERFACE IMPORTED)
target_include_directories(Boost::graph_headers INTERFACE ${BOOST_INCLUDE_DIR})

find_path(YAML_INCLUDE_DIR yaml.h REQUIRED)
find_library(YAML_LIBRARY yaml REQUIRED)
add_library(yaml::yaml INTERFACE IMPORTED)
target_include_directories(yaml::yaml INTERFACE ${YAML_INCLUDE_DIR})
target_link_libraries(yaml::yaml INTERFACE ${YAML_LIBRARY})

find_package(Iconv REQUIRED)

find_program(ANTLR_TOOL antlr4 REQUIRED)
find_path(ANTLR_INCLUDE_DIR antlr4-runtime.h PATH_SUFFIXES antlr4-runtime REQUIRED)
find_library(ANTLR_LIBRARY libantlr4-runtime.a REQUIRED)
add_library(antlr::runtime INTERFACE IMPORTED)
target_include_directories(antlr::runtime INTERFACE ${ANTLR_INCLUDE_DIR})
target_link_libraries(antlr::runtime INTERFACE ${ANTLR_LIBRARY} Threads::Threads)
