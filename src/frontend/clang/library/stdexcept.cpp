// The exception classes of <stdexcept>, and the functions through which libstdc++'s headers throw.
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <typeinfo>
#include <bits/std_function.h>

namespace std {

__cow_string::__cow_string(const char *text, size_t length) : _M_p(strndup(text, length)) {}
__cow_string::__cow_string(const __cow_string &other) noexcept : _M_p(strdup(other._M_p)) {}
__cow_string::~__cow_string() { free(const_cast<char *>(_M_p)); }

__cow_string &__cow_string::operator=(const __cow_string &other) noexcept {
    __cow_string copy(other);
    swap(_M_p, copy._M_p);
    return *this;
}

#define DEFINE_BASE_ERROR(name)                                                \
    name::name(const string &message) : name(message.c_str()) {}               \
    name::name(const char *message) : _M_msg(message, strlen(message)) {}      \
    name::name(const name &) noexcept = default;                               \
    name::name(name &&other) noexcept : name(other) {}                         \
    name &name::operator=(const name &) noexcept = default;                    \
    name &name::operator=(name &&other) noexcept { return *this = other; }     \
    name::~name() noexcept {}                                                  \
    const char *name::what() const noexcept { return _M_msg._M_p; }            \
    void __throw_##name(const char *message) { throw name(message); }

#define DEFINE_DERIVED_ERROR(name, base)                 \
    name::name(const string &message) : base(message) {} \
    name::name(const char *message) : base(message) {}   \
    name::~name() noexcept {}                            \
    void __throw_##name(const char *message) { throw name(message); }

DEFINE_BASE_ERROR(logic_error)
DEFINE_DERIVED_ERROR(domain_error, logic_error)
DEFINE_DERIVED_ERROR(invalid_argument, logic_error)
DEFINE_DERIVED_ERROR(length_error, logic_error)
DEFINE_DERIVED_ERROR(out_of_range, logic_error)
DEFINE_BASE_ERROR(runtime_error)
DEFINE_DERIVED_ERROR(overflow_error, runtime_error)
DEFINE_DERIVED_ERROR(range_error, runtime_error)
DEFINE_DERIVED_ERROR(underflow_error, runtime_error)

void __throw_out_of_range_fmt(const char *format, ...) {
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    throw out_of_range(message);
}

bad_function_call::~bad_function_call() noexcept {}
const char *bad_function_call::what() const noexcept { return "bad_function_call"; }

void __throw_bad_alloc() { throw bad_alloc(); }
void __throw_bad_array_new_length() { throw bad_array_new_length(); }
void __throw_bad_cast() { throw bad_cast(); }
void __throw_bad_function_call() { throw bad_function_call(); }
void __throw_bad_typeid() { throw bad_typeid(); }

} // namespace std
