//! The latest lines, as the event log.

use serde::{Deserialize, Serialize};

use super::Colour;
use crate::controller::LogFilter;
use crate::controller::page::Page;
use crate::model::units;
use crate::playback::{Logged, Moment, Selection};
use crate::text::Words;
use crate::text::hadoop::{Level, LogLine};
use crate::trace::Weight;

/// Only the newest lines are drawn, and more as the user scrolls up; the filter searches all the recent ones.
const FIRST_ROWS: usize = 40;
const MORE_ROWS: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogView {
    pub filter: LogFilter,
    /// Oldest first.
    pub rows: Vec<LogRow>,
    /// How many rows to ask for once the user has scrolled to the top, if there are more.
    pub more_rows: Option<usize>,
    /// What there is to say above the oldest row.
    pub note: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogRow {
    pub moment: Moment,
    /// Among the rows of one moment, from 0.
    pub number: usize,
    pub clock: String,
    pub name: String,
    pub text: String,
    pub weight: Weight,
    pub colour: Option<Colour>,
    pub is_current: bool,
    /// Whether the user has jumped back to before it.
    pub is_future: bool,
}

pub fn log(page: &Page) -> LogView {
    let (filter, (end, _)) = (&page.filter, page.log_end());
    let wanted: Vec<_> = filter.text.split_whitespace().map(str::to_lowercase).collect();
    let has_wanted_words = |row: &LogRow| {
        let text = || format!("{} {}", row.name, row.text).to_lowercase();
        wanted.is_empty() || Some(text()).is_some_and(|text| wanted.iter().all(|word| text.contains(word)))
    };
    let selection = page.selection.as_ref().filter(|_| filter.only_selected);
    let most = page.log_rows.max(FIRST_ROWS);
    // Hadoop logs nothing that is routine, even if the step before a line is.
    let least = if filter.is_hadoops && filter.least == Weight::Detail { Weight::Routine } else { filter.least };
    let rows_of = |logged| if filter.is_hadoops { hadoops_rows(page, logged) } else { vec![row(page, logged)] };
    let mut rows: Vec<_> =
        lines(page, selection, least).flat_map(rows_of).filter(has_wanted_words).take(most).collect();
    rows.reverse();
    let has_more = rows.len() == most;
    let note = match page.playback.recent_since(end).map(units::clock) {
        _ if has_more => None,
        Some(since) if rows.is_empty() => Some(format!("No event since {since} matches. Go back for earlier ones.")),
        Some(since) => Some(format!("Events before {since} are left out. Go back to see them all.")),
        None => rows.is_empty().then(|| "No event matches.".into()),
    };
    LogView { filter: filter.clone(), rows, more_rows: has_more.then_some(most + MORE_ROWS), note }
}

/// The lines that concern `selection` and weigh at `least` so much, or are on display. Newest first.
pub(super) fn lines<'a>(
    page: &'a Page,
    selection: Option<&'a Selection>,
    least: Weight,
) -> impl Iterator<Item = &'a Logged> {
    let ((end, world), shown) = (page.log_end(), page.playback.cursor().shown);
    let earlier = selection.into_iter().flat_map(move |_| page.playback.milestone_lines(end));
    page.playback
        .recent_lines(end)
        .chain(earlier)
        .filter(move |logged| logged.record.weight >= least || Some(logged.position) == shown)
        .filter(move |logged| selection.is_none_or(|selection| selection.is_concerned_by(&logged.record, world)))
}

/// A row for each line that Hadoop logs at a step. Newest first.
fn hadoops_rows(page: &Page, logged: &Logged) -> Vec<LogRow> {
    let lines = Words::new(page.log_end().1).hadoop().lines(&logged.record).into_iter().enumerate().rev();
    let hadoops_row = |(number, line): (usize, LogLine)| LogRow {
        number,
        name: format!("{} {}", line.level, line.logger.class),
        weight: if line.level == Level::Info { Weight::Detail } else { Weight::Trouble },
        text: line.message,
        ..row(page, logged)
    };
    lines.map(hadoops_row).collect()
}

pub(super) fn row(page: &Page, logged: &Logged) -> LogRow {
    let ((_, world), cursor, record) = (page.log_end(), page.playback.cursor(), &logged.record);
    LogRow {
        moment: logged.moment(),
        number: 0,
        clock: units::clock(record.time),
        name: Words::label(&record.fact).into(),
        text: Words::new(world).fact(&record.fact),
        weight: record.weight,
        colour: record.app.map(|app| Colour::of(world, app)),
        is_current: Some(logged.position) == cursor.shown,
        is_future: logged.position > cursor.position,
    }
}
