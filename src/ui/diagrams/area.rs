//! A rectangle in a picture.

#[derive(Clone, Copy)]
pub struct Area {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

impl Area {
    pub fn right(self) -> f32 {
        self.x + self.width
    }

    pub fn bottom(self) -> f32 {
        self.y + self.height
    }

    pub fn middle(self) -> (f32, f32) {
        (self.x + self.width / 2.0, self.y + self.height / 2.0)
    }

    /// The `transform` of a group that is drawn from its top left corner.
    pub fn origin(self) -> String {
        format!("translate({:.1} {:.1})", self.x, self.y)
    }
}
