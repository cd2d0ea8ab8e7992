# The library that `heddle check` loads into a program.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(heddle-check MODULE ${sources})
target_include_directories(heddle-check PRIVATE ${PROJECT_SOURCE_DIR}/include)
# The C library ends the process if it cannot allocate a thread's variables when they are first used.
target_compile_options(heddle-check PRIVATE -O3 -ftls-model=initial-exec)
target_link_libraries(heddle-check PRIVATE heddle_base PkgConfig::jansson)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(heddle-check PRIVATE -mprefer-vector-width=512)
endif()
