add_executable(storage_test_writer writer/main.cpp)
target_link_libraries(storage_test_writer PRIVATE rota_storage)

rota_tests(storage_tests rota_storage Boost::headers PkgConfig::rocksdb)
add_dependencies(storage_tests storage_test_writer)
set_source_files_properties(process_test.cpp PROPERTIES COMPILE_DEFINITIONS
                            ROTA_TEST_WRITER="${CMAKE_CURRENT_BINARY_DIR}/storage_test_writer")
