rota_tests(transcript_tests rota_files)
add_dependencies(transcript_tests rota)
target_compile_definitions(transcript_tests PRIVATE PROGRAM_FOLDER="$<TARGET_FILE_DIR:rota>")
