// The file behind a `std::filebuf`, as a stream of C.
#include <bits/basic_file.h>

namespace std {

using BasicFile = __basic_file<char>;

// The argument of `fopen` for `mode`, or null if `mode` is invalid.
static const char *convert_open_mode(ios_base::openmode mode) {
    bool reads = mode & ios_base::in;
    if (mode & ios_base::app) return mode & ios_base::trunc ? nullptr : reads ? "a+" : "a";
    if (!(mode & ios_base::out)) return reads && !(mode & ios_base::trunc) ? "r" : nullptr;
    return !reads ? "w" : mode & ios_base::trunc ? "w+" : "r+";
}

BasicFile::__basic_file(__c_lock *) noexcept : _M_cfile(), _M_cfile_created() {}
BasicFile::~__basic_file() { close(); }
bool BasicFile::is_open() const noexcept { return _M_cfile; }
streamsize BasicFile::showmanyc() { return 0; }
streamsize BasicFile::xsgetn(char *buffer, streamsize length) { return fread(buffer, 1, length, _M_cfile); }
int BasicFile::sync() { return fflush(_M_cfile); }

BasicFile *BasicFile::open(const char *path, ios_base::openmode mode, int) {
    const char *c_mode = convert_open_mode(mode);
    if (!c_mode || is_open()) return nullptr;
    _M_cfile = fopen(path, c_mode);
    return is_open() ? this : nullptr;
}

BasicFile *BasicFile::close() {
    bool is_closed = is_open() && fclose(_M_cfile) == 0;
    _M_cfile = nullptr;
    return is_closed ? this : nullptr;
}

// `filebuf` has the buffer, so each write reaches the file.
streamsize BasicFile::xsputn(const char *bytes, streamsize length) {
    streamsize written = fwrite(bytes, 1, length, _M_cfile);
    return sync() == 0 ? written : 0;
}

streamsize BasicFile::xsputn_2(const char *first, streamsize first_length, const char *second, streamsize second_length) {
    streamsize written = xsputn(first, first_length);
    return written < first_length ? written : written + xsputn(second, second_length);
}

streamoff BasicFile::seekoff(streamoff offset, ios_base::seekdir origin) noexcept {
    return fseek(_M_cfile, offset, origin) == 0 ? ftell(_M_cfile) : -1;
}

} // namespace std
