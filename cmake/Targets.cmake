# Compiler settings, and the layout that the build folder shares with an installation:
#   bin/heddle    lib/heddle/ (libraries, heddle-compiler)    include/heddle/ (CUDA headers)
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O2 -g")
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON) # lib/heddle is installed as it stands
# An RPATH, unlike a RUNPATH, finds our libcuda even where LD_LIBRARY_PATH leads to NVIDIA's.
string(APPEND CMAKE_SHARED_LINKER_FLAGS " -Wl,--disable-new-dtags")
set(HEDDLE_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(HEDDLE_LIB_DIR ${PROJECT_BINARY_DIR}/lib/heddle)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${HEDDLE_LIB_DIR})

option(HEDDLE_WERROR "Treat warnings as errors" OFF)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wno-missing-field-initializers
                    $<$<BOOL:${HEDDLE_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE HEDDLE_VERSION="${PROJECT_VERSION}")
include_directories(${PROJECT_SOURCE_DIR}/src)

# heddle_layer(NAME [LIBRARY...]): the static library heddle_NAME, from this folder's C files.
function(heddle_layer name)
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  add_library(heddle_${name} STATIC ${sources})
  target_link_libraries(heddle_${name} PUBLIC ${ARGN})
endfunction()

# heddle_unit_tests(LABEL [LIBRARY...]): a cmocka program for each test_*.c in this folder.
function(heddle_unit_tests label)
  file(GLOB sources CONFIGURE_DEPENDS test_*.c)
  foreach(source ${sources})
    get_filename_component(stem ${source} NAME_WE)
    string(REGEX REPLACE "^test_" "" subject ${stem})
    add_executable(${label}_${stem} ${source})
    target_link_libraries(${label}_${stem} PRIVATE PkgConfig::cmocka ${ARGN})
    add_test(NAME ${label}.${subject} COMMAND ${label}_${stem})
    heddle_test_properties(${label}.${subject} ${label})
  endforeach()
endfunction()

# heddle_card_test(LABEL TOPIC LIBRARY...): card_TOPIC.c must print card_TOPIC.expected, as a card did.
function(heddle_card_test label topic)
  add_executable(${label}_card_${topic} card_${topic}.c)
  target_link_libraries(${label}_card_${topic} PRIVATE ${ARGN})
  add_test(NAME ${label}.card_${topic}
           COMMAND sh -c "\"$0\" | diff \"$1\" -" $<TARGET_FILE:${label}_card_${topic}>
                   ${CMAKE_CURRENT_SOURCE_DIR}/card_${topic}.expected)
  heddle_test_properties(${label}.card_${topic} ${label})
endfunction()

# heddle_test_properties(TEST LABEL [VARIABLE=VALUE...]): status 77 skips, and the kernel cache is
# the build's own.
function(heddle_test_properties test label)
  set(environment HEDDLE_CACHE=${PROJECT_BINARY_DIR}/test-cache ${ARGN})
  set_tests_properties(${test} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77 TIMEOUT 900
                                          ENVIRONMENT "${environment}")
endfunction()

# heddle_script_tests(LABEL [VARIABLE=VALUE...]): a test for each test_*.py in this folder, and one
# for `make test-slow` for each slow_*.py.
function(heddle_script_tests quick_label)
  file(GLOB scripts CONFIGURE_DEPENDS test_*.py slow_*.py)
  foreach(script ${scripts})
    get_filename_component(stem ${script} NAME_WE)
    string(REGEX REPLACE "^(test|slow)_" "${quick_label}." name ${stem})
    string(REGEX REPLACE "_.*" "" kind ${stem})
    string(REPLACE test ${quick_label} label ${kind})
    add_test(NAME ${name} COMMAND Python3::Interpreter -B ${script})
    heddle_test_properties(${name} ${label} HEDDLE=$<TARGET_FILE:heddle> ${ARGN})
  endforeach()
endfunction()
