// SIGABRT has another handler during a guarded call. It passes on the signals of other threads.
#include "os/threads.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stddef.h>

static _Thread_local sigjmp_buf *way_out;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct sigaction usual_action;
static unsigned call_count;

static void on_abort(int number) {
  if (way_out) siglongjmp(*way_out, 1);
  sigaction(number, &usual_action, NULL);
  raise(number);
}

static void count_call(bool begins) {
  pthread_mutex_lock(&lock);
  if (begins && call_count++ == 0)
    sigaction(SIGABRT, &(struct sigaction){.sa_handler = on_abort}, &usual_action);
  if (!begins && --call_count == 0) sigaction(SIGABRT, &usual_action, NULL);
  pthread_mutex_unlock(&lock);
}

bool lap_call_catching_abort(void (*function)(void *context), void *context) {
  sigjmp_buf here;
  volatile bool has_returned = false;
  count_call(true);
  if (sigsetjmp(here, 1) == 0) {
    way_out = &here;
    function(context);
    has_returned = true;
  }
  way_out = NULL;
  count_call(false);
  return has_returned;
}
