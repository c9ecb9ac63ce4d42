//! The parts of one line of a log. Layouts differ between distributions, so each part is found by the words beside it.

use serde_json::{Map, Value};
use time::{Date, Month, Time};

use crate::model::Millis;

pub const SUMMARY: &str = "appId=application_";
/// The fields of a summary that are used, each with its name in an `apps` reply.
const SUMMARY_FIELDS: &[(&str, &str)] = &[
    ("appId", "id"),
    ("name", "name"),
    ("user", "user"),
    ("queue", "queue"),
    ("state", "state"),
    ("finalStatus", "finalStatus"),
    ("applicationType", "applicationType"),
    ("startTime", "startedTime"),
    ("launchTime", "launchTime"),
    ("finishTime", "finishedTime"),
    ("memorySeconds", "memorySeconds"),
    ("vcoreSeconds", "vcoreSeconds"),
    ("applicationNodeLabel", "appNodeLabelExpression"),
];
/// A time stamp is looked for in so many bytes, which leaves room for the file's name that `grep` puts before it.
const STAMP_WITHIN: usize = 200;

pub struct Line<'a> {
    /// All up to the end of the time stamp.
    pub stamp: &'a str,
    /// As written, since a log does not give its time zone.
    pub time: Option<Millis>,
    /// Without the level and the logger.
    pub message: &'a str,
}

impl<'a> Line<'a> {
    pub fn of(text: &'a str) -> Self {
        let (time, length) = time_stamp(text).unzip();
        let (stamp, rest) = text.split_at(length.unwrap_or(0));
        let ends = [": ", " - "].into_iter().filter_map(|mark| rest.split_once(mark));
        let shortest = ends.min_by_key(|(head, _)| head.len());
        let message = shortest.filter(|(head, _)| head.contains("INFO") || head.contains("WARN"));
        Self { stamp, time, message: message.map_or(rest, |(_, message)| message).trim() }
    }
}

/// Reads `2019-08-20 10:00:01,101`, the same with a `T` or a full stop, and the console's `19/08/20 10:00:01`. Also
/// returns where that ends.
fn time_stamp(text: &str) -> Option<(Millis, usize)> {
    let has_form = |bytes: &[u8], form: &[u8]| {
        let fits = |(&byte, &wanted): (&u8, &u8)| if wanted == b'0' { byte.is_ascii_digit() } else { byte == wanted };
        bytes.len() >= form.len() && bytes.iter().zip(form).all(fits)
    };
    let bytes = text.as_bytes();
    let follows_date = |at: usize| matches!(bytes[at - 1], b' ' | b'T');
    let start =
        (1..bytes.len().min(STAMP_WITHIN)).find(|&at| follows_date(at) && has_form(&bytes[at..], b"00:00:00"))?;
    let has_millis = [b",000", b".000"].iter().any(|form| has_form(&bytes[start + 8..], *form));
    let end = start + if has_millis { 12 } else { 8 };
    let is_separator = |letter: char| !letter.is_ascii_digit();
    let mut date = text[..start - 1].rsplit(is_separator).map(|number| number.parse::<u16>().ok());
    let (day, month, year) = (date.next()??, date.next()??, date.next()??);
    let month = Month::try_from(u8::try_from(month).ok()?).ok()?;
    let year = i32::from(year) + if year < 100 { 2000 } else { 0 };
    let date =
        Date::from_calendar_date(year, month, day.try_into().ok()?).ok().filter(|_| (2000..2200).contains(&year))?;
    let [hour, minute, second] = [0, 3, 6].map(|at| text[start + at..][..2].parse().ok());
    let seconds = date.with_time(Time::from_hms(hour?, minute?, second?).ok()?).assume_utc().unix_timestamp();
    let millis: Millis = if has_millis { text[end - 3..end].parse().ok()? } else { 0 };
    Some((seconds.unsigned_abs() * 1000 + millis, end))
}

fn ends_word(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, ',' | '(' | '\'')
}

pub fn word_after<'a>(message: &'a str, mark: &str) -> Option<&'a str> {
    message.split_once(mark)?.1.split(ends_word).next().filter(|word| !word.is_empty())
}

pub fn word_before<'a>(message: &'a str, mark: &str) -> Option<&'a str> {
    message
        .split_once(mark)?
        .0
        .rsplit(|letter| ends_word(letter) || letter == '=')
        .next()
        .filter(|word| !word.is_empty())
}

/// A container by the number of its attempt, the ResourceManager's epoch and its own number: in the order of allocation.
pub type ContainerNumber = (u32, u32, u64);

/// The first container that the message names, with the id of its application.
pub fn container_in(message: &str) -> Option<(String, ContainerNumber)> {
    let parts: Vec<_> = word_after(message, "container_")?.split('_').collect();
    let (epoch, [cluster, app, attempt, number]) = match parts[..] {
        [epoch, a, b, c, d] => (epoch.strip_prefix('e')?.parse().ok()?, [a, b, c, d]),
        _ => (0, parts.try_into().ok()?),
    };
    Some((format!("application_{cluster}_{app}"), (attempt.parse().ok()?, epoch, number.parse().ok()?)))
}

/// The id of the first application that the message names.
pub fn app_in(message: &str) -> Option<String> {
    let mut numbers = message.split_once("application_")?.1.split(|letter: char| !letter.is_ascii_digit());
    Some(format!("application_{}_{}", numbers.next().filter(|it| !it.is_empty())?, numbers.next()?))
}

/// `RMAppManager.ApplicationSummary` as an entry of an `apps` reply. Its fields are parted by commas, and a backslash
/// escapes a comma or `=` in a value.
pub fn summary_in(message: &str) -> Option<Value> {
    let (mut fields, mut letters) = (vec![String::new()], message[message.find(SUMMARY)?..].chars());
    while let Some(letter) = letters.next() {
        match letter {
            ',' => fields.push(String::new()),
            '\\' => fields.last_mut()?.extend(letters.next()),
            _ => fields.last_mut()?.push(letter),
        }
    }
    let used = fields.iter().filter_map(|field| {
        let (name, value) = field.split_once('=')?;
        Some((SUMMARY_FIELDS.iter().find(|(known, _)| *known == name)?.1.into(), value.into()))
    });
    Some(Value::Object(used.collect::<Map<_, _>>()))
}
