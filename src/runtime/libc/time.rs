//! Clocks and calendars. Every clock gives wall-clock time, so a program that times itself measures the simulation.

use std::fmt::Write;
use std::time::{Duration, SystemTime};

use accsim_sim::Address;
use chrono::{
    DateTime, Datelike, FixedOffset, Local, Months, NaiveDate, NaiveDateTime, TimeDelta, TimeZone, Timelike, Utc,
};

use super::LibcState;
use crate::runtime::call::RoutineCall;
use crate::runtime::{ExecutionError, Result};

const CLOCK_REALTIME: i64 = 0;
/// `struct tm` has nine `int` members, and then the offset from UTC and the name of the zone.
const TM_BYTES: u64 = 56;
const TM_OFFSET_POSITION: i64 = 40;
const RUSAGE_BYTES: u64 = 144;
const ASCTIME_FORMAT: &str = "%a %b %e %H:%M:%S %Y\n";

routines! { Stateful |call, libc: &LibcState<'_>|
    "time" (Ptr) -> Int => {
        let seconds = get_calendar_time().as_secs() as i64;
        if !call.get_address(0).is_null() {
            call.write_integer(call.get_address(0), 8, seconds)?;
        }
        seconds
    },
    "clock" () -> Int => libc.start_time.elapsed().as_micros() as i64,
    "gettimeofday" (Ptr Ptr) -> Int => write_time(call, call.get_address(0), get_calendar_time(), 1000)?,
    "clock_gettime" (Int Ptr) -> Int => {
        let time = if call.get_integer(0) == CLOCK_REALTIME { get_calendar_time() } else { libc.start_time.elapsed() };
        write_time(call, call.get_address(1), time, 1)?
    },
    // Only the first member, the user time, is not zero.
    "getrusage" (Int Ptr) -> Int => {
        call.fill_bytes(call.get_address(1), 0, RUSAGE_BYTES)?;
        write_time(call, call.get_address(1), libc.start_time.elapsed(), 1000)?
    },
    "clock_getres" (Int Ptr) -> Int => write_time(call, call.get_address(1), Duration::from_nanos(1), 1)?,
    "timespec_get" (Ptr Int) -> Int => write_time(call, call.get_address(0), get_calendar_time(), 1).map(|_| call.get_integer(1))?,
    Pure "difftime" (Int Int) -> Real => call.get_integer(0) as f64 - call.get_integer(1) as f64,
    "sleep" (Int) -> Int => libc.cancellation.sleep(Duration::from_secs((call.get_size(0) as u32).into())).map(|()| 0)?,
    "usleep" (Int) -> Int => libc.cancellation.sleep(Duration::from_micros((call.get_size(0) as u32).into())).map(|()| 0)?,
    "nanosleep" (Ptr Ptr) -> Int => {
        let seconds = Duration::from_secs(call.read_integer(call.get_address(0), 8)?.max(0) as u64);
        let fraction = Duration::from_nanos(call.read_integer(call.get_address(0).offset(8), 8)?.max(0) as u64);
        libc.cancellation.sleep(seconds.saturating_add(fraction)).map(|()| 0)?
    },
    "gmtime" | "gmtime_r" (Ptr [Ptr]) -> Ptr => {
        let time = read_timestamp(call)?.fixed_offset();
        write_result_tm(call, libc, time)?
    },
    "localtime" | "localtime_r" (Ptr [Ptr]) -> Ptr => {
        let time = read_timestamp(call)?.with_timezone(&Local).fixed_offset();
        write_result_tm(call, libc, time)?
    },
    "mktime" (Ptr) -> Int => {
        let time = Local.from_local_datetime(&read_tm(call, call.get_address(0))?).earliest();
        match time {
            Some(time) => write_tm(call, call.get_address(0), time.fixed_offset()).map(|()| time.timestamp())?,
            None => -1,
        }
    },
    "strftime" (Ptr Int Ptr Ptr) -> Int => {
        let text = format_tm(call)?;
        let fits = (text.len() as u64) < call.get_size(1);
        if fits { call.write_c_string(call.get_address(0), text.as_bytes()).map(|()| text.len() as u64)? } else { 0 }
    },
    "asctime" (Ptr) -> Ptr => {
        let time = read_tm(call, call.get_address(0))?;
        write_asctime(call, libc, time)?
    },
    "ctime" (Ptr) -> Ptr => {
        let time = read_timestamp(call)?.with_timezone(&Local).naive_local();
        write_asctime(call, libc, time)?
    },
}

fn get_calendar_time() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// Writes a `struct timespec` or `struct timeval`, whose fraction has a unit of `nanoseconds`. Returns the status.
fn write_time(call: &mut RoutineCall<'_>, address: Address, time: Duration, nanoseconds: u32) -> Result<i32> {
    call.write_integer(address, 8, time.as_secs() as i64)?;
    call.write_integer(address.offset(8), 8, (time.subsec_nanos() / nanoseconds).into()).map(|()| 0)
}

fn create_range_error() -> ExecutionError {
    ExecutionError::unsupported("a date that is more than 200,000 years away")
}

/// Reads the `time_t` that argument 0 points to.
fn read_timestamp(call: &mut RoutineCall<'_>) -> Result<DateTime<Utc>> {
    DateTime::from_timestamp(call.read_integer(call.get_address(0), 8)?, 0).ok_or_else(create_range_error)
}

/// Reads the date and the time of a `struct tm`, whose members may be out of their ranges.
fn read_tm(call: &mut RoutineCall<'_>, address: Address) -> Result<NaiveDateTime> {
    let mut members = [0; 6];
    for (index, member) in (0..).zip(&mut members) {
        *member = call.read_integer(address.offset(4 * index), 4)?;
    }
    let [second, minute, hour, day, month, year] = members;
    let compose = || {
        let january = NaiveDate::from_ymd_opt((1900 + year + month.div_euclid(12)).try_into().ok()?, 1, 1)?;
        let first_day = january.checked_add_months(Months::new(month.rem_euclid(12) as u32))?.and_hms_opt(0, 0, 0)?;
        first_day.checked_add_signed(TimeDelta::try_seconds((((day - 1) * 24 + hour) * 60 + minute) * 60 + second)?)
    };
    compose().ok_or_else(create_range_error)
}

/// `tm_isdst` is always 0, and `tm_zone` null.
fn write_tm(call: &mut RoutineCall<'_>, address: Address, time: DateTime<FixedOffset>) -> Result<()> {
    let year = (time.year() - 1900) as u32;
    let weekday = time.weekday().num_days_from_sunday();
    let members =
        [time.second(), time.minute(), time.hour(), time.day(), time.month0(), year, weekday, time.ordinal0()];
    let mut bytes = members.map(u32::to_le_bytes).concat();
    bytes.resize(TM_BYTES as usize, 0);
    call.write_bytes(address, &bytes)?;
    call.write_integer(address.offset(TM_OFFSET_POSITION), 8, time.offset().local_minus_utc().into())
}

/// Writes `time` to argument 1, or without one to the library's own `struct tm`.
fn write_result_tm(call: &mut RoutineCall<'_>, libc: &LibcState<'_>, time: DateTime<FixedOffset>) -> Result<Address> {
    let address =
        if call.argument_count() > 1 { call.get_address(1) } else { libc.get_static_object(call, "tm", TM_BYTES)? };
    write_tm(call, address, time).map(|()| address)
}

fn write_asctime(call: &mut RoutineCall<'_>, libc: &LibcState<'_>, time: NaiveDateTime) -> Result<Address> {
    let buffer = libc.get_static_object(call, "asctime", 32)?;
    call.write_c_string(buffer, time.format(ASCTIME_FORMAT).to_string().as_bytes()).map(|()| buffer)
}

/// The text for `strftime`. A conversion that needs the time zone is unsupported.
fn format_tm(call: &mut RoutineCall<'_>) -> Result<String> {
    let format = String::from_utf8_lossy_owned(call.get_c_string(2)?);
    let mut text = String::new();
    let result = write!(text, "{}", read_tm(call, call.get_address(3))?.format(&format));
    result.map(|()| text).map_err(|_| ExecutionError::unsupported(format!("the format `{format}` of `strftime`")))
}
