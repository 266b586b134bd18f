if(NOT ROTA_SANITIZE MATCHES fuzzer)
  rota_tests(fuzz_seed_tests rota_engine rota_storage Boost::json)
  return()
endif()

# Only the parts of the engine that parse, since instrumented code is slow to compile.
set(engine ${PROJECT_SOURCE_DIR}/engine)
file(GLOB sources CONFIGURE_DEPENDS *.cpp ${engine}/config/*.cpp ${engine}/model/*.cpp ${engine}/objects/*.cpp
     ${engine}/projector/*.cpp)
list(FILTER sources EXCLUDE REGEX "_test\\.cpp$")
add_executable(rota-fuzz ${sources})
rota_group_by_folder(rota-fuzz)
get_target_property(libraries rota_engine LINK_LIBRARIES)
target_link_libraries(rota-fuzz PRIVATE rota_storage ${libraries})
set_target_properties(rota-fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
