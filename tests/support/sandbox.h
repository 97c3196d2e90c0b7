// Runs a piece of a program that uses the SDK in a forked process and a folder of its own, since
// the SDK's state is a process's and its exit is part of what it does.
#ifndef LAP_TESTS_SANDBOX_H
#define LAP_TESTS_SANDBOX_H

#include "support/sdk_scenes.h"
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
// If LAP_WINDOWS_SCENES names a build of tests/windows/play_scene.c, that runs the scene under
// Wine.
#define run_sandboxed(scene) run_named_scene(scene, #scene)
sandbox_log run_named_scene(void (*scene)(void), const char *name);
bool runs_on_windows(void);
void sandbox_log_free(sandbox_log *log);

#endif
