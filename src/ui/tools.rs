//! The tools are the code that is downloaded only when it is needed: forms, import and export, comparisons, sweeps
//! and the search for fixes. The build moves there whatever is reached only through [`Tools::run_deferred`].

use std::rc::Rc;

use super::Page;
use super::page::Notice;

/// Something that the user or the host wants done. If it finds the tools missing, it leaves the scenario alone and is
/// done again when they have come.
pub type Errand = Rc<dyn Fn(&mut Page)>;

/// Proof that the tools have come.
#[derive(Clone, Copy)]
pub struct Tools(());

impl Tools {
    /// `.ci/site/split.py` looks for this name.
    #[inline(never)]
    pub fn run_deferred<R>(self, work: impl FnOnce() -> R) -> R {
        // Keeps the compiler from merging this function with a like one that needs no tools.
        std::hint::black_box("deferred");
        work()
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Download {
    #[default]
    Unwanted,
    Wanted,
    Requested,
    Failed,
    Done,
}

#[derive(Default)]
pub struct Toolbox {
    download: Download,
    /// Whether the present errand has found the tools missing.
    is_missed: bool,
    /// The latest errand that did.
    pub postponed: Option<Errand>,
}

impl Toolbox {
    pub fn get(&self) -> Option<Tools> {
        (self.download == Download::Done).then_some(Tools(()))
    }

    /// For work that begins by itself, and so must not repeat a download that has failed.
    pub fn want(&mut self) -> Option<Tools> {
        if self.download == Download::Unwanted {
            self.download = Download::Wanted;
        }
        self.get()
    }

    /// For an errand, which is postponed if this gives nothing.
    pub fn need(&mut self) -> Option<Tools> {
        if self.has_failed() {
            self.download = Download::Wanted;
        }
        self.is_missed = self.want().is_none();
        self.get()
    }

    pub fn has_failed(&self) -> bool {
        self.download == Download::Failed
    }

    /// Whether the host is to start the download now.
    pub fn take_request(&mut self) -> bool {
        let is_due = self.download == Download::Wanted;
        if is_due {
            self.download = Download::Requested;
        }
        is_due
    }
}

impl Page {
    pub fn run_errand(&mut self, errand: Errand) {
        errand(self);
        if std::mem::take(&mut self.toolbox.is_missed) {
            self.toolbox.postponed = Some(errand);
        }
    }

    /// For an errand: does `work` now, or has the errand postponed.
    pub fn with_tools(&mut self, work: impl FnOnce(&mut Self)) {
        if let Some(tools) = self.toolbox.need() {
            tools.run_deferred(|| work(self));
        }
    }

    /// The download has ended, with a `failure` or without.
    pub fn receive_tools(&mut self, failure: Option<String>) {
        self.toolbox.download = if failure.is_some() { Download::Failed } else { Download::Done };
        self.is_freshly_asked = true;
        let errand = self.toolbox.postponed.take().unwrap_or_else(|| Rc::new(|_| {}));
        let Some(why) = failure else { return errand(self) };
        self.notice = Some(Notice {
            title: "A part of the playground could not be downloaded, and nothing has changed.".into(),
            details: vec![why],
            is_error: true,
            retry: Some(errand),
            ..Notice::default()
        });
    }
}
