rota_tests(replica_tests rota_replay)
