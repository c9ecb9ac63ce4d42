//! From a link to the page, and back.

use std::rc::Rc;
use std::sync::Arc;

use super::document::Source;
use super::{Notice, Page};
use crate::config::{Origin, Problem};
use crate::controller::{Effect, Opening, examples};
use crate::import::{self, File, ImportError, Imported};
use crate::lesson::{self, Lesson};
use crate::link::Link;
use crate::playback::{Lanes, Moment, Pane};
use crate::scenario::{Plan, Scenario};
use crate::storage::{Entry, Saved};
use crate::text::strings;

impl Page {
    /// Opens a link, with the `files` that an element was given. `source` is what error messages call it. Returns whether
    /// it has opened.
    pub fn follow(&mut self, link: Result<Link, Problem>, files: Vec<File>, source: &str) -> bool {
        let opened = link.map_err(ImportError::from).and_then(|link| self.open(link, files, source));
        opened.map_err(|rejected| self.complain(rejected)).is_ok()
    }

    /// Opens what is `wanted`. If that is refused, `fallback` stands behind the message. If it `is_first`, no undoing
    /// goes beyond it.
    pub fn resume(&mut self, wanted: Option<Opening>, fallback: Option<Opening>, is_first: bool) {
        let before = self.document.clone();
        if is_first && wanted.is_none() && self.is_full() {
            self.tab = Pane::Cluster;
        }
        self.open_or_complain(wanted);
        let is_refused = Rc::ptr_eq(&before, &self.document) && self.notice.is_some();
        self.mode.is_blank = is_refused && is_first && self.mode.is_embedded();
        if is_refused {
            let refusal = self.notice.take();
            self.open_or_complain(fallback);
            self.notice = refusal;
        }
        if is_first {
            self.forget_arrival();
        }
    }

    fn open_or_complain(&mut self, opening: Option<Opening>) {
        self.is_freshly_asked = true;
        match opening {
            Some(Opening::Link(fragment)) => {
                _ = self.follow(Link::parse("the link", &fragment), Vec::new(), "the link")
            }
            Some(Opening::Stored { id, entry }) => {
                if let Err(rejected) = self.open_stored(id.as_deref(), &entry) {
                    self.complain(rejected);
                }
            }
            None => {}
        }
    }

    fn open_stored(&mut self, id: Option<&str>, entry: &Entry) -> Result<(), ImportError> {
        let source = format!("your scenario “{}”", entry.name);
        let link = Link::parse(&source, &entry.link)?;
        if link.text.is_none() {
            return Err(Origin::new(source).problem("it is damaged, and holds no scenario").into());
        }
        self.open(link, Vec::new(), &source)?;
        let mut document = self.document.borrow_mut();
        document.name.clone_from(&entry.name);
        document.source = Source::Own;
        self.effects.extend(id.map(|id| Effect::Opened { document: document.id, saved: Saved::of(id, entry) }));
        Ok(())
    }

    /// The example that the page begins with was never on screen, so nothing leads back to it.
    pub fn forget_arrival(&mut self) {
        self.earlier.clear();
        self.before_lesson = None;
    }

    fn open(&mut self, link: Link, mut files: Vec<File>, source: &str) -> Result<(), ImportError> {
        let refuse = |key: &str, why: String| Origin::new(source).problem(why).about(key);
        if let Some(views) = link.views.clone() {
            self.tab = views.iter().copied().find(|pane| Pane::TABS.contains(pane)).unwrap_or(Pane::Flow);
            self.mode.views = Some(views);
            self.mode.is_readonly = link.readonly;
            self.mode.figure = link.figure.clone();
        }
        self.is_dark = link.is_dark.or(self.is_dark);
        if let Some(text) = &link.text {
            files.push((source.into(), text.unpack().map_err(|why| refuse("scenario", why))?));
        }
        if let Some(name) = &link.lesson {
            let found = lesson::built_in().find(|(known, _)| known == name);
            let (_, text) = found.ok_or_else(|| refuse("lesson", format!("there is no lesson `{name}`")))?;
            self.begin_lesson(
                Lesson::new(name, text, Scenario::parse(name, text)?)?,
                link.clone(),
                Source::BuiltIn(name.clone()),
            );
            return self.restore_step(&link, source);
        } else if self.open_lesson(&files, link.step, Source::Link)? {
            return self.restore_step(&link, source);
        }
        let mut baseline = None;
        if let Some(packed) = link.baseline {
            let text = packed.unpack().map_err(|why| refuse("baseline", why))?;
            baseline = Some((Arc::new(Plan::new(Scenario::parse(source, &text)?)?), packed));
        }
        let mut selection = link.select;
        let opened = match &link.example {
            Some(name) => {
                let scenario =
                    examples::find(name).ok_or_else(|| refuse("example", format!("there is no example `{name}`")))?;
                Some((scenario.into(), Source::BuiltIn(name.clone())))
            }
            None if files.is_empty() => None,
            None => Some((import::import(&files, Some(&self.world().plan.scenario))?, Source::Link)),
        };
        match opened {
            Some((Imported { mut scenario, notes, .. }, origin)) => {
                let is_added = !files.is_empty() && !files.iter().any(import::is_scenario);
                // With something selected, the inspector does not get to say what the scenario is about.
                let is_told = selection.is_some() && link.example.is_some() && !self.mode.is_embedded();
                let notice = match scenario.title.clone().zip(scenario.description.clone()) {
                    Some((title, description)) if is_told => {
                        Some(Notice { details: vec![description], ..Notice::titled(title) })
                    }
                    _ if is_added && scenario == self.world().plan.scenario && !notes.is_empty() => {
                        Some(Notice { details: strings(notes), ..Notice::titled("Nothing has changed.") })
                    }
                    _ => None,
                };
                if is_added {
                    examples::forget_built_in_text(&mut scenario);
                }
                let plan = Arc::new(Plan::new(scenario)?);
                let document =
                    self.new_document(plan.scenario.title.as_deref().unwrap_or("From a link"), origin, &plan);
                if let Some(text) = link.text {
                    document.borrow_mut().remember_text(&plan, text);
                }
                self.show(document, plan);
                self.notice = notice;
                if let Some((plan, text)) = baseline {
                    let mut document = self.document.borrow_mut();
                    document.remember_text(&plan, text);
                    document.opened_baseline = Some(plan.clone());
                    self.what_if.keep(Some(plan));
                }
            }
            None => selection = selection.or(self.selection.take()),
        }
        if let Some(views) = &mut self.mode.views {
            views.extend(link.view.filter(|view| !views.contains(view)));
        }
        self.selection = selection;
        self.tab = link.view.unwrap_or(self.tab);
        self.machine = link.machine.or(self.machine);
        self.state = link.state;
        self.lanes = link.lanes.unwrap_or_default();
        self.tables.tab = link.table.unwrap_or_default();
        if let Some(partition) = link.partition {
            self.partition = partition;
        }
        if let Some(at) = link.at {
            self.playback.seek_showing(at.clone(), link.shown.unwrap_or(at));
        }
        if link.views.is_some()
            && let Err(problem) = self.begin_figure(source)
        {
            self.complain_of_figure(problem.into());
        }
        if !link.search.axes.is_empty()
            && let Err(problems) = self.what_if.explore(link.search, &self.playback.world().plan.scenario)
        {
            self.complain(problems.into());
        }
        if link.autoplay {
            self.playback.play();
        }
        Ok(())
    }

    /// The link to what is on screen. Outside a lesson it lacks the scenario, which takes a while to pack.
    pub fn link(&self) -> Link {
        self.study.as_ref().map_or_else(|| self.link_to_moment(), |study| study.link.clone())
    }

    pub(super) fn link_to_moment(&self) -> Link {
        let (at, shown) = (self.playback.moment(), self.playback.shown().map(|logged| logged.moment()));
        let is_at_ready = shown.is_none() && at.time == 0 && self.playback.is_ready();
        Link {
            shown: Some(shown.unwrap_or(Moment::START)).filter(|shown| !is_at_ready && *shown != at),
            at: (!is_at_ready).then_some(at),
            machine: self.machine,
            state: self.state.clone(),
            partition: Some(self.partition.clone()).filter(|label| !label.is_empty()),
            select: self.selection.clone(),
            lanes: Some(self.lanes).filter(|&lanes| lanes != Lanes::default()),
            table: Some(self.tables.tab).filter(|&table| table != Default::default()),
            view: Some(self.tab),
            search: self.what_if.search(),
            ..Link::default()
        }
    }
}
