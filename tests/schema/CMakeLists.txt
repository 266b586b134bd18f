rota_tests(schema_tests rota_engine rota_schema Boost::headers)

# Whatever a released format could write, the present schema reads in the same way.
file(GLOB released CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/schema/v*/snapshot.fbs)
foreach(frozen IN LISTS released)
  cmake_path(GET frozen PARENT_PATH folder)
  cmake_path(GET folder FILENAME version)
  add_test(NAME schema_conforms_to_${version}
           COMMAND flatbuffers::flatc --conform ${frozen} ${PROJECT_SOURCE_DIR}/schema/snapshot.fbs)
endforeach()
