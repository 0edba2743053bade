// A device on which no property is set.
#pragma once
#define PROP_VALUE_MAX 92
static inline int __system_property_get(const char *name, char *value) {
  return (void)name, *value = 0;
}
