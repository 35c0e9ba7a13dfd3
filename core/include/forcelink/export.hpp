#pragma once

// Marks what libforcelink exports. Everything else in the library is hidden.
#define FORCELINK_API __attribute__((visibility("default")))
