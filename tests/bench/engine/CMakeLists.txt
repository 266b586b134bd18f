file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(engine_bench ${sources})
target_link_libraries(engine_bench PRIVATE rota_replay rota_simulator)
