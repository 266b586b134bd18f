rota_library(rota_files rota_engine)
