rota_tests(objects_tests rota_engine)
