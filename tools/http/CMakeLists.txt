pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET GLOBAL prometheus-cpp-core)

rota_library(rota_http rota_replay)
target_link_libraries(rota_http PRIVATE rota_estimate rota_web Boost::headers Boost::url OpenSSL::SSL PkgConfig::prometheus PkgConfig::re2
                                        simdjson::simdjson spdlog::spdlog Threads::Threads ZLIB::ZLIB)

# It follows SOURCE_DATE_EPOCH, for reproducible builds.
string(TIMESTAMP build_date "%Y-%m-%dT00:00:00+0000" UTC)
set_source_files_properties(scene_views.cpp PROPERTIES COMPILE_DEFINITIONS
                            "ROTA_VERSION=\"${PROJECT_VERSION}\";ROTA_BUILD_DATE=\"${build_date}\"")
