viewshed_layer(sources USES base parser catalog resolver)
target_link_libraries(viewshed_sources PRIVATE absl::civil_time nlohmann_json::nlohmann_json)

add_subdirectory(metastore/thrift)
target_link_libraries(viewshed_sources PRIVATE viewshed_metastore_wire)
target_link_libraries(viewshed_sources PRIVATE Iconv::Iconv pugixml::pugixml yaml::yaml)
