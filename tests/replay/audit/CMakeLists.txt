rota_tests(audit_tests rota_replay rota_harness)
add_test(NAME month_test COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/month_test.py $<TARGET_FILE:rota>)
