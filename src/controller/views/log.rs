//! The latest lines, as the event log.

use serde::{Deserialize, Serialize};

use super::Colour;
use crate::controller::LogFilter;
use crate::controller::page::Page;
use crate::model::units;
use crate::playback::{Logged, Moment, Selection};
use crate::text::Words;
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
    let (filter, (end, world)) = (&page.filter, page.log_end());
    let wanted: Vec<_> = filter.text.split_whitespace().map(str::to_lowercase).collect();
    let has_wanted_words = |logged: &&Logged| {
        let fact = &logged.record.fact;
        let text = || format!("{} {}", fact.name(), Words::new(world).fact(fact)).to_lowercase();
        wanted.is_empty() || Some(text()).is_some_and(|text| wanted.iter().all(|word| text.contains(word)))
    };
    let selection = page.selection.as_ref().filter(|_| filter.only_selected);
    let most = page.log_rows.max(FIRST_ROWS);
    let lines = lines(page, selection, filter.least).filter(has_wanted_words);
    let mut rows: Vec<_> = lines.take(most).map(|logged| row(page, logged)).collect();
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

pub(super) fn row(page: &Page, logged: &Logged) -> LogRow {
    let ((_, world), cursor, record) = (page.log_end(), page.playback.cursor(), &logged.record);
    LogRow {
        moment: logged.moment(),
        clock: units::clock(record.time),
        name: Words::label(&record.fact).into(),
        text: Words::new(world).fact(&record.fact),
        weight: record.weight,
        colour: record.app.map(|app| Colour::of(world, app)),
        is_current: Some(logged.position) == cursor.shown,
        is_future: logged.position > cursor.position,
    }
}
