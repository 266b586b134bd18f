rota_library(rota_storage fmt::fmt)
target_link_libraries(rota_storage PRIVATE Boost::headers OpenSSL::Crypto PkgConfig::rocksdb spdlog::spdlog)
