find_package(GTest CONFIG REQUIRED)

# What ctest runs, without the benchmarks.
add_custom_target(test_programs)

# One GoogleTest program of the calling folder's own source files. Further arguments are what it links.
function(rota_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE GTest::gmock_main ${ARGN})
  rota_group_by_folder(${name})
  # Optimising tests would double their build time. They find their files from the project's root.
  target_compile_options(${name} PRIVATE -O0)
  add_dependencies(test_programs ${name})
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

file(GLOB_RECURSE folders CONFIGURE_DEPENDS */CMakeLists.txt)
list(REMOVE_ITEM folders ${CMAKE_CURRENT_LIST_FILE})
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
