//! Every font that has been asked for, and the faces that they stand for.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rustc_hash::{FxHashMap, FxHashSet};

use super::face::{Face, FontFile};
use super::faces::{FaceId, FaceKey, FaceOwner, Faces};
use super::installed::{FallbackQuery, InstalledFace, InstalledFonts};
use super::sheet::{LoadedSheet, Sheet};
use super::style::Font;
use super::unicode;
use super::variant::FontVariant;
use crate::error::{Result, fail};
use crate::limits;
use crate::sync::ExemptTimer;

struct BuiltIn {
    font: Font,
    name: &'static str,
    data: &'static [u8],
}

static BUILT_IN: [BuiltIn; 2] = [
    BuiltIn { font: Font::MONO, name: "mono", data: include_bytes!("../../fonts/JetBrainsMono-Regular.ttf") },
    BuiltIn { font: Font::SANS, name: "sans", data: include_bytes!("../../fonts/Inter-Regular.otf") },
];

/// The answers about fallbacks that are kept.
const MAX_FALLBACKS: usize = 100_000;

/// How a font was asked for. The same request gives the same font again.
#[derive(Clone, PartialEq, Eq, Hash)]
enum FontRequest {
    Family(String),
    Path(PathBuf),
    Contents(Arc<Vec<u8>>),
    Sheet(Sheet),
}

enum FontData {
    File(FontFile),
    Family(fontique::FamilyId),
    Sheet(Rc<LoadedSheet>),
}

impl FontData {
    /// The memory that the font holds. The files of an installed family are mapped, and so hold none.
    fn bytes(&self) -> usize {
        match self {
            Self::File(file) => file.data().len(),
            Self::Family(_) => 0,
            Self::Sheet(sheet) => sheet.bytes(),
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

pub(crate) struct Fonts {
    loaded: FxHashMap<Font, FontData>,
    requests: FxHashMap<FontRequest, Font>,
    /// One lease on each font that is not built in, from which the others are cloned.
    leases: FxHashMap<Font, FontLease>,
    pub(super) faces: Faces,
    /// The installed face for each grapheme that a font has lacked, if there is one.
    fallbacks: FxHashMap<FallbackQuery, Option<FaceId>>,
    installed: Option<InstalledFonts>,
    /// Whether installed fonts stand in for missing characters.
    pub(super) falls_back: bool,
    pub exempt_timer: ExemptTimer,
}

impl Fonts {
    pub fn new() -> Self {
        let mut loaded = FxHashMap::default();
        for &BuiltIn { font, name, data } in &BUILT_IN {
            let file = FontFile { name: name.into(), bytes: Arc::new(data), index: 0, ligates: false };
            loaded.insert(font, FontData::File(file));
        }
        Self {
            loaded,
            requests: FxHashMap::default(),
            leases: FxHashMap::default(),
            faces: Faces::default(),
            fallbacks: FxHashMap::default(),
            installed: None,
            falls_back: true,
            exempt_timer: ExemptTimer::default(),
        }
    }

    /// Whether this name of a font is a path, as opposed to a family.
    pub fn is_path(name: &str) -> bool {
        const EXTENSIONS: [&str; 6] = ["ttf", "otf", "ttc", "otc", "woff", "woff2"];
        let extension = Path::new(name).extension().unwrap_or_default();
        name.contains(std::path::is_separator) || EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
    }

    pub fn family(&mut self, name: &str) -> Result<FontLease> {
        if let Some(built_in) = BUILT_IN.iter().find(|built_in| built_in.name == name) {
            return Ok(FontLease { font: built_in.font, bytes: Rc::new(0) });
        }
        self.load(FontRequest::Family(name.to_owned()), |fonts| Ok(FontData::Family(fonts.installed().family(name)?)))
    }

    pub fn file(&mut self, path: &Path) -> Result<FontLease> {
        self.load(FontRequest::Path(path.to_owned()), |_| Ok(FontData::File(FontFile::read(path)?)))
    }

    pub fn contents(&mut self, name: &str, bytes: Vec<u8>) -> Result<FontLease> {
        let bytes = Arc::new(bytes);
        self.load(FontRequest::Contents(bytes.clone()), |_| Ok(FontData::File(FontFile::checked(name, bytes)?)))
    }

    pub fn sheet(&mut self, sheet: &Sheet) -> Result<FontLease> {
        self.load(FontRequest::Sheet(sheet.clone()), |_| Ok(FontData::Sheet(Rc::new(LoadedSheet::load(sheet)?))))
    }

    fn load(&mut self, request: FontRequest, read: impl FnOnce(&mut Self) -> Result<FontData>) -> Result<FontLease> {
        if let Some(font) = self.requests.get(&request) {
            return Ok(self.leases[font].clone());
        }
        if self.loaded.len() >= limits::FONTS {
            fail!(LimitExceeded, "more than the limit of {} different fonts and sheets; reuse some", limits::FONTS);
        }
        let loaded = self.exempt_timer.clone().run(|| read(self))?;
        let font = self.unused_font();
        let lease = FontLease { font, bytes: Rc::new(loaded.bytes()) };
        self.loaded.insert(font, loaded);
        self.requests.insert(request, font);
        self.leases.insert(font, lease.clone());
        Ok(lease)
    }

    /// All HUDs count together, so that a freed font or another HUD's is not mistaken for one of ours.
    fn unused_font(&self) -> Font {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        loop {
            let font = Font(NEXT.fetch_add(1, Relaxed));
            if !self.loaded.contains_key(&font) {
                return font;
            }
        }
    }

    /// Makes the next request for this file read it again. Fonts already made from it keep the old contents.
    #[cfg(feature = "lua")]
    pub fn forget_file(&mut self, changed: &Path) {
        self.requests.retain(|request, _| match request {
            FontRequest::Path(path) | FontRequest::Sheet(Sheet { image: path, .. }) => path != changed,
            FontRequest::Family(_) | FontRequest::Contents(_) => true,
        });
    }

    /// Frees the fonts that nothing else holds a lease on, and returns them.
    pub(super) fn free_unused(&mut self) -> FxHashSet<Font> {
        let mut freed = FxHashSet::default();
        for (font, _) in self.leases.extract_if(|_, lease| !lease.is_shared()) {
            self.loaded.remove(&font);
            self.faces.unload_font(font);
            freed.insert(font);
        }
        if !freed.is_empty() {
            self.requests.retain(|_, font| !freed.contains(font));
        }
        freed
    }

    pub(super) fn forget_faces(&mut self) {
        self.faces = Faces::default();
        self.fallbacks.clear();
    }

    fn installed(&mut self) -> &mut InstalledFonts {
        self.installed.get_or_insert_with(InstalledFonts::new)
    }

    pub(super) fn as_sheet(&self, font: Font) -> Option<&Rc<LoadedSheet>> {
        match self.loaded.get(&font) {
            Some(FontData::Sheet(sheet)) => Some(sheet),
            _ => None,
        }
    }

    /// The face of `font` that best fits `variant`. A sheet's is the monospace font, which is never drawn for it.
    pub(super) fn primary_face(&mut self, font: Font, variant: FontVariant) -> Result<FaceId> {
        match self.loaded.get(&font) {
            Some(FontData::Sheet(_)) => self.primary_face(Font::MONO, FontVariant::REGULAR),
            Some(FontData::File(file)) => self.load_face(FaceOwner::Font(font), file.clone(), variant),
            Some(&FontData::Family(family)) => {
                let Some(found) = self.exempt_timer.clone().run(|| self.installed().face(family, variant)) else {
                    fail!(Io, "the files of this font family cannot be read; run fc-cache, or give a font's path")
                };
                self.load_installed_face(found, variant)
            }
            None => fail!(
                NotFound,
                "this font has been freed, or belongs to another HUD; load it with the canvas that draws it"
            ),
        }
    }

    fn load_installed_face(&mut self, found: InstalledFace, variant: FontVariant) -> Result<FaceId> {
        self.load_face(FaceOwner::System(found.id), found.file, variant)
    }

    fn load_face(&mut self, owner: FaceOwner, file: FontFile, variant: FontVariant) -> Result<FaceId> {
        let key = FaceKey { owner, variant };
        if let Some(id) = self.faces.find(key) {
            return Ok(id);
        }
        let face = self.exempt_timer.run(|| Face::new(file, variant))?;
        Ok(self.faces.insert(key, face))
    }

    /// The face that should draw this grapheme: `primary` if it can, or if no other can.
    pub(super) fn face_for(&mut self, primary: FaceId, grapheme: &str, variant: FontVariant) -> FaceId {
        let face = self.faces.get(primary);
        let is_emoji = unicode::is_emoji(grapheme);
        let drawn = || grapheme.chars().filter(|&c| !unicode::is_ignorable(c));
        let has_all = drawn().all(|c| face.shaper.nominal_glyph(c).is_some() || c.is_whitespace());
        if (has_all && (!is_emoji || face.has_color)) || !self.falls_back {
            return primary;
        }
        let query = FallbackQuery::new(drawn(), is_emoji, variant);
        if let Some(&known) = self.fallbacks.get(&query) {
            return known.unwrap_or(primary);
        }
        let found = self.exempt_timer.clone().run(|| self.installed().fallback(&query));
        let id = found.and_then(|found| self.load_installed_face(found, variant).ok());
        if self.fallbacks.len() > MAX_FALLBACKS {
            self.fallbacks.clear();
        }
        self.fallbacks.insert(query, id);
        id.unwrap_or(primary)
    }
}
