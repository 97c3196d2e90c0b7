// Pieces of programs that use the SDK. Each runs as a process of its own, also for Windows, and
// sdk_test.c and sdk_threads_test.c judge what it leaves behind.
#ifndef LAP_SUPPORT_SDK_SCENES_H
#define LAP_SUPPORT_SDK_SCENES_H

#include <stdbool.h>

enum { THREAD_COUNT = 4, WAVE_COUNT = 3, CALLS_EACH = 3000, LOADING_SEGMENT_COUNT = 20 };

// In a scene, cmocka's assertions cannot work.
#define REQUIRE(condition) require(condition, #condition, __LINE__)
void require(bool holds, const char *condition, int line);

// clang-format off
#define PORTABLE_SCENES(X) \
  X(play_case_22) X(play_scopes) X(play_long_spans) X(play_definitions) X(play_closed) \
  X(play_long) X(play_removed_file) X(play_many_names) X(play_waves) \
  X(play_chaos) X(play_real_time) X(play_accented_folder) X(play_exit_while_saving) \
  X(play_thread_end_in_boundary) X(play_library_loads)
// clang-format on
// These need a file size limit, another user or a fork.
#define POSIX_SCENES(X) X(play_full_disk) X(play_unwritable_folder) X(play_fork)

#define DECLARE_SCENE(name) void name(void);
PORTABLE_SCENES(DECLARE_SCENE)
POSIX_SCENES(DECLARE_SCENE)

#endif
