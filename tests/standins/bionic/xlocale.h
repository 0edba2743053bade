// glibc has all of this in <locale.h>.
#pragma once
#include <locale.h>
