file(GLOB schemas CONFIGURE_DEPENDS *.fbs)
set(generated ${PROJECT_BINARY_DIR}/generated)
list(TRANSFORM schemas REPLACE "^.*/(.+)\\.fbs$" "${generated}/schema/\\1_generated.h" OUTPUT_VARIABLE headers)
add_custom_command(
  OUTPUT ${headers}
  COMMAND flatbuffers::flatc --cpp --scoped-enums --reflect-names -o ${generated}/schema ${schemas}
  DEPENDS ${schemas}
  COMMENT "Generating code from the schema")

add_library(rota_schema INTERFACE ${headers})
target_include_directories(rota_schema SYSTEM INTERFACE ${generated})
target_link_libraries(rota_schema INTERFACE flatbuffers::flatbuffers)
