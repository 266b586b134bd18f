rota_tests(remote_tests rota_remote rota_http)
