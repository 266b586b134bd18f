# A program that links this uses jemalloc, unless a sanitizer brings its own allocator.
add_library(rota_allocator OBJECT settings.cpp)
if(NOT ROTA_SANITIZE)
  pkg_check_modules(jemalloc REQUIRED IMPORTED_TARGET GLOBAL jemalloc)
  target_link_libraries(rota_allocator PUBLIC PkgConfig::jemalloc)
endif()
