//! The root component: it holds the latest views, and passes requests on to the controller.

use web_sys::{Element, HtmlDialogElement, HtmlElement};
use yew::prelude::*;

use super::address::Address;
use super::library::{Library, ListIntent};
use super::local_storage::storage;
use super::screen::Screen;
use super::views::terms::OpenTerm;
use super::views::{self, Refs, Room};
use super::{Intent, Menu, Sender, browser};
use crate::controller::{Command, Effect, Millis, PageUpdate, Request, ScriptCall, StorageNews, Unsaved};
use crate::storage::Progress;

/// In pixels.
const LEAST_WIDTH: i32 = 100;

#[derive(Properties, PartialEq)]
pub struct Props {
    /// Takes each request for the controller.
    pub post: Callback<Request>,
}

pub struct Playground {
    pub screen: Screen,
    pub library: Library,
    pub send: Sender,
    pub refs: Refs,
    pub room: Room,
    pub menu: Option<Menu>,
    pub open_term: Option<OpenTerm>,
    pub is_maximized: bool,
    pub dragged_app: Option<AttrValue>,
    pub is_file_overhead: bool,
    /// What the user has asked for and the controller has yet to carry out; `None` if there is nothing.
    pub pending: Option<Pending>,
    post: Callback<Request>,
    commands_sent: u32,
    /// The user's progress in lessons, as the controller knows it.
    progress: Progress,
    /// To be called once the latest update is in the document.
    drawn: Option<Callback<()>>,
    must_reveal_inspector: bool,
    must_reveal_picture: bool,
    must_focus_question: bool,
}

/// What the page shows ahead of the controller's answer, so that a control never jumps back under the user's hand.
#[derive(Default)]
pub struct Pending {
    pub sought_time: Option<Millis>,
    /// The latest turn of a knob, or move of a guarantee.
    pub drag: Option<Command>,
    pub closes_form: bool,
    selects: bool,
}

pub enum Message {
    User(Intent),
    Script(u32, ScriptCall),
    Resume { id: u32, is_first: bool },
    Update(PageUpdate, Callback<()>),
    Resized,
    Ping(Callback<()>),
}

impl Playground {
    fn request(&mut self, request: Request) {
        // Another tab or figure may have moved on in a lesson.
        let progress = storage().progress();
        if progress != self.progress {
            self.progress = progress.clone();
            self.post.emit(Request::Progress(progress));
        }
        self.post.emit(request);
    }

    fn command(&mut self, command: Command) {
        let pending = self.pending.get_or_insert_default();
        match &command {
            Command::Seek(moment) => pending.sought_time = Some(moment.time),
            Command::Turn { .. } | Command::DragGuarantee { .. } => pending.drag = Some(command.clone()),
            Command::CloseForm => pending.closes_form = true,
            Command::Select(Some(_)) => pending.selects = true,
            Command::Act(_) => self.dragged_app = None,
            _ => {}
        }
        self.commands_sent += 1;
        self.request(Request::User(command));
        self.mark_busy();
    }

    /// Set by script, because Yew may draw the frame some tasks before the views in it, which are busy until then.
    fn mark_busy(&self) {
        let Some(frame) = self.refs.frame.cast::<Element>() else { return };
        _ = match self.pending {
            Some(_) => frame.set_attribute("aria-busy", "true"),
            None => frame.remove_attribute("aria-busy"),
        };
    }

    fn is_full(&self) -> bool {
        self.screen.frame.as_ref().is_some_and(|frame| frame.is_full)
    }

    fn handle(&mut self, intent: Intent) {
        self.menu = None;
        self.open_term = None;
        match intent {
            Intent::Command(command) => self.command(command),
            Intent::ShowMenu(menu) => self.menu = menu,
            Intent::Define(term) => self.open_term = Some(term),
            Intent::Maximize(is_maximized) => self.is_maximized = is_maximized,
            Intent::List(intent) => {
                self.must_focus_question = matches!(intent, ListIntent::Ask(..));
                let document = self.screen.frame.as_ref().map(|frame| frame.document).unwrap_or_default();
                if let Some(command) = self.library.handle(intent, document) {
                    self.command(command);
                }
            }
            Intent::ChooseDark(is_dark) => {
                self.command(Command::SetDark(Some(is_dark)));
                if self.is_full() && storage().set_dark(is_dark).is_err() {
                    self.command(Command::Stored(StorageNews::NoRoomFor(Unsaved::Theme)));
                }
            }
            Intent::DragApp(app) => self.dragged_app = app,
            Intent::FileOverhead(is_overhead) => self.is_file_overhead = is_overhead,
        }
    }

    fn resume(&mut self, id: u32, is_first: bool) {
        let address = Address::read();
        let is_figure = address.as_ref().is_some_and(Address::is_figure);
        let is_dark = if is_first && !is_figure { storage().is_dark() } else { None };
        if is_dark.is_some() {
            self.command(Command::SetDark(is_dark));
        }
        let call = self.library.resume(address, is_first);
        self.request(Request::Script { id, call });
    }

    fn take_update(&mut self, PageUpdate { regions, effects, commands_done }: PageUpdate) {
        let step = |screen: &Screen| screen.lesson.as_ref().map(|lesson| (lesson.title.clone(), lesson.index));
        let step_before = step(&self.screen);
        for region in regions {
            self.screen.replace(region);
        }
        self.must_reveal_picture |= step(&self.screen).is_some_and(|step| Some(step) != step_before);
        if let Some(pending) = self.pending.take_if(|_| commands_done == self.commands_sent) {
            self.must_reveal_inspector |= pending.selects;
        }
        for effect in effects {
            if let Some(command) = self.carry_out(effect) {
                self.command(command);
            }
        }
    }

    /// Returns the command that follows from the effect, if any.
    fn carry_out(&mut self, effect: Effect) -> Option<Command> {
        match effect {
            Effect::Download { file, text } => _ = browser::download(&file, &text),
            Effect::Opened { document, saved } => self.library.keeper.note_opened(document, saved),
            Effect::Uncover => self.library.list = None,
            Effect::Keep(work) => return self.library.keep(work),
            Effect::LeaveLesson(document) => return Some(self.library.leave_lesson(document)),
            Effect::NoteProgress { lesson, step } => {
                return self.library.note_progress(&lesson, step).filter(|_| self.is_full());
            }
        }
        None
    }

    pub fn shows_form(&self) -> bool {
        self.screen.form.is_some() && !self.pending.as_ref().is_some_and(|pending| pending.closes_form)
    }

    fn measure(&self) -> Room {
        let size = |element: &NodeRef| {
            // An element has next to no width while it is hidden, or between two layouts.
            let element = element.cast::<Element>().filter(|element| element.client_width() > LEAST_WIDTH)?;
            Some((element.client_width() as f32, element.client_height() as f32))
        };
        Room {
            frame: size(&self.refs.frame).unwrap_or(self.room.frame),
            picture: size(&self.refs.picture).unwrap_or(self.room.picture),
        }
    }
}

impl Component for Playground {
    type Message = Message;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Self {
        Self {
            screen: Screen::default(),
            library: Library::default(),
            send: Sender(context.link().callback(Message::User)),
            refs: Refs::default(),
            room: Room::default(),
            menu: None,
            open_term: None,
            is_maximized: false,
            dragged_app: None,
            is_file_overhead: false,
            pending: None,
            post: context.props().post.clone(),
            commands_sent: 0,
            progress: Progress::default(),
            drawn: None,
            must_reveal_inspector: false,
            must_reveal_picture: false,
            must_focus_question: false,
        }
    }

    fn update(&mut self, _: &Context<Self>, message: Message) -> bool {
        match message {
            Message::User(intent) => self.handle(intent),
            Message::Script(id, call) => self.request(Request::Script { id, call }),
            Message::Resume { id, is_first } => self.resume(id, is_first),
            Message::Update(update, drawn) => {
                self.take_update(update);
                self.drawn = Some(drawn);
            }
            Message::Ping(answer) => answer.emit(()),
            Message::Resized => self.room = self.measure(),
        }
        true
    }

    fn view(&self, _: &Context<Self>) -> Html {
        views::frame(self)
    }

    fn rendered(&mut self, context: &Context<Self>, _: bool) {
        // Opened and closed by script, so that the browser traps the focus and afterwards gives it back.
        let has_dialog = self.shows_form() || self.library.list.is_some();
        match self.refs.dialog.cast::<HtmlDialogElement>() {
            Some(dialog) if has_dialog && !dialog.open() => _ = dialog.show_modal(),
            Some(dialog) if !has_dialog => dialog.close(),
            _ => {}
        }
        if std::mem::take(&mut self.must_focus_question) {
            self.refs.question.cast::<HtmlElement>().iter().for_each(browser::focus_with_placeholder);
        }
        // In a single column the inspector may be far from what was tapped.
        if std::mem::take(&mut self.must_reveal_inspector) {
            self.refs.inspector.cast::<Element>().iter().for_each(browser::reveal);
        }
        // In a single column a lesson's step covers the bottom of the window, so its picture goes to the top.
        let is_stacked = self.refs.frame.cast::<Element>().is_some_and(|frame| frame.matches(".stacked") == Ok(true));
        if std::mem::take(&mut self.must_reveal_picture) && is_stacked {
            self.refs.picture.cast::<Element>().iter().for_each(Element::scroll_into_view);
        }
        // Shortcuts need the focus, which is lost with any button that goes away.
        if self.screen.frame.as_ref().is_some_and(|frame| !frame.is_embedded) {
            self.refs.frame.cast::<HtmlElement>().iter().for_each(browser::take_idle_focus);
        }
        if self.measure() != self.room {
            context.link().send_message(Message::Resized);
        }
        self.mark_busy();
        if let Some(drawn) = self.drawn.take() {
            drawn.emit(());
        }
    }
}
