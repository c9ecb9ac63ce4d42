//! A table that sorts and filters any number of items, and words only the rows that it shows.

use serde::{Deserialize, Serialize};

use crate::controller::page::{PAGE_ROWS, Tables};
use crate::controller::views::{Badge, Button, rough_memory};
use crate::controller::{Command, TableCommand};
use crate::model::{Text, units};
use crate::playback::Selection;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableView {
    pub filter: String,
    /// How many rows there are, and how many the filter lets through.
    pub count: String,
    pub headings: Vec<Heading>,
    pub rows: Vec<TableRow>,
    pub more: Option<Button>,
    pub buttons: Vec<Button>,
    /// Whether any row is ticked, in a table whose rows can be.
    pub has_ticks: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heading {
    pub name: String,
    pub is_number: bool,
    /// `None` unless the table is sorted by it.
    pub is_descending: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableRow {
    /// What the first column says, and how deep in a tree that stands.
    pub name: Text,
    pub depth: usize,
    pub selection: Selection,
    pub is_selected: bool,
    pub is_ticked: bool,
    /// Those of the other columns.
    pub cells: Vec<Cell>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cell {
    Empty,
    Text(String),
    /// With what it is sorted by.
    Number(f64, String),
    Badge(Badge),
    Link(f64, Button),
    /// Fractions of the cluster. What is wanted includes what is used.
    Gauge {
        used: f32,
        wanted: f32,
        guarantee: Option<f32>,
        maximum: f32,
    },
}

impl Cell {
    pub(super) fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    pub(super) fn count(count: impl TryInto<i64>) -> Self {
        let count = count.try_into().unwrap_or(i64::MAX);
        Self::Number(count as f64, count.to_string())
    }

    pub(super) fn memory(megabytes: i64) -> Self {
        Self::Number(megabytes as f64, rough_memory(megabytes))
    }

    pub(super) fn percent(part: f32) -> Self {
        Self::Number(part.into(), format!("{:.1}%", 100.0 * part))
    }

    fn words(&self) -> &str {
        match self {
            Self::Text(text) | Self::Badge(Badge { name: text, .. }) | Self::Link(_, Button { label: text, .. }) => {
                text
            }
            Self::Empty | Self::Number(..) | Self::Gauge { .. } => "",
        }
    }

    /// An empty cell comes before any other. Numbers within names count as numbers, so `n2` comes before `n10`.
    fn sort_key(&self) -> (Option<i64>, String) {
        match *self {
            Self::Number(value, _) | Self::Link(value, _) => (Some((value * 1000.0) as i64), String::new()),
            Self::Gauge { used, .. } => (Some((used * 1e6) as i64), String::new()),
            _ => {
                let text = self.words().to_lowercase();
                let parts = text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
                let padded = |part: &[u8]| {
                    format!(
                        "{:0>width$}",
                        String::from_utf8_lossy(part),
                        width = if part[0].is_ascii_digit() { 20 } else { 0 }
                    )
                };
                (None, parts.map(padded).collect())
            }
        }
    }
}

pub(super) struct Column<'a, Item> {
    name: &'static str,
    /// Whether its first press sorts it with the largest first, and the filter passes it over.
    is_number: bool,
    cell: Box<dyn Fn(&Item) -> Cell + 'a>,
}

impl<'a, Item> Column<'a, Item> {
    pub fn words(name: &'static str, cell: impl Fn(&Item) -> Option<Cell> + 'a) -> Self {
        Self { name, is_number: false, cell: Box::new(move |item| cell(item).unwrap_or(Cell::Empty)) }
    }

    pub fn number(name: &'static str, cell: impl Fn(&Item) -> Option<Cell> + 'a) -> Self {
        Self { is_number: true, ..Self::words(name, cell) }
    }
}

pub(super) struct Table<'a, Item> {
    pub noun: &'static str,
    /// In the order that they have until the user sorts them.
    pub items: Vec<Item>,
    pub columns: Vec<Column<'a, Item>>,
}

impl<Item> Table<'_, Item> {
    /// Those that have every word of the filter in some column. `rack1` finds `rack10` only if there is no `rack1`.
    pub fn matching(&self, filter: &str) -> Vec<&Item> {
        let filter = filter.to_lowercase();
        let matching = |has: fn(&str, &str) -> bool| {
            let matches = |item: &&Item| {
                let searched = self.columns.iter().filter(|column| !column.is_number);
                let cells: Vec<_> = searched.map(|column| (column.cell)(item).words().to_lowercase()).collect();
                filter.split_whitespace().all(|word| cells.iter().any(|cell| has(cell, word)))
            };
            self.items.iter().filter(|item| filter.is_empty() || matches(item)).collect::<Vec<_>>()
        };
        Some(matching(has_whole_number))
            .filter(|items| !items.is_empty())
            .unwrap_or_else(|| matching(|cell, word| cell.contains(word)))
    }

    /// `row` makes a row without its cells.
    pub fn view(&self, tables: &Tables, row: impl Fn(&Item) -> TableRow) -> TableView {
        let mut items = self.matching(&tables.filter);
        let is_descending = |column: &Column<Item>| {
            tables
                .sort
                .as_ref()
                .filter(|(name, _)| name == column.name)
                .map(|&(_, is_reversed)| column.is_number != is_reversed)
        };
        if let Some((column, is_descending)) = self.columns.iter().find_map(|it| Some((it, is_descending(it)?))) {
            items.sort_by_cached_key(|item| (column.cell)(item).sort_key());
            if is_descending {
                items.reverse();
            }
        }
        let (shown, all) = (PAGE_ROWS * (1 + tables.more_pages), units::counted(self.items.len(), self.noun));
        let cells = |item: &Item| self.columns[1..].iter().map(|column| (column.cell)(item)).collect();
        let heading = |column: &Column<Item>| Heading {
            name: column.name.into(),
            is_number: column.is_number,
            is_descending: is_descending(column),
        };
        let more = items.len().checked_sub(shown).filter(|&rest| rest > 0);
        TableView {
            filter: tables.filter.clone(),
            count: if items.len() == self.items.len() { all } else { format!("{} of {all}", items.len()) },
            headings: self.columns.iter().map(heading).collect(),
            rows: items.iter().take(shown).map(|item| TableRow { cells: cells(item), ..row(item) }).collect(),
            more: more.map(|rest| {
                Button::new(format!("Show more of the other {rest}"), Command::Operate(TableCommand::ShowMore))
            }),
            buttons: Vec::new(),
            has_ticks: None,
        }
    }
}

/// Whether the text has the word, other than as the start of a longer number.
fn has_whole_number(text: &str, word: &str) -> bool {
    let is_digit = |letter: char| letter.is_ascii_digit();
    text.match_indices(word).any(|(at, _)| !(word.ends_with(is_digit) && text[at + word.len()..].starts_with(is_digit)))
}
