pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# Unit tests see the library's insides and need no server.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${unit_tests})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_include_directories(${name} PRIVATE ../src .)
    target_link_libraries(${name} PRIVATE whdfs_static PkgConfig::CMOCKA PkgConfig::WHDFS_DEPS)
    add_test(NAME ${name} COMMAND ${name})
endforeach()
