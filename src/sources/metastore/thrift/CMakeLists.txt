find_package(OpenSSL REQUIRED)
find_package(Thrift CONFIG REQUIRED)
find_library(SASL_LIBRARY sasl2 REQUIRED)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(generated_files Metastore.cpp Metastore.h metastore_types.cpp metastore_types.h)
list(TRANSFORM generated_files PREPEND ${generated}/)
add_custom_command(
  OUTPUT ${generated_files}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${generated}
  COMMAND ${THRIFT_COMPILER} --gen cpp:moveable_types,no_default_operators,no_skeleton -out ${generated}
          ${CMAKE_CURRENT_SOURCE_DIR}/metastore.thrift
  DEPENDS metastore.thrift
  COMMENT "Generating the metastore client"
  VERBATIM)
add_custom_target(metastore_sources DEPENDS ${generated_files})
add_dependencies(generated_sources metastore_sources)

add_library(viewshed_metastore_wire STATIC ${generated_files})
add_dependencies(viewshed_metastore_wire metastore_sources)
target_include_directories(viewshed_metastore_wire SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(viewshed_metastore_wire PRIVATE -w $<$<NOT:$<CONFIG:Debug>>:-O1>)
target_link_libraries(viewshed_metastore_wire PUBLIC thrift::thrift OpenSSL::SSL ${SASL_LIBRARY} ${CMAKE_DL_LIBS})

# Thrift keeps a reply's type bytes in enums, and refuses a bad one only later. So where its protocols are compiled, an
# enum may hold any value.
set(open_enums -fno-strict-enums -fno-sanitize=enum)
target_compile_options(viewshed_metastore_wire PRIVATE ${open_enums})
set_property(SOURCE connection.cpp TARGET_DIRECTORY viewshed_sources PROPERTY COMPILE_OPTIONS ${open_enums})
