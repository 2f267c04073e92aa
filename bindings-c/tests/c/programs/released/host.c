#include <seqwatch.h>
#include <stdio.h>
#include <stdlib.h>

static void check(seqwatch_status status) {
  if (status == SEQWATCH_OK) return;
  fprintf(stderr, "%s\n", seqwatch_last_error());
  exit(2);
}

static void ask(void *size, const seqwatch_question *question, seqwatch_answer *answer) {
  if (question->kind == SEQWATCH_ASK_FIELD)
    seqwatch_answer_value(answer, &(seqwatch_value){.kind = SEQWATCH_VALUE_INT, .integer = *(int *)size});
}

int main(void) {
  int size = 0, status;
  seqwatch_program *program;
  seqwatch_monitor *monitor;
  seqwatch_host host = {.size = sizeof host, .context = &size, .ask = ask};
  check(seqwatch_program_load((const char *[]){"stack.ocl"}, 1, NULL, &program));
  check(seqwatch_monitor_new(program, &host, &monitor));

  uint32_t stack;
  const char *type = "{\"type\":\"Stack\", \"fields\":[\"size: int\"], \"methods\":[\"push(int)\"]}";
  check(seqwatch_monitor_declare_type(monitor, type, &stack));

  seqwatch_value item = {.kind = SEQWATCH_VALUE_INT, .integer = 7};
  seqwatch_event call = {.size = sizeof call, .kind = SEQWATCH_EVENT_CALL, .thread = 1,
                         .owner = stack, .method = 0, .arguments = &item, .argument_count = 1,
                         .receiver = {.kind = SEQWATCH_VALUE_OBJECT, .object = 1, .type = stack}};
  seqwatch_event end = {.size = sizeof end, .kind = SEQWATCH_EVENT_RETURN, .thread = 1};
  check(seqwatch_monitor_feed(monitor, &call, 1, NULL));
  // Here push runs, and should add 1 to size.
  check(seqwatch_monitor_feed(monitor, &end, 1, NULL));

  seqwatch_report *report;
  char *text;
  check(seqwatch_monitor_finish(monitor));
  check(seqwatch_monitor_report(monitor, &report));
  check(seqwatch_report_format(report, SEQWATCH_FORMAT_TEXT, &text));
  check(seqwatch_report_exit_status(report, &status));
  fputs(text, stdout);
  seqwatch_string_free(text);
  seqwatch_report_free(report);
  seqwatch_monitor_free(monitor);
  seqwatch_program_free(program);
  return status;
}
