rota_library(rota_engine fmt::fmt)
target_link_libraries(rota_engine PRIVATE Boost::headers Boost::json OpenSSL::Crypto PkgConfig::re2 PkgConfig::yaml
                                          simdjson::simdjson ZLIB::ZLIB)
