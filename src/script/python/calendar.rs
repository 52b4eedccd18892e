//! Python's dates, from a time of the world's clock. A date with no time zone is in UTC.

use chrono::{DateTime, Datelike, Timelike};
use monty_types::{MontyDate, MontyDateTime, MontyObject, MontyTimeZone};

use super::data::Raise;

pub fn datetime(seconds: f64, zone: Option<MontyTimeZone>) -> Result<MontyDateTime, Raise> {
    let offset_seconds = zone.as_ref().map(|zone| zone.offset_seconds);
    let micros = ((seconds + f64::from(offset_seconds.unwrap_or(0))) * 1e6).round();
    let time = DateTime::from_timestamp_micros(micros as i64);
    let time = time.filter(|time| micros.is_finite() && (1..=9999).contains(&time.year())).ok_or_else(|| {
        format!("{seconds} is not a time in seconds from 1970; `now()` gives milliseconds, so divide it by 1000")
    })?;
    Ok(MontyDateTime {
        year: time.year(),
        month: time.month() as u8,
        day: time.day() as u8,
        hour: time.hour() as u8,
        minute: time.minute() as u8,
        second: time.second() as u8,
        microsecond: time.timestamp_subsec_micros(),
        offset_seconds,
        timezone_name: zone.and_then(|zone| zone.name),
    })
}

pub fn date(seconds: f64) -> Result<MontyObject, Raise> {
    let MontyDateTime { year, month, day, .. } = datetime(seconds, None)?;
    Ok(MontyObject::Date(MontyDate { year, month, day }))
}

/// `fromtimestamp`, of the class `date` or else of `datetime`, given as `[is_date, seconds, tz]`.
pub fn from_timestamp(arguments: &[MontyObject]) -> Result<MontyObject, Raise> {
    let seconds = match arguments.get(1) {
        Some(MontyObject::Int(seconds)) => *seconds as f64,
        Some(MontyObject::Float(seconds)) => *seconds,
        _ => return Err(Raise::Type("fromtimestamp() needs a number of seconds".into())),
    };
    match arguments {
        [MontyObject::Bool(true), _, MontyObject::None] => date(seconds),
        [_, _, MontyObject::None] => datetime(seconds, None).map(MontyObject::DateTime),
        [MontyObject::Bool(false), _, MontyObject::TimeZone(zone)] => {
            datetime(seconds, Some(zone.clone())).map(MontyObject::DateTime)
        }
        _ => Err(Raise::Type("fromtimestamp(): `tz` must be a `timezone`, and only a `datetime` has one".into())),
    }
}
