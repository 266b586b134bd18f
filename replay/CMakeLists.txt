rota_library(rota_replay rota_engine rota_storage Boost::json spdlog::spdlog Threads::Threads)
target_link_libraries(rota_replay PRIVATE PkgConfig::re2)
