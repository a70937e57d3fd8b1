# find_package(streamclk) defines two targets to link with:
#   streamclk::plugin     loads the plugin, which is all that marked loops need
#   streamclk::streamclk  adds the runtime, for kernels and nodes
if(TARGET streamclk::streamclk)
  return()
endif()
get_filename_component(streamclk_LIBDIR "${CMAKE_CURRENT_LIST_DIR}/../.." REALPATH)

add_library(streamclk::plugin INTERFACE IMPORTED)
set_target_properties(streamclk::plugin PROPERTIES
  INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:C,CXX>:-fplugin=${streamclk_LIBDIR}/streamclk.so>")

add_library(streamclk::streamclk SHARED IMPORTED)
set_target_properties(streamclk::streamclk PROPERTIES
  IMPORTED_LOCATION "${streamclk_LIBDIR}/libstreamclk.so"
  INTERFACE_INCLUDE_DIRECTORIES "${streamclk_LIBDIR}/streamclk/include"
  INTERFACE_LINK_LIBRARIES "streamclk::plugin;m")
