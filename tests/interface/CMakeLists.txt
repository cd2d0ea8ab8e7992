add_test(NAME interface.promises COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/promises.py ${PROJECT_BINARY_DIR})
heddle_test_properties(interface.promises interface)
# It runs heddle-infer, whose kernels its own tests then find in the cache.
set_tests_properties(interface.promises PROPERTIES RESOURCE_LOCK infer_kernels)
