# find_package(tenure) defines tenure::tenure, tenure::static, tenure::boehm, tenure::lua and
# tenure::reader.
if(TARGET tenure::tenure)
  return()
endif()

# Links first: /lib may be one to /usr/lib.
get_filename_component(_tenure_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_tenure_prefix "${_tenure_prefix}/../../.." ABSOLUTE)

function(_tenure_import name kind file)
  add_library(tenure::${name} ${kind} IMPORTED)
  set_target_properties(tenure::${name} PROPERTIES
    IMPORTED_LOCATION "${_tenure_prefix}/lib/${file}"
    INTERFACE_INCLUDE_DIRECTORIES "${_tenure_prefix}/include"
    INTERFACE_LINK_LIBRARIES "${ARGN}")
endfunction()

_tenure_import(tenure SHARED libtenure.so.0)
_tenure_import(static STATIC libtenure.a)
_tenure_import(boehm SHARED libtenure_boehm.so.0 tenure::tenure)
_tenure_import(lua SHARED libtenure_lua.so.0 tenure::tenure)
_tenure_import(reader SHARED libtenure_reader.so.0)
unset(_tenure_prefix)
