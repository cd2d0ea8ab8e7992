set(command ${CMAKE_CURRENT_SOURCE_DIR}/random_kernels.py $<TARGET_FILE:cuda>)
add_test(NAME simt.random_kernels COMMAND ${command})
heddle_test_properties(simt.random_kernels simt)
# A barrier's count that is needed after later barriers.
add_test(NAME simt.counts_outlive_barriers COMMAND ${command} --first 234 --count 1)
heddle_test_properties(simt.counts_outlive_barriers simt)
# Two branches that each end in a spin loop.
add_test(NAME simt.lanes_spin_apart COMMAND ${command} --first 295 --count 1)
heddle_test_properties(simt.lanes_spin_apart simt)
add_test(NAME simt.many_random_kernels COMMAND ${command} --first 1000 --count 400)
heddle_test_properties(simt.many_random_kernels simt-slow)

add_test(NAME simt.engine COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_engine.py)
heddle_test_properties(simt.engine simt HEDDLE=$<TARGET_FILE:heddle>
                       PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli)

foreach(name exponential flat_indices pipelined_loops rolled_loops structures)
    add_test(NAME simt.${name} COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
    heddle_test_properties(simt.${name} simt LIBCUDA=$<TARGET_FILE:cuda>)
endforeach()

add_test(NAME simt.strided_copies COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/strided_copies.py)
heddle_test_properties(simt.strided_copies simt LIBCUDA=$<TARGET_FILE:cuda>)
