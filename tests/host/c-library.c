// The C language and its library.
#include <assert.h>
#include <complex.h>
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>
#include <alloca.h>

struct pair { int key; double value; };
struct large { long words[5]; char tag; };
struct flags { unsigned low : 3; int middle : 5; unsigned high : 1; };
union bits { float real; uint32_t integer; };
static const char *names[] = {"zero", "one", "two"};
static struct pair table[] = {{3, 0.5}, {1, 1.5}, {2, 2.5}, {1, 3.5}};
static struct pair *second = &table[1];

static int compare_keys(const void *left, const void *right) {
    return ((const struct pair *)left)->key - ((const struct pair *)right)->key;
}

static double sum_arguments(const char *kinds, ...) {
    va_list arguments;
    va_start(arguments, kinds);
    double sum = 0;
    for (; *kinds; kinds++) sum += *kinds == 'd' ? va_arg(arguments, double) : va_arg(arguments, int);
    va_end(arguments);
    return sum;
}

static void print_message(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
}

static struct large shift_words(struct large value) {
    for (int index = 0; index < 5; index++) value.words[index] <<= index;
    return value;
}

static struct pair create_pair(int key) { return (struct pair){key, key / 4.0}; }
static double apply_twice(double (*function)(double), double value) { return function(function(value)); }
static void print_farewell(void) { puts("farewell"); }

static int classify_number(int number) {
    switch (number) {
    case 0: return 10;
    case 1: number += 5;
    case 2 ... 4: break;
    default: goto other;
    }
    return number;
other:
    return -1;
}

static void test_language(void) {
    struct large value = shift_words((struct large){{1, 2, 3, 4, 5}, 'x'});
    struct flags flags = {5, -3, 1};
    struct flags partial;
    partial.middle = 7;
    union bits bits = {1.5f};
    printf("%ld %c %g %s %g\n", value.words[4], value.tag, create_pair(3).value, names[2], second->value);
    printf("%u %d %u %d %x\n", flags.low, flags.middle, flags.high, partial.middle, bits.integer);
    for (int number = 0; number < 6; number++) printf("%d ", classify_number(number));
    unsigned char small = 250;
    small += 10;
    printf("%d %u %d %d %lu\n", small, UINT_MAX / 7u, -7 / 2, -7 % 2, (unsigned long)1e19);
    print_message("%g %s %lld\n", sum_arguments("idid", 1, 2.5, 3, 0.25), "text", LLONG_MIN);
    int count = 3;
    int grid[count][count + 1];
    int *stack = alloca(count * sizeof *stack);
    for (int row = count - 1; row >= 0; row--) stack[row] = grid[row][count] = row * row;
    do count--; while (count > 1 && grid[count][3]);
    printf("%zu %d %d %d\n", sizeof grid, stack[2], count, __builtin_popcount(255));
    unsigned __int128 product = (unsigned __int128)0x9e3779b97f4a7c15 * (count + 77777777777);
    __int128 quotient = -(__int128)product / (count + 6);
    printf("%lx %lx %d %d\n", (long)(product >> 64), (long)quotient, quotient < 0, product > quotient);
    long double wide = 2.5L;
    printf("%.3Lf %d\n", sqrtl(wide), isnan(wide) || isinf(wide) || !isfinite(wide) || signbit(wide));
}

static void test_strings(void) {
    char text[64] = "alpha, beta;gamma";
    for (char *token = strtok(text, ", ;"); token; token = strtok(NULL, ", ;")) printf("[%s]", token);
    char *end;
    printf(" %ld %g", strtol(" -0x1fz", &end, 0), atof("1e-3"));
    printf(" %s %d %c %zu\n", end, strcmp("a", "b") < 0, toupper('q'), strspn("aab", "a"));
    int length = snprintf(text, 8, "%05d|%-6s|", 42, "ab");
    int number;
    float real;
    char word[8];
    int count = sscanf("12 3.5 word,rest", "%d %f %7[^,]", &number, &real, word);
    printf("%d %s %d %d %g %s %s\n", length, text, count, number, real, word, strstr(word, "rd"));
    printf("%e %10.3g %#x %+d %a %5.1f%%\n", 1234.5, 0.000012345, 255, 3, 0.75, 99.95);
    printf("%d %s\n", fopen("absent/file", "r") == NULL && errno == ENOENT, strerror(ENOENT));
}

static void test_numbers(void) {
    qsort(table, 4, sizeof *table, compare_keys);
    struct pair *found = bsearch(&(struct pair){2}, table, 4, sizeof *table, compare_keys);
    printf("%g %g %td\n", table[0].value, table[1].value, found - table);
    srand(7);
    srand48(7);
    int first = rand();
    printf("%d %.12f\n", first, drand48());
    volatile double x = 12.75;
    int exponent;
    double integer;
    double fraction = frexp(x, &exponent) + modf(x, &integer);
    printf("%g %d %g %g %ld %g %g\n", fraction, exponent, integer, ldexp(x, 2), lround(x), fmod(x, 5), fmax(x, NAN));
    printf("%.10f %.10f %.6f %.10f\n", apply_twice(cos, x), pow(x, 0.3), expf(x / 8), erf(x / 20) + cbrt(x));
    double complex z = (x + 2 * I) * (1 - I) / (3 + I);
    printf("%.8f %.8f %.8f %.8f\n", creal(z), cimag(conj(z)), cabs(z), carg(cexp(z)));
    struct timeval now;
    gettimeofday(&now, NULL);
    time_t day = 86400 * 365;
    char date[32];
    strftime(date, sizeof date, "%Y-%m-%d %H:%M", gmtime(&day));
    printf("%d %s\n", now.tv_sec > day && clock() >= 0, date);
}

static void test_descriptors(void) {
    double values[3] = {1, 2, 3};
    int descriptor = open("values.bin", O_RDWR | O_CREAT | O_TRUNC, 0600);
    printf("%zd ", write(descriptor, values, sizeof values));
    printf("%ld ", lseek(descriptor, -8, SEEK_END));
    printf("%zd ", read(descriptor, values, sizeof values));
    struct stat status;
    fstat(descriptor, &status);
    printf("%g %ld %o ", values[0], status.st_size, status.st_mode);
    close(descriptor);
    printf("%d ", close(descriptor) == -1 && errno == EBADF);
    setenv("NAME", "values.bin", 1);
    printf("%d ", WEXITSTATUS(system("rm $NAME && exit 3")));
    printf("%d ", stat("values.bin", &status));
    char fields[] = "a,,b";
    for (char *rest = fields; rest;) printf("[%s]", strsep(&rest, ","));
    printf(" %c %g\n", getcwd(NULL, 0)[0], logb(0.1));
}

static void test_options(void) {
    char *arguments[] = {"program", "-vn", "5", "file", "--size=7", NULL};
    struct option options[] = {{"size", required_argument, NULL, 's'}, {0}};
    for (int option; (option = getopt_long(5, arguments, "vn:", options, NULL)) != -1;) {
        printf("%c=%s ", option, option == 'v' ? "" : optarg);
    }
    puts(arguments[optind]);
}

int main(int argc, char **argv) {
    atexit(print_farewell);
    assert(argc == 3);
    printf("%s %s\n", argv[2], getenv("HOST_TEST_VARIABLE"));
    test_language();
    test_strings();
    test_numbers();
    test_descriptors();
    test_options();
    exit(0);
}
