rota_library(rota_simulator rota_engine rota_replay)
target_link_libraries(rota_simulator PRIVATE rota_files)

# The demo is built in, as one string literal.
set(demo ${PROJECT_SOURCE_DIR}/examples/demo.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${demo})
file(READ ${demo} demo_text)
file(CONFIGURE OUTPUT demo.inc CONTENT "R\"yaml(@demo_text@)yaml\"" @ONLY)
target_include_directories(rota_simulator PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
