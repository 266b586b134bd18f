rota_tests(daemon_tests rota_daemon spdlog::spdlog)
