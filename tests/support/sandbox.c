#include "support/sandbox.h"

#include "os/files.h"

#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

// A scene that has hung is ended, so that its test fails by name.
enum { LONGEST_SCENE_S = 90 };

static void read_files(const char *folder, sandbox_log *log) {
  lap_text text = {0};
  glob_t found = {0};
  lap_text_printf(&text, "%s/{.,*}/performance/*", folder);
  glob(text.data, GLOB_BRACE, NULL, &found);
  for (; log->file_count < found.gl_pathc; log->file_count++) {
    assert_true(lap_read_file(found.gl_pathv[log->file_count], &text));
    lap_text_append(&log->text, lap_text_view(&text));
    lap_text_set(&log->name, lap_str_of(strrchr(found.gl_pathv[log->file_count], '/') + 1));
  }
  globfree(&found);
  lap_text_free(&text);
  for (const char *line = lap_text_c_string(&log->text), *end; *line; line = end + 1) {
    end = memchr(line, '\n', log->text.size - (size_t)(line - log->text.data));
    assert_non_null(end);
    const lap_json_value row = parse_json((lap_str){line, (size_t)(end - line)});
    const lap_json_value type = json_at(row, "type");
    lap_text_put_char(&log->types, type.source.data[1]);
    assert_true(LAP_APPEND(log->rows, row));
    if (lap_json_is(type, "frame")) assert_true(LAP_APPEND(log->frames, row));
  }
}

bool runs_on_windows(void) {
  return getenv("LAP_WINDOWS_SCENES");
}

sandbox_log run_named_scene(void (*scene)(void), const char *name) {
  char folder[] = "/tmp/lap-sdk-test-XXXXXX";
  int pipe_fds[2];
  assert_non_null(mkdtemp(folder));
  assert_int_equal(pipe(pipe_fds), 0);
  fflush(NULL);
  const pid_t pid = fork();
  if (pid == 0) {
    signal(SIGSEGV, SIG_DFL); // cmocka's handler would run the other tests in this process
    alarm(LONGEST_SCENE_S);
    REQUIRE(chdir(folder) == 0 && dup2(pipe_fds[1], STDERR_FILENO) >= 0);
    if (runs_on_windows())
      REQUIRE(execlp("wine", "wine", getenv("LAP_WINDOWS_SCENES"), name, NULL) == 0);
    scene();
    exit(0);
  }
  close(pipe_fds[1]);
  sandbox_log log = {0};
  char bytes[4096];
  for (ssize_t size; (size = read(pipe_fds[0], bytes, sizeof bytes)) > 0;)
    lap_text_append(&log.messages, (lap_str){bytes, (size_t)size});
  close(pipe_fds[0]);
  int status = -1;
  waitpid(pid, &status, 0);
  if (status == 0) read_files(folder, &log);
  lap_remove_tree(folder);
  if (status != 0)
    fail_msg("%s ended with status %d: %s", name, status, lap_text_c_string(&log.messages));
  return log;
}

void sandbox_log_free(sandbox_log *log) {
  lap_text_free(&log->name);
  lap_text_free(&log->text);
  lap_text_free(&log->messages);
  lap_text_free(&log->types);
  LAP_RELEASE(log->rows);
  LAP_RELEASE(log->frames);
}
