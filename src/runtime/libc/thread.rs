//! The locks and queries of threads, in a program that cannot create a second thread.

use super::LibcState;

routines! { Stateful |call, libc: &LibcState<'_>|
    "pthread_mutex_init" (Ptr Ptr) -> Int => 0,
    "pthread_mutex_destroy" | "pthread_mutex_lock" | "pthread_mutex_trylock" | "pthread_mutex_unlock" (Ptr) -> Int => 0,
    // A program cannot fork, so no handler is ever called.
    "pthread_atfork" (Ptr Ptr Ptr) -> Int => 0,
    "pthread_self" () -> Int => 1,
    "sched_getcpu" | "sched_yield" () -> Int => 0,
    "get_nprocs" | "get_nprocs_conf" () -> Int => 1,
}
