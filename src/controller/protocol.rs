//! The messages between the page and its controller, which may be on different threads.
//!
//! `www/yarn-playground-types.d.ts` is generated from these. What scripts only pass on is `unknown` there.

use serde::{Deserialize, Serialize};

use super::jobs::{JobId, JobNews, JobOrder};
use super::state::YarnEvent;
use super::views::Region;
use super::{Command, Opening};
use crate::storage::{DocumentId, Progress, Saved, Work};

/// How an element sits in its document.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Setup {
    /// Whether it is the whole playground, and not a figure.
    pub is_full: bool,
    /// The address of the whole playground, if there is one.
    pub home: Option<String>,
    /// How many jobs the pool runs at once.
    pub threads: usize,
}

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum Request {
    User(#[cfg_attr(test, ts(type = "unknown"))] Command),
    /// An [`Answer`] with this id follows once the run has got there.
    Script {
        id: u32,
        call: ScriptCall,
    },
    /// How far the user has got in each lesson.
    Progress(#[cfg_attr(test, ts(type = "unknown"))] Progress),
    /// From now on updates have every line that is played or stepped through.
    Listen,
    /// Only what the user waits for is worked on while the element is out of sight.
    SetVisible(bool),
    /// The last update is on screen, so the next may be sent.
    Drawn,
    Job {
        id: JobId,
        news: JobNews,
    },
}

/// What the element asks for, on behalf of its attributes and methods.
#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum ScriptCall {
    /// Opens a link's fragment with `files`, which are names and texts. `source` is what error messages call it. If
    /// it `is_first`, no undoing goes beyond it.
    Open {
        source: String,
        fragment: String,
        files: Vec<(String, String)>,
        is_first: bool,
    },
    /// Opens what the tab's address leads to. If that is refused, `fallback` stands behind the message.
    #[cfg_attr(test, ts(skip))]
    Resume {
        wanted: Option<Opening>,
        fallback: Option<Opening>,
        is_first: bool,
    },
    /// Shows why the element's files could not be had.
    Refuse(String),
    Step(String),
    Play,
    Pause,
    Seek(String),
    Select(Option<String>),
    /// A path and its value.
    Set(String, String),
    Theme(Option<String>),
}

/// What has come of a slice of work.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Outcome {
    pub update: Option<Update>,
    pub jobs: Vec<JobOrder>,
    /// In how many milliseconds to work again, unless a request comes first.
    pub rest: Option<u32>,
}

/// All that has changed since the last update.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Update {
    #[cfg_attr(test, ts(type = "unknown"))]
    pub page: PageUpdate,
    /// A `YarnState` as JSON. Few scripts read it, and a text is cheap to pass between threads.
    pub state: Option<String>,
    /// As TOML.
    pub scenario: Option<String>,
    pub events: Vec<YarnEvent>,
    pub answers: Vec<Answer>,
}

/// The part of an update that the views take.
#[derive(Debug, Serialize, Deserialize)]
pub struct PageUpdate {
    pub regions: Vec<Region>,
    pub effects: Vec<Effect>,
    /// How many of the user's commands have been carried out in full.
    pub commands_done: u32,
}

/// What only the page's thread can do.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Effect {
    Download {
        file: String,
        text: String,
    },
    /// Store this if it is the user's, and have the address lead back to it.
    Keep(Work),
    /// The document on screen is this stored scenario.
    Opened {
        document: DocumentId,
        saved: Saved,
    },
    /// The step that a lesson has reached, from 1; `None` for its end.
    NoteProgress {
        lesson: String,
        step: Option<usize>,
    },
    /// Nothing was on screen before the lesson that this document is, so open the scenario that was last used.
    LeaveLesson(DocumentId),
    /// Files have been loaded, so whatever covers the page is to make way.
    Uncover,
}

/// The end of a script's call.
#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Answer {
    pub id: u32,
    pub refusal: Option<String>,
}
