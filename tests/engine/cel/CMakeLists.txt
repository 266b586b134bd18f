rota_tests(cel_tests rota_cel)
