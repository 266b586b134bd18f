find_file(ROTA_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED DOC "Chart.js 3 or 4, as one script")
file(GLOB assets CONFIGURE_DEPENDS static/*)
list(APPEND assets ${ROTA_CHART_JS})

# The assembler embeds each file after its name and size, so the page needs no generator and compiles in no time.
set(embedding "")
foreach(asset IN LISTS assets)
  cmake_path(GET asset FILENAME name)
  string(APPEND embedding ".asciz \"${name}\"\n.long 2f - 1f\n1: .incbin \"${asset}\"\n2:\n")
endforeach()
file(CONFIGURE OUTPUT embedded.cpp CONTENT [[
asm(R"(.pushsection .rodata
.globl rota_web_assets
.hidden rota_web_assets
rota_web_assets:
@embedding@.byte 0
.popsection)");
]] @ONLY)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp PROPERTIES OBJECT_DEPENDS "${assets}")

add_library(rota_web STATIC assets.cpp ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
target_include_directories(rota_web PUBLIC ${PROJECT_SOURCE_DIR})
