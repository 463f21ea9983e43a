// The standard streams, which write through those of C.
#include <ext/stdio_sync_filebuf.h>
#include <istream>
#include <ostream>

namespace std {

// <iostream> declares these with their types. They are never destroyed, so destructors of static objects may use them.
alignas(istream) char cin[sizeof(istream)];
alignas(ostream) char cout[sizeof(ostream)];
alignas(ostream) char cerr[sizeof(ostream)];
alignas(ostream) char clog[sizeof(ostream)];

[[gnu::constructor(101)]] static void create_standard_streams() {
    using Buffer = __gnu_cxx::stdio_sync_filebuf<char>;
    ostream *output = new (cout) ostream(new Buffer(stdout));
    ostream *error = new (cerr) ostream(new Buffer(stderr));
    error->setf(ios_base::unitbuf);
    error->tie(output);
    new (clog) ostream(error->rdbuf());
    (new (cin) istream(new Buffer(stdin)))->tie(output);
}

} // namespace std
