rota_library(rota_cel)
target_link_libraries(rota_cel PRIVATE fmt::fmt PkgConfig::re2)
