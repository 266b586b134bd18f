add_subdirectory(cel)

rota_library(rota_engine rota_cel fmt::fmt)
get_target_property(sources rota_engine SOURCES)
get_target_property(cel_sources rota_cel SOURCES)
list(REMOVE_ITEM sources ${cel_sources})
set_target_properties(rota_engine PROPERTIES SOURCES "${sources}")
target_link_libraries(rota_engine PRIVATE rota_schema Boost::headers Boost::json OpenSSL::Crypto PkgConfig::re2 PkgConfig::yaml
                                          PkgConfig::zstd simdjson::simdjson ZLIB::ZLIB)
