file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(engine_bench ${sources})
target_link_libraries(engine_bench PRIVATE rota_allocator rota_daemon rota_replay rota_simulator)
rota_group_by_folder(engine_bench)
