#pragma once
#define __ANDROID_API_FUTURE__ 10000
#define __ANDROID_API_J_MR2__ 18
#define __ANDROID_API_L__ 21
#define __ANDROID_API_N__ 24
#define __ANDROID_API_O__ 26
static inline int android_get_device_api_level(void) { return __ANDROID_API__; }
