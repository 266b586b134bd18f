rota_library(rota_storage fmt::fmt)
target_link_libraries(rota_storage PRIVATE Boost::headers CURL::libcurl OpenSSL::Crypto PkgConfig::rocksdb PkgConfig::zstd pugixml::pugixml
                                           spdlog::spdlog)
