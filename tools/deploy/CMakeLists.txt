# `cmake --install`, and the Debian package of the same files.
include(GNUInstallDirs)
install(TARGETS rota)
file(CREATE_LINK rota ${PROJECT_BINARY_DIR}/kubectl-rota SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/kubectl-rota TYPE BIN)

# Installs what `rota ARGN` prints, which so cannot differ from the program beside it.
function(install_printed name destination)
  set(file ${CMAKE_CURRENT_BINARY_DIR}/${name})
  list(JOIN ARGN " " arguments)
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:rota>\" ${arguments} OUTPUT_FILE \"${file}\"
                                COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${file} DESTINATION ${destination})
endfunction()
install_printed(rota ${CMAKE_INSTALL_DATADIR}/bash-completion/completions completion bash)
install_printed(_rota ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions completion zsh)
install_printed(rota.1 ${CMAKE_INSTALL_MANDIR}/man1 manual)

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
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, tzdata")
include(CPack)
