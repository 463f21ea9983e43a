//! Exchanges bytes between the processes of a job, through the system's MPI library.

use std::ffi::{OsStr, c_int, c_void};
use std::time::{Duration, Instant};
use std::{ptr, thread};

use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_NOW};

/// A handle: a pointer in Open MPI, and an `int` in the ABI of MPICH. The supported platforms pass both in one
/// little-endian word.
type Handle = usize;

/// Larger than the `MPI_Status` of either ABI.
type Status = [u64; 8];

const MPICH_COMM_WORLD: Handle = 0x4400_0000;
const MPICH_BYTE: Handle = 0x4c00_010d;
/// The same in both ABIs.
const THREAD_SERIALIZED: c_int = 2;

/// A rank that has waited this long sleeps for as long between its tests, so that it leaves its processor to others.
const SPIN_DURATION: Duration = Duration::from_micros(200);

type InitThread = unsafe extern "C" fn(*mut c_void, *mut c_void, c_int, *mut c_int) -> c_int;
type CommInquiry = unsafe extern "C" fn(Handle, *mut c_int) -> c_int;
type Ialltoall =
    unsafe extern "C" fn(*const c_int, c_int, Handle, *mut c_int, c_int, Handle, Handle, *mut Handle) -> c_int;
#[rustfmt::skip]
type Ialltoallv = unsafe extern "C" fn(
    *const u8, *const c_int, *const c_int, Handle, *mut u8, *const c_int, *const c_int, Handle, Handle, *mut Handle,
) -> c_int;
type Test = unsafe extern "C" fn(*mut Handle, *mut c_int, *mut Status) -> c_int;
type Finalize = unsafe extern "C" fn() -> c_int;

/// An initialized library, which must be finalized on the thread that created it. Its errors end the process.
#[derive(Debug)]
pub struct SystemMpi {
    world: Handle,
    byte_type: Handle,
    rank: usize,
    rank_count: usize,
    alltoall: Ialltoall,
    alltoallv: Ialltoallv,
    test: Test,
    finalize: Finalize,
}

impl SystemMpi {
    /// Loads the library `name`, which has the ABI of Open MPI or of MPICH, and joins the job. Call it at most once
    /// successfully.
    pub fn initialize(name: &OsStr) -> Result<Self, libloading::Error> {
        // SAFETY: The caller names an MPI library, whose symbols have the types that the standard gives them. It is never
        // unloaded, so the function pointers stay valid. Its plugins need its symbols to be global.
        unsafe {
            let library = Box::leak(Box::new(Library::open(Some(name), RTLD_NOW | RTLD_GLOBAL)?));
            let find_object = |name: &str| library.get::<*mut c_void>(name).map(|symbol| symbol.into_raw() as Handle);
            let world = find_object("ompi_mpi_comm_world").unwrap_or(MPICH_COMM_WORLD);
            let get_rank = *library.get::<CommInquiry>("MPI_Comm_rank")?;
            let get_size = *library.get::<CommInquiry>("MPI_Comm_size")?;
            let alltoall = *library.get("MPI_Ialltoall")?;
            let alltoallv = *library.get("MPI_Ialltoallv")?;
            let test = *library.get("MPI_Test")?;
            let finalize = *library.get("MPI_Finalize")?;
            library.get::<InitThread>("MPI_Init_thread")?(ptr::null_mut(), ptr::null_mut(), THREAD_SERIALIZED, &mut 0);
            let mut rank = 0;
            let mut rank_count = 0;
            get_rank(world, &mut rank);
            get_size(world, &mut rank_count);
            let byte_type = find_object("ompi_mpi_byte").unwrap_or(MPICH_BYTE);
            Ok(Self {
                world,
                byte_type,
                rank: rank as usize,
                rank_count: rank_count as usize,
                alltoall,
                alltoallv,
                test,
                finalize,
            })
        }
    }

    pub fn get_rank(&self) -> usize {
        self.rank
    }

    pub fn get_rank_count(&self) -> usize {
        self.rank_count
    }

    /// Sends each of `messages` to the rank at its index, and returns the message from each rank. All ranks call it.
    ///
    /// Returns `None` if this rank would send or receive 2 GiB or more, after which the job cannot continue.
    pub fn exchange_messages(&mut self, messages: &[Vec<u8>]) -> Option<Vec<Vec<u8>>> {
        assert_eq!(messages.len(), self.rank_count);
        let send_counts: Vec<c_int> =
            messages.iter().map(|message| message.len().try_into().ok()).collect::<Option<_>>()?;
        let send_offsets = compute_offsets(&send_counts)?;
        let mut receive_counts: Vec<c_int> = vec![0; self.rank_count];
        let Self { world, byte_type, .. } = *self;
        let size = size_of::<c_int>() as c_int;
        let mut request = 0;
        // SAFETY: Both arrays have one `c_int` for each rank and outlive the request. `&mut self` serializes the calls.
        unsafe {
            (self.alltoall)(
                send_counts.as_ptr(),
                size,
                byte_type,
                receive_counts.as_mut_ptr(),
                size,
                byte_type,
                world,
                &mut request,
            );
            self.wait_for_request(request);
        }
        let receive_offsets = compute_offsets(&receive_counts)?;
        let sent = messages.concat();
        // The extra byte gives an empty buffer an address of its own, as MPICH requires.
        let mut received = vec![0; receive_offsets[self.rank_count] as usize + 1];
        // SAFETY: The counts and offsets have an element for each rank, and select ranges within the two buffers.
        // All outlive the request.
        unsafe {
            (self.alltoallv)(
                sent.as_ptr(),
                send_counts.as_ptr(),
                send_offsets.as_ptr(),
                byte_type,
                received.as_mut_ptr(),
                receive_counts.as_ptr(),
                receive_offsets.as_ptr(),
                byte_type,
                world,
                &mut request,
            );
            self.wait_for_request(request);
        }
        Some(
            receive_offsets
                .array_windows()
                .map(|&[start, end]| received[start as usize..end as usize].to_vec())
                .collect(),
        )
    }

    /// # Safety
    /// `request` must be pending, and its buffers valid.
    unsafe fn wait_for_request(&mut self, mut request: Handle) {
        let start_time = Instant::now();
        let mut is_complete = 0;
        loop {
            // SAFETY: The caller guarantees the request, and the other arguments are local.
            unsafe { (self.test)(&mut request, &mut is_complete, &mut Status::default()) };
            if is_complete != 0 {
                return;
            }
            if start_time.elapsed() > SPIN_DURATION {
                thread::sleep(SPIN_DURATION);
            }
        }
    }

    /// Leaves the job, when all ranks do. A process that exits without this makes the launcher end the job.
    pub fn finalize(self) {
        // SAFETY: The library is initialized, and `self` is consumed, so no call follows.
        unsafe { (self.finalize)() };
    }
}

/// The prefix sums of `counts`, from 0 to their total.
fn compute_offsets(counts: &[c_int]) -> Option<Vec<c_int>> {
    let mut offsets: Vec<c_int> = vec![0];
    for (index, &count) in counts.iter().enumerate() {
        offsets.push(offsets[index].checked_add(count).filter(|_| count >= 0)?);
    }
    Some(offsets)
}
