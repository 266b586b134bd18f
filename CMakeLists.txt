cmake_minimum_required(VERSION 3.25)
project(rota VERSION 0.2.0 DESCRIPTION "A Kubernetes batch scheduler whose state is a log" LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
option(ROTA_BUILD_TESTS "Build the tests and benchmarks" ON)
string(COMPARE NOTEQUAL ${CMAKE_BUILD_TYPE} None unity_by_default)
option(ROTA_UNITY_BUILD "Compile each folder as one translation unit, which parses its headers once" ${unity_by_default})
set(ROTA_SANITIZE "" CACHE STRING "What to pass to -fsanitize, such as address,undefined or thread")

# Designated initialisers leave fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)
# CI has g++ 12. What a later compiler's optimiser suspects is shown, but must not stop someone's build.
if(CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  # dangling-reference fires on any lookup by a string_view that returns a reference.
  add_compile_options(-Wno-error $<$<CXX_COMPILER_ID:GNU>:-Wno-dangling-reference>)
endif()

if(ROTA_SANITIZE)
  # Optimising more would double the build time. Instrumented code draws false warnings.
  add_compile_options(-fsanitize=${ROTA_SANITIZE} -fno-sanitize-recover=all -Og -g1 -fno-omit-frame-pointer -Wno-error)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  # Beside a shared ASan, g++'s shared UBSan ignores log_path.
  add_link_options(-fsanitize=${ROTA_SANITIZE} "$<$<CXX_COMPILER_ID:GNU>:-static-libasan;-static-libubsan>")
endif()

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()
find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()

find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS json program_options url)
find_package(CURL REQUIRED)
find_package(FlatBuffers CONFIG REQUIRED NAMES FlatBuffers flatbuffers)
find_package(fmt REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(pugixml REQUIRED)
find_package(simdjson REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(rocksdb REQUIRED IMPORTED_TARGET rocksdb)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

# In a unity build, a name in an anonymous namespace must be unique within its folder.
function(rota_group_by_folder target)
  if(NOT ROTA_UNITY_BUILD)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # It takes every included file for a header, which other translation units might include too.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# A library of every source file under the calling folder. Further arguments are what it links.
function(rota_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${ARGN})
  rota_group_by_folder(${name})
endfunction()

file(GLOB folders CONFIGURE_DEPENDS schema/CMakeLists.txt engine/CMakeLists.txt storage/CMakeLists.txt
     replay/CMakeLists.txt tools/*/CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

if(ROTA_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
