set(BOOTSIFT_UNIT_DIR lib/systemd/system CACHE STRING "Where the systemd units go")

install(TARGETS bootsift)
install(FILES share/bootsift.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES share/bootsift.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME bootsift)
install(DIRECTORY presets DESTINATION ${CMAKE_INSTALL_DATADIR}/bootsift)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(PROGRAMS hooks/mail.sh hooks/webhook.sh DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples)

# The unit names the binary, and `cmake --install --prefix` can still move that.
set(unit ${PROJECT_BINARY_DIR}/generated/bootsift.service)
install(CODE "
  set(BINARY \"${CMAKE_INSTALL_BINDIR}/bootsift\")
  cmake_path(ABSOLUTE_PATH BINARY BASE_DIRECTORY \"\${CMAKE_INSTALL_PREFIX}\")
  configure_file(\"${PROJECT_SOURCE_DIR}/hooks/bootsift.service\" \"${unit}\" @ONLY)")
install(FILES ${unit} hooks/bootsift-awake.service DESTINATION ${BOOTSIFT_UNIT_DIR})
