add_library(shifted_clock MODULE shifted_clock.cpp)
target_compile_options(shifted_clock PRIVATE -fno-sanitize=all)
target_link_options(shifted_clock PRIVATE -fno-sanitize=all)
set_target_properties(shifted_clock PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_custom_target(cluster_programs DEPENDS rota shifted_clock)
