// Declares what mimalloc uses from Apple's SDK. Nothing is linked, so declarations are enough.
#pragma once
enum { kCCSuccess = 0 };
