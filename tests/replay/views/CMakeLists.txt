rota_tests(views_tests rota_replay)
