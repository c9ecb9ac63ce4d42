//! The latest view of each region.

use std::rc::Rc;

use crate::controller::forms::FormView;
use crate::controller::views::inspector::Block;
use crate::controller::views::{
    AppsView, CaptionView, FrameView, HeaderView, IntroView, KnobsView, LessonView, LogView, NodesView, NoticeView,
    Picture, QueuesView, Region, TransportView,
};

/// `None` stands for a region that is not shown, or has not come yet.
#[derive(Default)]
pub struct Screen {
    pub frame: Option<Rc<FrameView>>,
    pub header: Option<Rc<HeaderView>>,
    pub knobs: Option<Rc<KnobsView>>,
    pub apps: Option<Rc<AppsView>>,
    pub queues: Option<Rc<QueuesView>>,
    pub picture: Option<Rc<Picture>>,
    pub caption: Option<Rc<CaptionView>>,
    pub nodes: Option<Rc<NodesView>>,
    pub intro: Option<Rc<IntroView>>,
    pub lesson: Option<Rc<LessonView>>,
    pub inspector: Option<Rc<Vec<Block>>>,
    pub transport: Option<Rc<TransportView>>,
    pub log: Option<Rc<LogView>>,
    pub notice: Option<Rc<NoticeView>>,
    pub form: Option<Rc<FormView>>,
}

impl Screen {
    pub fn replace(&mut self, region: Region) {
        match region {
            Region::Frame(view) => self.frame = Some(Rc::new(view)),
            Region::Header(view) => self.header = Some(Rc::new(view)),
            Region::Knobs(view) => self.knobs = view.map(Rc::new),
            Region::Apps(view) => self.apps = view.map(Rc::new),
            Region::Queues(view) => self.queues = view.map(Rc::new),
            Region::Picture(view) => self.picture = view.map(Rc::new),
            Region::Caption(view) => self.caption = Some(Rc::new(view)),
            Region::Nodes(view) => self.nodes = view.map(Rc::new),
            Region::Intro(view) => self.intro = view.map(Rc::new),
            Region::Lesson(view) => self.lesson = view.map(Rc::new),
            Region::Inspector(view) => self.inspector = view.map(Rc::new),
            Region::Transport(view) => self.transport = Some(Rc::new(view)),
            Region::Log(view) => self.log = view.map(Rc::new),
            Region::Notice(view) => self.notice = view.map(Rc::new),
            Region::Form(view) => self.form = view.map(Rc::new),
        }
    }
}
