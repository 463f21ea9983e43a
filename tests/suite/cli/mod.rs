//! End-to-end tests of the binaries.

mod baseline;
mod build;
mod cancellation;
mod cc;
mod coverage;
mod endings;
mod fc;
mod files;
mod flags;
mod linking;
mod native;
mod ranks;
mod reports;
mod suite;
mod tools;
mod views;
mod warnings;

/// Caps memory and time, so that a broken accsim limit cannot exhaust the host.
const RESOURCE_LIMITS: &str = "ulimit -v 4000000 -t 60";

/// Waits until the last background job has created the file `ready`, or has ended.
const WAIT_UNTIL_READY: &str = "until [ -e ready ] || ! kill -0 $!; do sleep 0.01; done";

/// Lacks an `update self`, so it prints the stale value 1 and has one `stale-host`, at 7:10.
const STALE_HOST_PROGRAM: &str = "\
real :: a(4) = 1
!$acc data copy(a)
!$acc parallel loop
do i = 1, 4
  a(i) = 2
end do
print *, a(3)
!$acc end data
end
";
