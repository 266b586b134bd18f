rota_tests(nodes_tests rota_engine)
