"""CMake code that works around faults of Arm NN's build files."""

# Arm NN calls this without a name, which CMake refuses from 4.5 on. It only arranges files in IDEs.
NO_SOURCE_GROUPS = """\
function(source_group)
endfunction()
"""
# The JNI library expects a static libarmnn, and so takes the backends' objects too. Beside a shared
# one, each backend would register itself twice, and loading would abort.
JNI_WITHOUT_BACKENDS = """\
function(ndkiln_jni_without_backends)
  get_target_property(type armnn TYPE)
  if(type STREQUAL "SHARED_LIBRARY")
    get_target_property(sources armnn_delegate_jni SOURCES)
    list(FILTER sources EXCLUDE REGEX "TARGET_OBJECTS")
    set_property(TARGET armnn_delegate_jni PROPERTY SOURCES ${sources})
  endif()
endfunction()
cmake_language(DEFER CALL ndkiln_jni_without_backends)
"""
