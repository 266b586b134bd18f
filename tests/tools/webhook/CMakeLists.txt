rota_tests(webhook_tests rota_webhook OpenSSL::Crypto)
