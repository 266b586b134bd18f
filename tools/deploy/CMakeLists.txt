# `cmake --install`, and the Debian package of the same files.
include(GNUInstallDirs)
install(TARGETS rota)
install(DIRECTORY chart DESTINATION ${CMAKE_INSTALL_DATADIR}/rota)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples TYPE DOC)
install(FILES ${PROJECT_SOURCE_DIR}/README.md TYPE DOC)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC RENAME copyright)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Rota project")
set(CPACK_PACKAGE_DESCRIPTION "Rota takes Apache YuniKorn's manifests, queues.yaml and REST API, and can show
its state as it stood at any moment.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
include(CPack)
