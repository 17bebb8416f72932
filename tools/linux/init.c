// The first process of a test kernel: lists the self-tested algorithms, runs its arguments if any, and reboots.
#include <stdio.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

static int list_algorithms(void) {
  FILE *list = mount("proc", "/proc", "proc", 0, NULL) ? NULL : fopen("/proc/crypto", "r");
  if (!list)
    return 0;
  for (int c; (c = getc(list)) != EOF;)
    putchar(c);
  return fflush(stdout) == 0;
}

static int run(char **command) {
  pid_t child = fork();
  if (child == 0) {
    execv(command[0], command);
    _exit(127);
  }
  int status;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

int main(int argc, char **argv) {
  puts((argc > 1 ? run(argv + 1) : list_algorithms()) ? "init: finished" : "init: failed");
  fflush(stdout);
  tcdrain(STDOUT_FILENO);
  return reboot(RB_AUTOBOOT);
}
