/* getopt, getopt_long and getopt_long_only, which move the operands after the options as GNU's do. */
#include <getopt.h>
#include <stdio.h>
#include <string.h>

char *optarg;
int optind = 1;
int opterr = 1;
int optopt = '?';

/* The next short option in the current argument, or null between arguments. */
static char *next_letter;
/* The operands that were skipped are argv[first_operand] to argv[last_operand - 1]. */
static int first_operand = 1;
static int last_operand = 1;

struct parser {
  int argc;
  char **argv;
  const char *letters;
  const struct option *long_options;
  int *long_index;
  int prints_errors;
  /* The result for an option whose argument is missing. */
  int missing_result;
};

static int is_operand(const char *argument) { return argument[0] != '-' || argument[1] == '\0'; }

/* Moves the arguments from last_operand to optind before the skipped operands. */
static void move_operands(char **argv) {
  for (; last_operand < optind; first_operand++, last_operand++) {
    char *option = argv[last_operand];
    memmove(argv + first_operand + 1, argv + first_operand, (last_operand - first_operand) * sizeof *argv);
    argv[first_operand] = option;
  }
}

static int report_long_option(const struct parser *parser, const char *format, const char *name, int result) {
  if (parser->prints_errors) fprintf(stderr, format, parser->argv[0], name);
  return result;
}

/* Returns -1 if `may_be_short` and no long option starts with `name`. */
static int parse_long_option(const struct parser *parser, char *name, int may_be_short) {
  const char *argument = parser->argv[optind];
  size_t length = strcspn(name, "=");
  const struct option *match = NULL;
  int match_count = 0;
  for (const struct option *option = parser->long_options; option->name; option++) {
    if (strncmp(option->name, name, length) != 0) continue;
    match = option;
    match_count = option->name[length] ? match_count + 1 : 1;
    if (!option->name[length]) break;
  }
  if (!match && may_be_short) return -1;
  optind++;
  optopt = match_count == 1 ? match->val : 0;
  if (!match) return report_long_option(parser, "%s: unrecognized option '%s'\n", argument, '?');
  if (match_count > 1) return report_long_option(parser, "%s: option '%s' is ambiguous\n", argument, '?');
  if (name[length] && match->has_arg == no_argument)
    return report_long_option(parser, "%s: option '--%s' doesn't allow an argument\n", match->name, '?');
  if (name[length]) {
    optarg = name + length + 1;
  } else if (match->has_arg == required_argument) {
    if (optind == parser->argc)
      return report_long_option(parser, "%s: option '--%s' requires an argument\n", match->name, parser->missing_result);
    optarg = parser->argv[optind++];
  }
  if (parser->long_index) *parser->long_index = match - parser->long_options;
  if (!match->flag) return match->val;
  *match->flag = match->val;
  return 0;
}

static int parse_short_option(const struct parser *parser) {
  char letter = *next_letter++;
  const char *entry = letter == ':' ? NULL : strchr(parser->letters, letter);
  int takes_argument = entry && entry[1] == ':';
  if (takes_argument && *next_letter) optarg = next_letter;
  if (takes_argument || !*next_letter) {
    next_letter = NULL;
    optind++;
  }
  int needs_next_argument = takes_argument && !optarg && entry[2] != ':';
  if (!entry || (needs_next_argument && optind == parser->argc)) {
    optopt = letter;
    const char *problem = entry ? "option requires an argument" : "invalid option";
    if (parser->prints_errors) fprintf(stderr, "%s: %s -- '%c'\n", parser->argv[0], problem, letter);
    return entry ? parser->missing_result : '?';
  }
  if (needs_next_argument) optarg = parser->argv[optind++];
  return letter;
}

static int parse_option(int argc, char *const *arguments, const char *letters, const struct option *long_options,
                        int *long_index, int allows_single_dash, char ordering) {
  char **argv = (char **)arguments;
  if (*letters == '+' || *letters == '-') ordering = *letters++;
  int is_silent = *letters == ':';
  struct parser parser = {argc, argv, letters, long_options, long_index, opterr && !is_silent, is_silent ? ':' : '?'};
  optarg = NULL;
  if (optind == 0) {
    optind = 1;
    next_letter = NULL;
  }
  if (next_letter) return parse_short_option(&parser);

  if (last_operand > optind) first_operand = last_operand = optind;
  move_operands(argv);
  while (!ordering && optind < argc && is_operand(argv[optind])) last_operand = ++optind;
  if (optind >= argc || strcmp(argv[optind], "--") == 0) {
    optind += optind < argc;
    move_operands(argv);
    optind = last_operand = first_operand;
    return -1;
  }
  char *argument = argv[optind];
  if (is_operand(argument)) {
    if (ordering == '+') return -1;
    optarg = argv[optind++];
    return 1;
  }
  if (long_options && argument[1] == '-') return parse_long_option(&parser, argument + 2, 0);
  int may_be_short = strchr(letters, argument[1]) != NULL;
  if (allows_single_dash && (argument[2] || !may_be_short)) {
    int result = parse_long_option(&parser, argument + 1, may_be_short);
    if (result != -1) return result;
  }
  next_letter = argument + 1;
  return parse_short_option(&parser);
}

int getopt(int argc, char *const *argv, const char *letters) {
  return parse_option(argc, argv, letters, NULL, NULL, 0, 0);
}

/* The name that glibc's headers give getopt in a strictly conforming POSIX program. */
int __posix_getopt(int argc, char *const *argv, const char *letters) {
  return parse_option(argc, argv, letters, NULL, NULL, 0, '+');
}

int getopt_long(int argc, char *const *argv, const char *letters, const struct option *options, int *index) {
  return parse_option(argc, argv, letters, options, index, 0, 0);
}

int getopt_long_only(int argc, char *const *argv, const char *letters, const struct option *options, int *index) {
  return parse_option(argc, argv, letters, options, index, 1, 0);
}
