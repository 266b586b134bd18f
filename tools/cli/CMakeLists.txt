file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(rota ${sources})
rota_group_by_folder(rota)
set_target_properties(rota PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(rota PRIVATE rota_allocator rota_daemon rota_engine rota_estimate rota_files rota_http rota_replay
                                   rota_simulator rota_webhook Boost::program_options spdlog::spdlog)
