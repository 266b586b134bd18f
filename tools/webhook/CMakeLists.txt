rota_library(rota_webhook rota_http rota_kubernetes)
target_link_libraries(rota_webhook PRIVATE Boost::json OpenSSL::Crypto PkgConfig::re2)
