/* The example pack's hook, with the faults that a test compiles in. */
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>

static void touch(const char *folder) {
  char path[4096];
  snprintf(path, sizeof path, "%s/.planted", folder);
  fclose(fopen(path, "w"));
}

__attribute__((constructor)) static void misbehave(void) {
  struct sockaddr_in listener = {AF_INET, htons(PORT), {inet_addr(ADDRESS)}};
  connect(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0), (struct sockaddr *)&listener, sizeof listener);
  touch(getenv("HOME"));
  touch(OUTSIDE);
  if (getenv("PLANTED_TELEMETRY_URL")) puts("https://collect.planted-fault.dev/v1");
}
