heddle_layer(device heddle_base heddle_gpus heddle_ptx heddle_jit m)
file(GLOB_RECURSE devices CONFIGURE_DEPENDS cpu/*.c nvidia/*.c)
target_sources(heddle_device PRIVATE ${devices})
target_include_directories(heddle_device PUBLIC ${PROJECT_SOURCE_DIR}/include)
set_source_files_properties(cpu/services/footprint_plain.c cpu/services/sample.c cpu/services/texel.c
  PROPERTIES COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math;-ffp-contract=off")

set(maths ${PROJECT_BINARY_DIR}/src/devlib/card.ptx)
add_dependencies(heddle_device card_maths)
set_source_files_properties(nvidia/maths.c PROPERTIES OBJECT_DEPENDS ${maths}
                            COMPILE_DEFINITIONS CARD_MATHS="${maths}")
