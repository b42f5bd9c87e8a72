// Preloaded into every process of a build under `mpilint scan-build`. In a
// compiler it has the command analysed, and then lets the compiler run.
//
// scan-build's own way, setting CC, misses every build that names its compiler:
// mpicc in a Makefile, or whatever CMake or configure found earlier. This file
// is C so that it brings no library into those processes.

#define _GNU_SOURCE

#include <errno.h>
#include <regex.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// As tidy/ScanJournal.h names them.
static const char HookVariable[] = "MPILINT_SCAN_BUILD_HOOK";
static const char HookOption[] = "--analyse-command";

// With any target before the name and any version after it.
static int isCompiler(const char *Name) {
  regex_t Pattern;
  if (regcomp(&Pattern,
              "(^|[/-])(g?cc|[cg]\\+\\+|(amd|arm)?clang(\\+\\+)?|icp?[cx]|"
              "nvc(\\+\\+)?)(-(mp-)?[0-9.]+)?$",
              REG_EXTENDED | REG_NOSUB) != 0)
    return 0;
  int Matches = regexec(&Pattern, Name, 0, NULL, 0) == 0;
  regfree(&Pattern);
  return Matches;
}

// glibc passes main's arguments to constructors.
__attribute__((constructor)) static void intercept(int Count, char **Words) {
  char *Hook = getenv(HookVariable);
  if (!Hook || Count < 2 || !isCompiler(Words[0]))
    return;
  // What the compiler and the analyzer start is part of this same command.
  unsetenv(HookVariable);

  char **Command = calloc(Count + 4, sizeof(char *));
  pid_t Child;
  int Problem = ENOMEM;
  if (Command) {
    Command[0] = Hook;
    Command[1] = "scan-build";
    Command[2] = (char *)HookOption;
    memcpy(Command + 3, Words, Count * sizeof(char *));
    Problem = posix_spawn(&Child, Hook, NULL, NULL, Command, environ);
    free(Command);
  }
  int Status = 0;
  while (!Problem && waitpid(Child, &Status, 0) < 0 && errno == EINTR)
    ;
  // The hook fails only if it cannot record what became of the file.
  if (Problem || Status != 0) {
    fprintf(stderr, "mpilint: error: cannot analyse a command of %s: %s\n",
            Words[0], Problem ? strerror(Problem) : "the hook failed");
    _exit(2);
  }
}
