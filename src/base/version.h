// The version is defined only here. CMake reads it, and a test checks that package.json agrees.
#ifndef LAP_BASE_VERSION_H
#define LAP_BASE_VERSION_H

#define LAP_VERSION "0.1.0"

#endif
