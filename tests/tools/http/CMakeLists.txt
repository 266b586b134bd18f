rota_tests(http_tests rota_http rota_harness)
