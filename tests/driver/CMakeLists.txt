heddle_unit_tests(driver cuda heddle_base m)

foreach(topic rules memory capture graphs launches)
  heddle_card_test(driver ${topic} cuda)
endforeach()

# Heddle refuses one of these forms by name, as tests/lower checks.
add_executable(driver_card_syntax card_syntax.c)
target_link_libraries(driver_card_syntax PRIVATE cuda)
add_test(NAME driver.card_syntax
         COMMAND sh -c "\"$0\" | diff -I '^an array of no size' \"$1\" -"
                 $<TARGET_FILE:driver_card_syntax> ${CMAKE_CURRENT_SOURCE_DIR}/card_syntax.expected)
heddle_test_properties(driver.card_syntax driver)
