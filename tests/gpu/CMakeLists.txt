find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_test(NAME gpu.stand_in COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_card.py)
heddle_test_properties(gpu.stand_in gpu HEDDLE=$<TARGET_FILE:heddle>)

heddle_unit_tests(gpu heddle_base m)
target_sources(gpu_test_values PRIVATE ${PROJECT_SOURCE_DIR}/src/compare/values.c)
