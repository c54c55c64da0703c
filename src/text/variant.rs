//! Weight and slant, and their imitation where a font has none of its own.

/// How far imitated italics lean.
pub(super) const SLANT_DEGREES: f32 = 12.0;

const REGULAR_WEIGHT: u16 = 400;
/// From this weight on, a face counts as bold.
const BOLD_WEIGHT: u16 = 600;

/// The weight and slant that a style asks for, or that a face has.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct FontVariant {
    pub weight: u16,
    pub italic: bool,
}

/// What is done to a face's glyphs to make them look like another variant's.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Imitation {
    /// How much thicker strokes get: 1 makes regular ones bold, and less than 0 thins them.
    pub boldness: f32,
    pub slants: bool,
}

impl FontVariant {
    pub const REGULAR: Self = Self { weight: REGULAR_WEIGHT, italic: false };

    /// With the weight in steps, so that an animated one makes few faces.
    pub(super) fn rounded(self) -> Self {
        const STEP: u16 = 50;
        Self { weight: (self.weight.clamp(STEP, 1000) + STEP / 2) / STEP * STEP, ..self }
    }

    /// What makes a face of the variant `own` look like this one. The regular weight takes any face as it is.
    pub(super) fn imitation_from(self, own: Self) -> Imitation {
        let boldness = if self.weight < REGULAR_WEIGHT {
            (thickness(self.weight) - thickness(own.weight.min(REGULAR_WEIGHT))).min(0.0)
        } else if self.weight >= BOLD_WEIGHT && own.weight < BOLD_WEIGHT {
            thickness(self.weight)
        } else {
            (thickness(self.weight) - thickness(own.weight.max(REGULAR_WEIGHT))).max(0.0)
        };
        Imitation { boldness, slants: self.italic && !own.italic }
    }
}

/// How much thicker than regular the strokes of a weight are. Semibold and bold are both 1.
fn thickness(weight: u16) -> f32 {
    let beyond = |start: u16| f32::from(weight) - f32::from(start);
    match weight {
        ..REGULAR_WEIGHT => beyond(REGULAR_WEIGHT) / 300.0,
        REGULAR_WEIGHT..BOLD_WEIGHT => beyond(REGULAR_WEIGHT) / 200.0,
        BOLD_WEIGHT..=700 => 1.0,
        _ => 1.0 + beyond(700) / 400.0,
    }
}
