// Declares what mimalloc uses from Apple's SDK. Nothing is linked, so declarations are enough.
#pragma once
#include <stddef.h>
int CCRandomGenerateBytes(void *bytes, size_t count);
