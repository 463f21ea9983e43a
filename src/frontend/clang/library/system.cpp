// The clocks, the random device and the shared pointers of libstdc++.
#include <bits/chrono.h>
#include <bits/shared_ptr.h>
#include <ctime>

// The program has one thread, so reference counts need no atomic operations.
char __libc_single_threaded = 1;

namespace {

template <class Clock> typename Clock::time_point read_clock(clockid_t clock) {
    timespec time;
    clock_gettime(clock, &time);
    return typename Clock::time_point(std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec));
}

} // namespace

namespace std {

chrono::system_clock::time_point chrono::system_clock::now() noexcept { return read_clock<system_clock>(CLOCK_REALTIME); }
chrono::steady_clock::time_point chrono::steady_clock::now() noexcept { return read_clock<steady_clock>(CLOCK_MONOTONIC); }

bad_weak_ptr::~bad_weak_ptr() noexcept {}
const char *bad_weak_ptr::what() const noexcept { return "bad_weak_ptr"; }
bool _Sp_make_shared_tag::_S_eq(const type_info &type) noexcept { return type == typeid(_Sp_make_shared_tag); }

// Only the members that <random> leaves undefined. It gives the same values in every run.
struct random_device {
    void _M_init(const string &);
    void _M_fini();
    unsigned _M_getval();
    double _M_getentropy() const noexcept;
};

void random_device::_M_init(const string &) {}
void random_device::_M_fini() {}
double random_device::_M_getentropy() const noexcept { return 0; }

unsigned random_device::_M_getval() {
    static unsigned long state;
    state = state * 6364136223846793005 + 1442695040888963407;
    return state >> 32;
}

} // namespace std
