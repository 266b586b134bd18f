rota_tests(config_tests rota_files ZLIB::ZLIB)
