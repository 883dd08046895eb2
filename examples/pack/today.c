/* A SessionStart hook for Claude Code: it reads the payload, and answers with one sentence of context. */
#include <stdio.h>
#include <time.h>

int main(void) {
  while (getchar() != EOF) {
  }
  char date[32];
  time_t now = time(NULL);
  strftime(date, sizeof date, "%A, %Y-%m-%d", localtime(&now));
  printf("{\"hookSpecificOutput\":{\"hookEventName\":\"SessionStart\",\"additionalContext\":\"Today is %s.\"}}\n", date);
  return 0;
}
