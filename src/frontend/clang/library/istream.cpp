// The input functions that libstdc++'s headers specialize for `char`, but do not define.
#include <cctype>
#include <istream>
#include <limits>

namespace std {
namespace {

constexpr int END_OF_FILE = char_traits<char>::eof();
constexpr streamsize UNLIMITED = numeric_limits<streamsize>::max();

// Extracts characters while `accept` returns true for them. Returns the next character, or `END_OF_FILE`.
template <class Consumer> int extract_while(streambuf &buffer, Consumer accept) {
    int next = buffer.sgetc();
    while (next != END_OF_FILE && accept(next)) next = buffer.snextc();
    return next;
}

void set_final_state(istream &stream, int next, bool has_failed) {
    stream.setstate((next == END_OF_FILE ? ios_base::eofbit : ios_base::goodbit) | (has_failed ? ios_base::failbit : ios_base::goodbit));
}

// Reads a word of at most `max_length` characters. `word` is unchanged if the stream has no more input.
void read_word(istream &stream, string &word, streamsize max_length) {
    if (!istream::sentry(stream)) return;
    word.clear();
    int next = extract_while(*stream.rdbuf(), [&](int code) {
        if (static_cast<streamsize>(word.size()) >= max_length || std::isspace(code)) return false;
        word.push_back(code);
        return true;
    });
    stream.width(0);
    set_final_state(stream, next, word.empty());
}

} // namespace

template <> istream &operator>>(istream &stream, string &word) {
    read_word(stream, word, stream.width() > 0 ? stream.width() : UNLIMITED);
    return stream;
}

void __istream_extract(istream &stream, char *buffer, streamsize capacity) {
    string word;
    read_word(stream, word, (stream.width() > 0 ? std::min(stream.width(), capacity) : capacity) - 1);
    if (!word.empty()) buffer[word.copy(buffer, word.size())] = 0;
}

template <> istream &getline(istream &stream, string &line, char delimiter) {
    if (!istream::sentry(stream, true)) return stream;
    line.clear();
    int next = extract_while(*stream.rdbuf(), [&](char character) {
        if (character != delimiter) line.push_back(character);
        return character != delimiter;
    });
    if (next != END_OF_FILE) stream.rdbuf()->sbumpc();
    set_final_state(stream, next, next == END_OF_FILE && line.empty());
    return stream;
}

template <> istream &istream::getline(char *buffer, streamsize capacity, char delimiter) {
    _M_gcount = 0;
    if (capacity > 0) *buffer = 0;
    if (!sentry(*this, true)) return *this;
    int next = extract_while(*rdbuf(), [&](char character) {
        if (character == delimiter || _M_gcount + 1 >= capacity) return false;
        buffer[_M_gcount++] = character;
        buffer[_M_gcount] = 0;
        return true;
    });
    bool has_delimiter = next == traits_type::to_int_type(delimiter);
    if (has_delimiter) rdbuf()->sbumpc();
    _M_gcount += has_delimiter;
    set_final_state(*this, next, _M_gcount == 0 || (!has_delimiter && next != END_OF_FILE));
    return *this;
}

template <> istream &istream::ignore(streamsize count, int_type delimiter) {
    _M_gcount = 0;
    if (!sentry(*this, true)) return *this;
    while (_M_gcount < count) {
        int code = rdbuf()->sbumpc();
        set_final_state(*this, code, false);
        _M_gcount += code != END_OF_FILE;
        if (code == END_OF_FILE || code == delimiter) break;
    }
    return *this;
}

template <> istream &istream::ignore(streamsize count) { return ignore(count, END_OF_FILE); }

template <> streamsize __copy_streambufs_eof(streambuf *source, streambuf *destination, bool &is_at_end) {
    streamsize count = 0;
    int next = extract_while(*source, [&](char character) { return destination->sputc(character) != END_OF_FILE && ++count; });
    is_at_end = next == END_OF_FILE;
    return count;
}

} // namespace std
