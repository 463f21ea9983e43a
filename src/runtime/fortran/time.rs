//! Clock routines. They return wall-clock time, so a program that times itself measures the simulation.

use std::time::Duration;

use chrono::{Datelike, Local, Timelike};

use super::FortranRuntime;
use super::number::ArithmeticType;
use crate::runtime::Result;
use crate::runtime::call::RoutineCall;
use crate::runtime::real::decode_real;

routines! { Stateful |call, runtime: &FortranRuntime<'_>|
    "CpuTime" () -> Real => runtime.start_time.elapsed().as_secs_f64(),
    "SystemClockCountRate" (Int) -> Int => get_count_rate(call.get_integer(0)),
    "SystemClockCountMax" (Int) -> Int => get_count_max(call.get_integer(0)),
    "SystemClockCount" (Int) -> Int => {
        let ticks =
            runtime.start_time.elapsed().as_nanos() * get_count_rate(call.get_integer(0)) as u128 / 1_000_000_000;
        ticks as i64 & get_count_max(call.get_integer(0))
    },
    "DateAndTime" (Ptr Int Ptr Int Ptr Int Source Desc) => write_date_and_time(call)?,
    "Etime" (Desc Desc Source) => {
        let seconds = runtime.start_time.elapsed().as_secs_f32();
        for (index, values) in [(0, &[seconds, 0.0][..]), (1, &[seconds])] {
            if let Some(variable) = call.get_present_descriptor(index)? {
                call.write_array_bytes(
                    &variable,
                    &values.iter().flat_map(|value| value.encode(variable.element_bytes)).collect::<Vec<_>>(),
                )?;
            }
        }
    },
    "Secnds" (Ptr Source) -> Real => {
        (get_seconds_since_midnight() - decode_real(call.read_bytes(call.get_address(0), 4)?)) as f32
    },
    "Dsecnds" (Ptr Source) -> Real => {
        get_seconds_since_midnight() - decode_real(call.read_bytes(call.get_address(0), 8)?)
    },
    "time" () -> Int => Local::now().timestamp(),
    "Sleep" (Int) => runtime.cancellation.sleep(Duration::from_secs(call.get_integer(0).max(0) as u64))?,
}

fn get_count_rate(kind: i64) -> i64 {
    match kind {
        ..=1 => 10,
        2..8 => 1000,
        _ => 1_000_000_000,
    }
}

fn get_count_max(kind: i64) -> i64 {
    i64::MAX >> (64 - 8 * kind.clamp(1, 8))
}

fn get_seconds_since_midnight() -> f64 {
    let now = Local::now();
    f64::from(now.num_seconds_from_midnight()) + f64::from(now.nanosecond()) / 1e9
}

pub fn format_current_date() -> String {
    Local::now().format("%a %b %e %T %Y").to_string()
}

fn write_date_and_time(call: &mut RoutineCall<'_>) -> Result<()> {
    let now = Local::now();
    for (index, format) in [(0, "%Y%m%d"), (2, "%H%M%S%.3f"), (4, "%z")] {
        if !call.get_address(index).is_null() {
            call.assign_text(&call.get_text_variable(index), now.format(format).to_string().as_bytes())?;
        }
    }
    let Some(values) = call.get_present_descriptor(8)? else { return Ok(()) };
    let date = [now.year(), now.month() as i32, now.day() as i32, now.offset().local_minus_utc() / 60].map(i64::from);
    let time = [now.hour(), now.minute(), now.second(), now.timestamp_subsec_millis()].map(i64::from);
    call.write_integers(&values, date.into_iter().chain(time))
}
