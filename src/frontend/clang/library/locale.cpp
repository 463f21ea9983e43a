// The "C" locale with the facets that streams of `char` need, and the base class of streams.
#include <cctype>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <ios>
#include <limits>
#include <bits/codecvt.h>

extern "C" [[noreturn]] void __accsim_unsupported(const char *feature);

extern "C" locale_t __uselocale(locale_t) noexcept { return nullptr; }

namespace {

constexpr size_t MAX_FACETS = 64;

template <class Real> void parse_real(const char *text, Real (*convert)(const char *, char **), Real &value, std::ios_base::iostate &state) {
    char *end;
    value = convert(text, &end);
    if (end == text || *end) {
        value = 0;
        state = std::ios_base::failbit;
    } else if (__builtin_isinf(value)) {
        value = value > 0 ? std::numeric_limits<Real>::max() : std::numeric_limits<Real>::lowest();
        state = std::ios_base::failbit;
    }
}

} // namespace

namespace std {

// A locale and its facets are never freed, so their reference counts have no effect.

locale::_Impl *locale::_S_global;

locale::_Impl::_Impl(size_t) noexcept
    : _M_refcount(INT_MAX / 2), _M_facets(new const facet *[MAX_FACETS]()), _M_facets_size(MAX_FACETS),
      _M_caches(new const facet *[MAX_FACETS]()), _M_names(new char *[1]()) {}

locale::_Impl::_Impl(const _Impl &other, size_t) : _Impl(size_t{1}) {
    memcpy(_M_facets, other._M_facets, MAX_FACETS * sizeof *_M_facets);
}

void locale::_Impl::_M_install_facet(const locale::id *id, const facet *facet) {
    if (facet) _M_facets[id->_M_id()] = facet;
}

void locale::_Impl::_M_install_cache(const facet *cache, size_t index) { _M_caches[index] = cache; }

size_t locale::id::_M_id() const noexcept {
    static size_t id_count;
    if (!_M_index) _M_index = ++id_count;
    if (_M_index >= MAX_FACETS) __accsim_unsupported("so many kinds of locale facets");
    return _M_index;
}

const locale &locale::classic() {
    static const locale *instance;
    if (!instance) {
        _Impl *facets = new _Impl(1);
        facets->_M_init_facet(new std::ctype<char>);
        facets->_M_init_facet(new codecvt<char, char, mbstate_t>);
        facets->_M_init_facet(new numpunct<char>);
        facets->_M_init_facet(new num_get<char>);
        facets->_M_init_facet(new num_put<char>);
        instance = new locale(facets);
    }
    return *instance;
}

locale::locale() noexcept : _M_impl(_S_global ? _S_global : classic()._M_impl) {}
locale::locale(_Impl *facets) noexcept : _M_impl(facets) {}
locale::locale(const locale &other) noexcept : _M_impl(other._M_impl) {}
locale::~locale() noexcept {}

locale::locale(const char *name) : _M_impl(classic()._M_impl) {
    if (*name && strcmp(name, "C") && strcmp(name, "POSIX")) __accsim_unsupported("a locale other than \"C\"");
}

const locale &locale::operator=(const locale &other) noexcept {
    _M_impl = other._M_impl;
    return *this;
}

bool locale::operator==(const locale &other) const noexcept { return _M_impl == other._M_impl; }

locale locale::global(const locale &replacement) {
    locale previous;
    _S_global = replacement._M_impl;
    return previous;
}

locale::facet::~facet() {}
__c_locale locale::facet::_S_get_c_locale() { return nullptr; }

locale::id ctype<char>::id;

ctype<char>::ctype(const mask *table, bool, size_t references)
    : facet(references), _M_c_locale_ctype(), _M_del(), _M_toupper(), _M_tolower(),
      _M_table(table ? table : classic_table()), _M_widen_ok(), _M_widen(), _M_narrow(), _M_narrow_ok() {}

ctype<char>::~ctype() {}

const ctype_base::mask *ctype<char>::classic_table() noexcept {
    static mask table[UCHAR_MAX + 1];
    if (table[0]) return table;
    for (int code = 0; code <= SCHAR_MAX; code++) {
        table[code] = (std::isupper(code) ? upper : 0) | (std::islower(code) ? lower : 0) | (std::isalpha(code) ? alpha : 0) |
                      (std::isdigit(code) ? digit : 0) | (std::isxdigit(code) ? xdigit : 0) | (std::isspace(code) ? space : 0) |
                      (std::isprint(code) ? print : 0) | (std::iscntrl(code) ? cntrl : 0) | (std::ispunct(code) ? punct : 0) |
                      (std::isblank(code) ? blank : 0);
    }
    return table;
}

char ctype<char>::do_toupper(char character) const { return std::toupper(character); }
char ctype<char>::do_tolower(char character) const { return std::tolower(character); }

const char *ctype<char>::do_toupper(char *first, const char *end) const {
    for (; first < end; first++) *first = std::toupper(*first);
    return end;
}

const char *ctype<char>::do_tolower(char *first, const char *end) const {
    for (; first < end; first++) *first = std::tolower(*first);
    return end;
}

// Without these caches, each conversion calls the virtual function.
void ctype<char>::_M_widen_init() const {}
void ctype<char>::_M_narrow_init() const {}

#define IDENTITY_CONVERSION(name)                                                                                          \
    codecvt_base::result codecvt<char, char, mbstate_t>::name(state_type &, const char *from, const char *,                \
                                                              const char *&from_next, char *to, char *, char *&to_next) const { \
        from_next = from;                                                                                                  \
        to_next = to;                                                                                                      \
        return noconv;                                                                                                     \
    }

locale::id codecvt<char, char, mbstate_t>::id;
codecvt<char, char, mbstate_t>::codecvt(size_t references) : __codecvt_abstract_base(references), _M_c_locale_codecvt() {}
codecvt<char, char, mbstate_t>::~codecvt() {}
IDENTITY_CONVERSION(do_in)
IDENTITY_CONVERSION(do_out)
bool codecvt<char, char, mbstate_t>::do_always_noconv() const noexcept { return true; }
int codecvt<char, char, mbstate_t>::do_encoding() const noexcept { return 1; }
int codecvt<char, char, mbstate_t>::do_max_length() const noexcept { return 1; }

int codecvt<char, char, mbstate_t>::do_length(state_type &, const char *from, const char *end, size_t max_length) const {
    return std::min<size_t>(end - from, max_length);
}

codecvt_base::result codecvt<char, char, mbstate_t>::do_unshift(state_type &, char *to, char *, char *&to_next) const {
    to_next = to;
    return noconv;
}

const char *__num_base::_S_atoms_in = "-+xX0123456789abcdefABCDEF";
const char *__num_base::_S_atoms_out = "-+xX0123456789abcdef0123456789ABCDEF";

void __num_base::_S_format_float(const ios_base &stream, char *format, char size_modifier) noexcept {
    ios_base::fmtflags flags = stream.flags();
    ios_base::fmtflags notation = flags & ios_base::floatfield;
    char conversion = notation == ios_base::fixed ? 'f' : notation == ios_base::scientific ? 'e' : notation ? 'a' : 'g';
    *format++ = '%';
    if (flags & ios_base::showpos) *format++ = '+';
    if (flags & ios_base::showpoint) *format++ = '#';
    if (conversion != 'a') format = stpcpy(format, ".*");
    if (size_modifier) *format++ = size_modifier;
    *format++ = flags & ios_base::uppercase && conversion != 'f' ? std::toupper(conversion) : conversion;
    *format = 0;
}

template <> void numpunct<char>::_M_initialize_numpunct(__c_locale) {
    _M_data = new __numpunct_cache<char>;
    _M_data->_M_grouping = "";
    _M_data->_M_decimal_point = '.';
    _M_data->_M_thousands_sep = ',';
    _M_data->_M_truename = "true";
    _M_data->_M_falsename = "false";
}

template <> numpunct<char>::~numpunct() {}

template <> void __convert_to_v(const char *text, float &value, ios_base::iostate &state, const __c_locale &) noexcept {
    parse_real(text, strtof, value, state);
}

template <> void __convert_to_v(const char *text, double &value, ios_base::iostate &state, const __c_locale &) noexcept {
    parse_real(text, strtod, value, state);
}

template <> void __convert_to_v(const char *text, long double &value, ios_base::iostate &state, const __c_locale &) noexcept {
    parse_real(text, strtold, value, state);
}

// No function registers a callback, or gives a stream further words.
ios_base::ios_base() noexcept
    : _M_precision(), _M_width(), _M_flags(), _M_exception(), _M_streambuf_state(), _M_callbacks(),
      _M_word_size(_S_local_word_size), _M_word(_M_local_word) {}

ios_base::~ios_base() {}
void ios_base::_M_call_callbacks(event) noexcept {}
void ios_base::_M_dispose_callbacks() noexcept {}
bool ios_base::sync_with_stdio(bool) { return true; }

void ios_base::_M_init() noexcept {
    _M_precision = 6;
    _M_width = 0;
    _M_flags = skipws | dec;
}

void ios_base::_M_swap(ios_base &other) noexcept {
    swap(_M_precision, other._M_precision);
    swap(_M_width, other._M_width);
    swap(_M_flags, other._M_flags);
    swap(_M_exception, other._M_exception);
    swap(_M_streambuf_state, other._M_streambuf_state);
    swap(_M_ios_locale, other._M_ios_locale);
}

void ios_base::_M_move(ios_base &other) noexcept {
    _M_precision = other._M_precision;
    _M_width = other._M_width;
    _M_flags = other._M_flags;
    _M_exception = other._M_exception;
    _M_streambuf_state = other._M_streambuf_state;
    _M_ios_locale = other._M_ios_locale;
}

locale ios_base::imbue(const locale &replacement) noexcept {
    locale previous = _M_ios_locale;
    _M_ios_locale = replacement;
    return previous;
}

void __throw_ios_failure(const char *) { __accsim_unsupported("the exceptions of streams"); }
void __throw_ios_failure(const char *message, int) { __throw_ios_failure(message); }

} // namespace std
