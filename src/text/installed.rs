//! The installed fonts. Nothing here runs until a script names a family or draws a character that its font lacks.

use fontique::{
    Attributes, Collection, CollectionOptions, FallbackKey, FamilyId, FontStyle, FontWeight, FontWidth, GenericFamily,
    QueryFamily, QueryStatus, SourceCache,
};

use super::face::FontFile;
use super::unicode;
use super::variant::FontVariant;
use crate::error::{Result, excerpt, fail, nearest};
use crate::sys::fontconfig::Fontconfig;

/// No family has a longer name. fontconfig ignores spaces, so a name that it accepts could be of any length.
const MAX_NAME_BYTES: usize = 256;
/// A fallback is chosen by no more of a grapheme's characters than this.
const MAX_FALLBACK_CHARS: usize = 16;

pub(super) struct InstalledFonts {
    collection: Collection,
    files: SourceCache,
    /// This is loaded for the first name that is no installed family's.
    fontconfig: std::cell::LazyCell<Option<Fontconfig>>,
}

/// An installed file, and the index of a face within it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct InstalledId {
    file: u64,
    index: u32,
}

pub(super) struct InstalledFace {
    pub id: InstalledId,
    pub file: FontFile,
}

/// What a face is wanted for.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct FallbackQuery {
    characters: Box<[char]>,
    is_emoji: bool,
    variant: FontVariant,
}

impl FallbackQuery {
    pub fn new(characters: impl Iterator<Item = char>, is_emoji: bool, variant: FontVariant) -> Self {
        Self { characters: characters.take(MAX_FALLBACK_CHARS).collect(), is_emoji, variant }
    }
}

impl InstalledFonts {
    pub fn new() -> Self {
        Self {
            collection: Collection::new(CollectionOptions { shared: false, system_fonts: true }),
            files: SourceCache::default(),
            fontconfig: std::cell::LazyCell::new(Fontconfig::load),
        }
    }

    /// The family of this name, or the one that stands for it on this system.
    pub fn family(&mut self, name: &str) -> Result<FamilyId> {
        if let Some(family) = self.find_family(name) {
            return Ok(family);
        }
        let best = nearest(name, self.collection.family_names().chain(["mono", "sans"])).unwrap_or("mono");
        fail!(NotFound, "no font family '{}' is installed; did you mean '{best}'?", excerpt(name))
    }

    fn find_family(&mut self, name: &str) -> Option<FamilyId> {
        if name.len() > MAX_NAME_BYTES {
            return None;
        }
        if let Some(family) = self.collection.family_id(name) {
            return Some(family);
        }
        if let Some(generic) = GenericFamily::parse(name) {
            return self.collection.generic_families(generic).next();
        }
        if let Some(substitute) = self.fontconfig.as_ref()?.matching_family(name) {
            return self.collection.family_id(&substitute);
        }
        None
    }

    pub fn face(&mut self, family: FamilyId, variant: FontVariant) -> Option<InstalledFace> {
        self.first_with(&[], [QueryFamily::Id(family)], None, variant)
    }

    /// The best installed face that has all of the query's characters, or else its first.
    pub fn fallback(&mut self, query: &FallbackQuery) -> Option<InstalledFace> {
        let all = &query.characters[..];
        let base = &all[..all.len().min(1)];
        self.fallback_with(all, query).or_else(|| self.fallback_with(base, query))
    }

    fn fallback_with(&mut self, needed: &[char], query: &FallbackQuery) -> Option<InstalledFace> {
        use GenericFamily::{Emoji, Monospace, SansSerif};
        let variant = query.variant;
        let script = query.characters.iter().find_map(|&c| unicode::script(c));
        let script = script.and_then(|script| fontique::Script::parse(&script.tag().to_string()).ok());
        let preferred = match script {
            _ if query.is_emoji => self.first_with(needed, [Emoji.into()], None, variant),
            // Asked for a script alone, fontconfig may answer with a decorative font.
            Some(script) => self.first_with(needed, [SansSerif.into()], Some(FallbackKey::new(script, None)), variant),
            None => None,
        };
        if preferred.is_some() {
            return preferred;
        }
        let generic = self.first_with(needed, [Monospace.into(), SansSerif.into(), Emoji.into()], None, variant);
        if generic.is_some() {
            return generic;
        }
        let mut names: Vec<String> = self.collection.family_names().map(str::to_owned).collect();
        names.sort();
        self.first_with(needed, names.iter().map(|name| QueryFamily::Named(name)), None, variant)
    }

    /// The first face that has all of `needed`, among these families and then among those for a script.
    fn first_with<'a>(
        &mut self,
        needed: &[char],
        families: impl IntoIterator<Item = QueryFamily<'a>>,
        script: Option<FallbackKey>,
        variant: FontVariant,
    ) -> Option<InstalledFace> {
        let slant = if variant.italic { FontStyle::Italic } else { FontStyle::Normal };
        let mut query = self.collection.query(&mut self.files);
        query.set_families(families);
        query.set_attributes(Attributes::new(FontWidth::NORMAL, slant, FontWeight::new(f32::from(variant.weight))));
        if let Some(script) = script {
            query.set_fallbacks(script);
        }
        let mut found = None;
        query.matches_with(|font| {
            let map = font.charmap();
            let has = |&c: &char| map.as_ref().and_then(|map| map.map(c)).is_some_and(|glyph| glyph != 0);
            if !needed.iter().all(has) {
                return QueryStatus::Continue;
            }
            found = Some(font.clone());
            QueryStatus::Stop
        });
        drop(query);

        let font = found?;
        let (family, _index_in_family) = font.family;
        let name = self.collection.family_name(family)?.into();
        // fontconfig keeps the number of a variable font's named instance in the top half.
        let index = font.index & 0xFFFF;
        let (bytes, file) = font.blob.into_raw_parts();
        Some(InstalledFace { id: InstalledId { file, index }, file: FontFile { name, bytes, index, ligates: true } })
    }
}
