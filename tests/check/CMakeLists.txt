find_package(Python3 REQUIRED COMPONENTS Interpreter)

function(check_test name label)
  add_test(NAME check.${name} COMMAND Python3::Interpreter -B ${ARGN}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  heddle_test_properties(check.${name} ${label} HEDDLE=$<TARGET_FILE:heddle>)
endfunction()

check_test(cases bugs test_cases.py)
check_test(cases_from_nvcc slow test_cases.py nvcc)
check_test(corpus slow slow_corpus.py)

add_test(NAME check.shuffled_corpus COMMAND ${PROJECT_SOURCE_DIR}/tests/programs/run --only "^(core|simt)-"
                                            -- $<TARGET_FILE:heddle> run --schedule 7)
heddle_test_properties(check.shuffled_corpus slow)

# Each allocation fails in turn, the library's own among them. With an audit library, the loader itself
# would exit.
add_test(NAME check.failures COMMAND heddle check env -u LD_AUDIT $<TARGET_FILE:runtime_test_failures>)
heddle_test_properties(check.failures slow)
set_tests_properties(check.failures PROPERTIES PASS_REGULAR_EXPRESSION "PASSED  . 1 test|SKIPPED")
