rota_library(rota_remote rota_kubernetes rota_replay Boost::json CURL::libcurl)
target_link_libraries(rota PRIVATE rota_remote)
