include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
# A site's own MPI, Boost and HDF5 are then found without their modules loaded.
set_target_properties(gridcube gridcube_library gridcube_recorder PROPERTIES
  INSTALL_RPATH "$ORIGIN/${bin_to_lib}" INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS gridcube gridcube_recorder LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(TARGETS gridcube_library EXPORT gridcube)
install(DIRECTORY include/gridcube TYPE INCLUDE)
install(DIRECTORY docs examples machines slurm TYPE DOC)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(FILES scripts/completion.bash RENAME gridcube
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/gridcube)
write_basic_package_version_file(gridcube-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT gridcube NAMESPACE gridcube:: FILE gridcube-targets.cmake
        DESTINATION ${config_folder})
install(FILES cmake/gridcube-config.cmake ${PROJECT_BINARY_DIR}/gridcube-config-version.cmake
        DESTINATION ${config_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Gridcube maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "openmpi-bin, gnuplot-nox | gnuplot, tzdata, libfmt-dev")
include(CPack)
