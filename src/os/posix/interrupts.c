#include "os/interrupts.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdio.h>

static atomic_int interrupt_count;

static void count_interrupt(int signal_number) {
  (void)signal_number;
  interrupt_count++;
}

void lap_catch_interrupts(void) {
  const struct sigaction counting = {.sa_handler = count_interrupt};
  sigaction(SIGINT, &counting, NULL);
  sigaction(SIGTERM, &counting, NULL);
  sigaction(SIGHUP, &counting, NULL);
  lap_ignore_write_signals();
}

void lap_ignore_write_signals(void) {
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
}

int lap_interrupt_count(void) {
  return interrupt_count;
}

void lap_wait_for_interrupt(const char *prompt) {
  sigset_t endings;
  sigemptyset(&endings);
  sigaddset(&endings, SIGINT);
  sigaddset(&endings, SIGTERM);
  sigaddset(&endings, SIGHUP);
  sigprocmask(SIG_BLOCK, &endings, NULL);
  fputs(prompt, stderr);
  sigwait(&endings, &(int){0});
}
