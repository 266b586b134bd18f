rota_tests(model_tests rota_engine)
