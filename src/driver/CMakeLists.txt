# libcuda.so.1. The linker script decides what is exported.
set(CMAKE_C_VISIBILITY_PRESET default)
add_compile_options(-fno-semantic-interposition)

function(preprocess source output)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_C_COMPILER} -E -P -x c -I${PROJECT_SOURCE_DIR}/src
            ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${output}
    DEPENDS ${source} entry_points.def VERBATIM)
endfunction()
set(script ${CMAKE_CURRENT_BINARY_DIR}/exports.ld)
preprocess(exports.ld.in ${script})
preprocess(bodies.in bodies.txt)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(REMOVE_ITEM sources results.c)
add_library(cuda_bodies OBJECT ${sources})
target_link_libraries(cuda_bodies PRIVATE heddle_device)
add_custom_command(
  OUTPUT bodies.o
  COMMAND ${CMAKE_LINKER} -r -o bodies.o $<TARGET_OBJECTS:cuda_bodies>
  COMMAND ${CMAKE_OBJCOPY} @bodies.txt bodies.o
  DEPENDS cuda_bodies $<TARGET_OBJECTS:cuda_bodies> bodies.txt COMMAND_EXPAND_LISTS VERBATIM)

add_library(cuda SHARED results.c bodies.o ${script})
target_include_directories(cuda INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(cuda PRIVATE heddle_device)
# The workers run its code for as long as the process lives.
target_link_options(cuda PRIVATE ${script} LINKER:-Bsymbolic,-z,nodelete,--no-undefined-version)
set_target_properties(cuda PROPERTIES SUFFIX .so.1 LINK_DEPENDS ${script})

file(MAKE_DIRECTORY ${HEDDLE_LIB_DIR})
file(CREATE_LINK libcuda.so.1 ${HEDDLE_LIB_DIR}/libcuda.so SYMBOLIC)
