// Runs a piece of a program that uses the SDK in a forked process and a folder of its own, since
// the SDK's state is a process's and its exit is part of what it does.
#ifndef LAP_TESTS_SANDBOX_H
#define LAP_TESTS_SANDBOX_H

#include "support/testing.h"

// What the program left behind.
typedef struct {
  size_t file_count; // in its folder "performance"
  lap_text name;     // of the last of them
  lap_text text;     // of all of them
  lap_text messages; // its standard error
  LAP_ARRAY(lap_json_value) rows;
  LAP_ARRAY(lap_json_value) frames;
  lap_text types; // a letter a row: r, s, f, n or c
} sandbox_log;

// Fails the test unless the program exits with 0, and every line of its files is whole JSON.
sandbox_log run_sandboxed(void (*program)(void));
void sandbox_log_free(sandbox_log *log);

// For use inside the program, where cmocka's assertions cannot work.
#define REQUIRE(condition) require(condition, #condition, __LINE__)
void require(bool holds, const char *condition, int line);

#endif
