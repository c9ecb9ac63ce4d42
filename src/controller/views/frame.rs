//! What concerns the whole page: its mode, the bar at the top, and the notice.

use serde::{Deserialize, Serialize};

use super::{Button, left_out};
use crate::controller::page::Page;
use crate::controller::{Command, catalog};
use crate::link::FigureControl;
use crate::playback::Pane;
use crate::storage::DocumentId;
use crate::text::WHAT_YARN_IS;

const MAX_DETAILS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FrameView {
    pub document: DocumentId,
    /// Whether it is the whole playground, with the user's scenarios.
    pub is_full: bool,
    /// A figure in its box.
    pub is_embedded: bool,
    /// A figure that fills the window for now.
    pub is_expanded: bool,
    pub is_teaching: bool,
    pub can_edit: bool,
    /// Those of a bare figure.
    pub controls: Option<Vec<FigureControl>>,
    /// Whether there is nothing to show but the notice.
    pub is_blank: bool,
    /// `None` follows the system.
    pub is_dark: Option<bool>,
    /// The pictures that can be chosen.
    pub tabs: Vec<Pane>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeaderView {
    pub title: Option<String>,
    pub can_undo: bool,
    /// The address of the full playground, if there is one.
    pub home: Option<String>,
    /// For a figure, the address at which the full playground shows the same.
    pub link: Option<String>,
    /// Whether this is a figure whose lesson has been left.
    pub has_left_lesson: bool,
}

/// What a first visit is told.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IntroView {
    pub text: String,
    pub start: Button,
    /// The address of the manual's first chapter.
    pub essay: Option<String>,
}

/// The message about the last change, or about why it was refused.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NoticeView {
    pub title: String,
    pub details: Vec<String>,
    pub left_out: Option<String>,
    pub is_error: bool,
    /// What a repair would do.
    pub repair: Option<String>,
    pub buttons: Vec<Button>,
}

pub fn frame(page: &Page) -> FrameView {
    FrameView {
        document: page.document.borrow().id,
        is_full: page.is_full(),
        is_embedded: page.mode.is_embedded(),
        is_expanded: page.mode.is_expanded,
        is_teaching: page.study.is_some(),
        can_edit: page.can_edit(),
        controls: page.controls().map(Vec::from),
        is_blank: page.mode.is_blank,
        is_dark: page.is_dark,
        tabs: Pane::TABS.iter().copied().filter(|&tab| page.mode.shows(tab)).collect(),
    }
}

pub fn header(page: &Page) -> HeaderView {
    let home = page.mode.home.clone();
    let link = home.as_ref().filter(|_| page.mode.is_embedded());
    HeaderView {
        title: page.world().plan.scenario.title.clone(),
        can_undo: page.can_undo(),
        link: link.map(|home| format!("{home}#{}", page.link_for_sharing().fragment())),
        home,
        has_left_lesson: page.left_lesson.is_some(),
    }
}

pub fn intro(page: &Page) -> Option<IntroView> {
    let is_first_screen =
        page.is_full() && page.tab == Pane::Cluster && page.is_first_example() && page.selection.is_none();
    is_first_screen.then(|| IntroView {
        text: WHAT_YARN_IS.into(),
        start: Button::new("Start the first lesson", catalog::first_lesson()).primary(),
        essay: page.mode.home.as_ref().map(|home| format!("{home}manual/sharing-a-cluster.html")),
    })
}

pub fn notice(page: &Page) -> Option<NoticeView> {
    let notice = page.notice.as_ref()?;
    let mut buttons = Vec::new();
    let can_compare = page.what_if.baseline.is_some() && page.tab != Pane::Compare && page.mode.shows(Pane::Compare);
    if !notice.is_error && can_compare {
        let label = if notice.offers_comparison { "Compare the two runs" } else { "Compare with the earlier run" };
        buttons.push(Button::new(label, Command::ShowTab(Pane::Compare)));
    }
    if !notice.is_error && notice.is_undoable && page.can_undo() {
        buttons.push(Button::new("Undo", Command::Undo));
    }
    Some(NoticeView {
        title: notice.title.clone(),
        details: notice.details.iter().take(MAX_DETAILS).cloned().collect(),
        left_out: left_out(notice.details.len(), MAX_DETAILS, "line"),
        is_error: notice.is_error,
        repair: notice.repair.as_ref().map(|repair| repair.to_string()),
        buttons,
    })
}
