#include "engine/parquet/duckdb.h"

#include "os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

bool lap_duckdb_find(const char *wanted, lap_text *program, lap_error *error) {
  char beside[PATH_MAX];
  if (lap_find_program(wanted ? wanted : "duckdb", program)) return true;
  if (wanted) return LAP_FAIL(error, "cannot run DuckDB: %s is not a program", wanted);
  return (lap_find_beside_program("../.deps/duckdb/bin/duckdb", beside) &&
          lap_find_program(beside, program)) ||
         LAP_FAIL(error,
                  "Parquet is written by DuckDB, and there is no duckdb on the PATH. Install "
                  "it (on conda-forge it is duckdb-cli), or name it with --duckdb PATH");
}

bool lap_duckdb_start(lap_duckdb *duckdb, const char *program, const char *statement, int output_fd,
                      lap_error *error) {
  // The user's ~/.duckdbrc could print into the output.
  const char *arguments[] = {program, "-init", "/dev/null", "-batch",
                             "-bail", "-c",    statement,   NULL};
  int pipe_fds[2] = {-1, -1};
  duckdb->messages_fd = memfd_create("duckdb", MFD_CLOEXEC);
  int cause = duckdb->messages_fd < 0 || pipe2(pipe_fds, O_CLOEXEC) != 0 ? errno : 0;
  posix_spawn_file_actions_t actions;
  if (!cause) cause = posix_spawn_file_actions_init(&actions);
  if (!cause) {
    posix_spawn_file_actions_adddup2(&actions, pipe_fds[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output_fd, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, duckdb->messages_fd, STDERR_FILENO);
    cause = posix_spawn(&duckdb->pid, program, &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
  }
  close(pipe_fds[0]);
  duckdb->input_fd = pipe_fds[1];
  signal(SIGPIPE, SIG_IGN);
  if (!cause) return true;
  close(duckdb->input_fd);
  close(duckdb->messages_fd);
  return LAP_FAIL(error, "cannot run %s: %s", program, strerror(cause));
}

bool lap_duckdb_finish(lap_duckdb *duckdb, lap_error *error) {
  close(duckdb->input_fd);
  int status = 0;
  while (waitpid(duckdb->pid, &status, 0) < 0 && errno == EINTR) continue;
  char said[400] = "";
  const bool has_said = pread(duckdb->messages_fd, said, sizeof said - 1, 0) > 0;
  close(duckdb->messages_fd);
  if (status == 0) return true;
  if (WIFSIGNALED(status)) return LAP_FAIL(error, "DuckDB ended: %s", strsignal(WTERMSIG(status)));
  return has_said ? LAP_FAIL(error, "DuckDB failed: %.*s", (int)strcspn(said, "\n"), said)
                  : LAP_FAIL(error, "DuckDB failed with status %d", WEXITSTATUS(status));
}
