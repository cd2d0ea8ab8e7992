heddle_layer(profile heddle_gpus m)
target_include_directories(heddle_profile PUBLIC ${PROJECT_SOURCE_DIR}/include)

# What `heddle profile` loads into a program.
file(GLOB sources CONFIGURE_DEPENDS tool/*.c)
add_library(heddle-profile MODULE ${sources})
target_link_libraries(heddle-profile PRIVATE heddle_profile Threads::Threads)
set_source_files_properties(tool/access.c PROPERTIES COMPILE_OPTIONS -O3)

# What it loads instead for a real card.
add_library(heddle-timer MODULE timer/timer.c)
target_link_libraries(heddle-timer PRIVATE heddle_profile)

# What the command makes of the records.
file(GLOB sources CONFIGURE_DEPENDS report/*.c)
add_library(heddle_report STATIC ${sources})
target_link_libraries(heddle_report PUBLIC heddle_profile PkgConfig::jansson)
file(GLOB page report/page/*)
set_source_files_properties(
  report/html.c PROPERTIES OBJECT_DEPENDS "${page}"
  COMPILE_DEFINITIONS PAGE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/report/page")
