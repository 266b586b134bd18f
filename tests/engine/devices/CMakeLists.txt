rota_tests(devices_tests rota_engine)
