//! Every font that has been asked for, and the faces that they stand for.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::face::{Cut, Face, Source};
use super::sheet::{Grid, Sheet};
use super::style::Font;
use super::system::{Found, System};
use super::unicode;
use crate::error::{Result, error, fail};
use crate::limits;
use crate::sync::ExemptTimer;

const BUILT_IN: [(&str, &[u8]); 2] = [
    ("mono", include_bytes!("../../fonts/JetBrainsMono-Regular.ttf")),
    ("sans", include_bytes!("../../fonts/Inter-Regular.otf")),
];

/// What a [`Font`] was loaded from.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Name {
    Family(String),
    File(PathBuf),
    Contents(Arc<Vec<u8>>),
    Sheet(Sheet),
}

enum Entry {
    File(Source),
    Family(fontique::FamilyId),
    Sheet(Rc<Grid>),
}

impl Entry {
    /// The memory that the font holds. The files of an installed family are mapped, and so hold none.
    fn bytes(&self) -> usize {
        match self {
            Self::File(source) => (*source.bytes).as_ref().len(),
            Self::Family(_) => 0,
            Self::Sheet(grid) => grid.bytes(),
        }
    }
}

/// Keeps a font loaded. One with no lease left is freed before the next frame.
#[derive(Clone)]
pub(crate) struct FontLease {
    font: Font,
    /// The memory that the font holds. The count of this `Rc` is the count of leases.
    bytes: Rc<usize>,
}

impl FontLease {
    pub fn font(&self) -> Font {
        self.font
    }

    #[cfg(feature = "lua")]
    pub fn bytes(&self) -> usize {
        *self.bytes
    }

    fn is_shared(&self) -> bool {
        Rc::strong_count(&self.bytes) > 1
    }
}

/// A face, or a sheet, that glyphs come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct FaceId(u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Origin {
    Font(Font),
    Installed((u64, u32)),
}

pub(crate) struct Fonts {
    entries: FxHashMap<Font, Entry>,
    names: FxHashMap<Name, Font>,
    /// One lease on each font that is not built in, from which the others are cloned.
    leases: FxHashMap<Font, FontLease>,
    next_font: u32,
    /// Boxed, so that a face is cheap to find and an unloaded one takes no room.
    faces: Vec<Option<Box<Face>>>,
    face_ids: FxHashMap<(Origin, Cut), FaceId>,
    fallbacks: FxHashMap<(Box<str>, Cut), Option<FaceId>>,
    system: Option<System>,
    /// Whether installed fonts stand in for missing characters.
    pub(super) falls_back: bool,
    pub exempt_timer: ExemptTimer,
}

impl Fonts {
    pub fn new() -> Self {
        let entries = BUILT_IN.into_iter().zip([Font::MONO, Font::SANS]).map(|((name, data), font)| {
            (font, Entry::File(Source { name: name.into(), bytes: Arc::new(data), index: 0, literal: true }))
        });
        Self {
            entries: entries.collect(),
            names: FxHashMap::default(),
            leases: FxHashMap::default(),
            next_font: BUILT_IN.len() as u32,
            faces: Vec::new(),
            face_ids: FxHashMap::default(),
            fallbacks: FxHashMap::default(),
            system: None,
            falls_back: true,
            exempt_timer: ExemptTimer::default(),
        }
    }

    /// Whether this name of a font is a path, as opposed to a family.
    pub fn is_path(name: &str) -> bool {
        let is_font = |ending: &std::ffi::OsStr| {
            ["ttf", "otf", "ttc", "otc", "woff", "woff2"].iter().any(|known| ending.eq_ignore_ascii_case(known))
        };
        name.contains('/') || Path::new(name).extension().is_some_and(is_font)
    }

    pub fn family(&mut self, name: &str) -> Result<FontLease> {
        if let Some(index) = BUILT_IN.iter().position(|font| font.0 == name) {
            return Ok(FontLease { font: Font(index as u32), bytes: Rc::new(0) });
        }
        self.load(Name::Family(name.to_owned()), |fonts| fonts.system().family(name).map(Entry::Family))
    }

    pub fn file(&mut self, path: &Path) -> Result<FontLease> {
        self.load(Name::File(path.to_owned()), |_| {
            let unreadable = |cause| error!("cannot read the font {}: {cause}", path.display());
            if !path.metadata().map_err(unreadable)?.is_file() {
                fail!("the font {} is not a file", path.display());
            }
            let bytes = Arc::new(std::fs::read(path).map_err(unreadable)?);
            let source = Source { name: path.to_string_lossy().into(), bytes, index: 0, literal: false };
            Face::new(source.clone(), Cut::REGULAR)?;
            Ok(Entry::File(source))
        })
    }

    pub fn contents(&mut self, name: &str, bytes: Vec<u8>) -> Result<FontLease> {
        let bytes = Arc::new(bytes);
        self.load(Name::Contents(bytes.clone()), |_| {
            let source = Source { name: name.into(), bytes, index: 0, literal: false };
            Face::new(source.clone(), Cut::REGULAR)?;
            Ok(Entry::File(source))
        })
    }

    pub fn sheet(&mut self, sheet: &Sheet) -> Result<FontLease> {
        self.load(Name::Sheet(sheet.clone()), |_| Ok(Entry::Sheet(Rc::new(Grid::load(sheet)?))))
    }

    fn load(&mut self, name: Name, read: impl FnOnce(&mut Self) -> Result<Entry>) -> Result<FontLease> {
        if let Some(font) = self.names.get(&name) {
            return Ok(self.leases[font].clone());
        }
        if self.entries.len() >= limits::FONTS {
            fail!("more than the limit of {} different fonts and sheets; reuse some", limits::FONTS);
        }
        let entry = self.exempt_timer.clone().run(|| read(self))?;
        let font = Font(self.next_font);
        self.next_font += 1;
        let lease = FontLease { font, bytes: Rc::new(entry.bytes()) };
        self.entries.insert(font, entry);
        self.names.insert(name, font);
        self.leases.insert(font, lease.clone());
        Ok(lease)
    }

    /// Makes the next request for this file read it again. Fonts already made from it keep the old contents.
    #[cfg(feature = "lua")]
    pub fn forget_file(&mut self, changed: &Path) {
        self.names.retain(|name, _| match name {
            Name::File(path) | Name::Sheet(Sheet { image: path, .. }) => path != changed,
            Name::Family(_) | Name::Contents(_) => true,
        });
    }

    /// Frees the fonts that nothing else holds a lease on, and returns how many there were.
    pub(super) fn free_unused(&mut self) -> usize {
        let unused: Vec<Font> = self.leases.extract_if(|_, lease| !lease.is_shared()).map(|(font, _)| font).collect();
        for &font in &unused {
            self.entries.remove(&font);
            self.names.retain(|_, named| *named != font);
            for (_, id) in self.face_ids.extract_if(|key, _| key.0 == Origin::Font(font)) {
                self.faces[id.0 as usize] = None;
            }
        }
        unused.len()
    }

    fn system(&mut self) -> &mut System {
        self.system.get_or_insert_with(System::new)
    }

    pub fn grid(&self, font: Font) -> Option<&Rc<Grid>> {
        match self.entries.get(&font) {
            Some(Entry::Sheet(grid)) => Some(grid),
            _ => None,
        }
    }

    /// The face of `font` that best fits `cut`. A sheet's is the monospace font, which is never drawn for it.
    pub fn primary(&mut self, font: Font, cut: Cut) -> Result<FaceId> {
        match self.entries.get(&font) {
            None => fail!("this font belongs to another HUD; load it with the canvas that draws it"),
            Some(Entry::Sheet(_)) => self.primary(Font::MONO, Cut::REGULAR),
            Some(Entry::File(source)) => self.face_of(Origin::Font(font), source.clone(), cut),
            Some(&Entry::Family(family)) => match self.exempt_timer.clone().run(|| self.system().face(family, cut)) {
                Some(Found { identity, source }) => self.face_of(Origin::Installed(identity), source, cut),
                None => fail!("the files of this font family cannot be read; run fc-cache, or give a font's path"),
            },
        }
    }

    fn face_of(&mut self, origin: Origin, source: Source, cut: Cut) -> Result<FaceId> {
        // Weights go in steps, so that an animated one makes few faces.
        let cut = Cut { weight: (cut.weight.clamp(50, 1000) + 25) / 50 * 50, ..cut };
        if let Some(&id) = self.face_ids.get(&(origin, cut)) {
            return Ok(id);
        }
        let face = self.exempt_timer.run(|| Face::new(source, cut))?;
        let id = FaceId(self.faces.len() as u32);
        self.faces.push(Some(Box::new(face)));
        self.face_ids.insert((origin, cut), id);
        Ok(id)
    }

    #[inline]
    pub fn face(&mut self, id: FaceId) -> &mut Face {
        self.faces[id.0 as usize].as_mut().expect("a face is released only with the caches that name it")
    }

    /// The face that should draw this grapheme: `primary` if it can, or if no other can.
    pub fn covering(&mut self, primary: FaceId, grapheme: &str, cut: Cut) -> FaceId {
        let face = self.face(primary);
        let emoji = unicode::is_emoji(grapheme);
        let needed = || grapheme.chars().filter(|&c| !unicode::is_ignorable(c));
        let has_all = needed().all(|c| face.glyph(c).is_some() || c.is_whitespace());
        if has_all && (!emoji || face.has_color) || !self.falls_back {
            return primary;
        }
        let key = (grapheme.into(), cut);
        if let Some(&known) = self.fallbacks.get(&key) {
            return known.unwrap_or(primary);
        }
        let needed: Vec<char> = needed().take(16).collect();
        let script = needed.iter().find_map(|&c| unicode::script(c));
        let found = self.exempt_timer.clone().run(|| {
            let system = self.system();
            let base = &needed[..needed.len().min(1)];
            system.fallback(&needed, script, emoji, cut).or_else(|| system.fallback(base, script, emoji, cut))
        });
        let id = found.and_then(|found| self.face_of(Origin::Installed(found.identity), found.source, cut).ok());
        if self.fallbacks.len() > 100_000 {
            self.fallbacks.clear();
        }
        self.fallbacks.insert(key, id);
        id.unwrap_or(primary)
    }
}
