# Completes the build folder's copy of an installation, installs it, and packs it.
set(prefix ${PROJECT_BINARY_DIR})

# libexec/heddle is laid out as a CUDA toolkit, for build systems that look for one.
file(MAKE_DIRECTORY ${prefix}/include ${prefix}/libexec/heddle/bin ${HEDDLE_LIB_DIR})
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${prefix}/include/heddle SYMBOLIC)
file(CREATE_LINK ../../../bin/heddle ${prefix}/libexec/heddle/bin/nvcc SYMBOLIC)
file(CREATE_LINK ../../include/heddle ${prefix}/libexec/heddle/include SYMBOLIC)
file(CREATE_LINK ../../lib/heddle ${prefix}/libexec/heddle/lib64 SYMBOLIC)

# Link lines written for nvcc name these archives. A linker script may stand in for one.
file(CONFIGURE OUTPUT ${HEDDLE_LIB_DIR}/libcudart_static.a CONTENT "INPUT(libcudart.so.13)\n")
foreach(name cudadevrt culibos)
  file(CONFIGURE OUTPUT ${HEDDLE_LIB_DIR}/lib${name}.a CONTENT "!<arch>\n")
endforeach()

include(CMakePackageConfigHelpers)
write_basic_package_version_file(${prefix}/lib/cmake/Heddle/HeddleConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion)
foreach(file HeddleConfig.cmake toolchain.cmake)
  configure_file(${file} ${prefix}/lib/cmake/Heddle/${file} COPYONLY)
endforeach()
configure_file(heddle.pc.in ${prefix}/lib/pkgconfig/heddle.pc @ONLY)

install(TARGETS heddle DESTINATION bin)
install(DIRECTORY ${prefix}/lib ${prefix}/libexec DESTINATION . USE_SOURCE_PERMISSIONS)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ DESTINATION include/heddle)
install(FILES heddle.1 heddle-dot.1 heddle-infer.1 heddle-nbody.1 DESTINATION share/man/man1)
install(FILES heddle.bash DESTINATION share/bash-completion/completions RENAME heddle)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/heddle RENAME copyright)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ ${PROJECT_SOURCE_DIR}/examples
        DESTINATION share/doc/heddle)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME heddle)
set(CPACK_PACKAGE_VENDOR "The Heddle project")
set(CPACK_PACKAGE_CONTACT "The Heddle project")
set(CPACK_PACKAGE_DESCRIPTION "Runs unmodified CUDA programs on a CPU's vector units.")
set(CPACK_PACKAGE_FILE_NAME heddle-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${HEDDLE_LIB_DIR})
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${LLVM_major}, libllvm${LLVM_major}, libopenblas0")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libthrust-dev, libcub-dev")
include(CPack)
