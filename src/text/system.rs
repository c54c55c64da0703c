//! The installed fonts. Nothing here runs until a script names a family or draws a character that its font lacks.

use fontique::{
    Attributes, Collection, CollectionOptions, FallbackKey, FamilyId, FontStyle, FontWeight, FontWidth, GenericFamily,
    QueryFamily, QueryStatus, SourceCache,
};

use super::face::{Cut, Source};
use crate::error::{Result, excerpt, fail, nearest};

pub(super) struct System {
    collection: Collection,
    files: SourceCache,
}

/// An installed face. Its identity is the file's and the index within it.
pub(super) struct Found {
    pub identity: (u64, u32),
    pub source: Source,
}

impl System {
    pub fn new() -> Self {
        Self {
            collection: Collection::new(CollectionOptions { shared: false, system_fonts: true }),
            files: SourceCache::default(),
        }
    }

    pub fn family(&mut self, name: &str) -> Result<FamilyId> {
        let generic = GenericFamily::parse(name).and_then(|generic| self.collection.generic_families(generic).next());
        if let Some(family) = self.collection.family_id(name).or(generic) {
            return Ok(family);
        }
        let best = nearest(name, self.collection.family_names().chain(["mono", "sans"])).unwrap_or("mono");
        fail!("no font family '{}' is installed; did you mean '{best}'?", excerpt(name))
    }

    pub fn face(&mut self, family: FamilyId, cut: Cut) -> Option<Found> {
        self.first([QueryFamily::Id(family)], None, cut, &[])
    }

    /// The best installed face that has all of `needed`.
    pub fn fallback(
        &mut self,
        needed: &[char],
        script: Option<harfrust::Script>,
        emoji: bool,
        cut: Cut,
    ) -> Option<Found> {
        use GenericFamily::{Emoji, Monospace, SansSerif};
        let script = script.and_then(|script| fontique::Script::parse(&script.tag().to_string()).ok());
        let preferred = match script {
            _ if emoji => self.first([Emoji.into()], None, cut, needed),
            // Asked for a script alone, fontconfig may answer with a decorative font.
            Some(script) => self.first([SansSerif.into()], Some(FallbackKey::new(script, None)), cut, needed),
            None => None,
        };
        preferred.or_else(|| self.first([Monospace.into(), SansSerif.into(), Emoji.into()], None, cut, needed)).or_else(
            || {
                let mut names: Vec<String> = self.collection.family_names().map(str::to_owned).collect();
                names.sort();
                self.first(names.iter().map(|name| QueryFamily::Named(name)), None, cut, needed)
            },
        )
    }

    fn first<'a>(
        &mut self,
        families: impl IntoIterator<Item = QueryFamily<'a>>,
        fallback: Option<FallbackKey>,
        cut: Cut,
        needed: &[char],
    ) -> Option<Found> {
        let slant = if cut.italic { FontStyle::Italic } else { FontStyle::Normal };
        let mut query = self.collection.query(&mut self.files);
        query.set_families(families);
        query.set_attributes(Attributes::new(FontWidth::NORMAL, slant, FontWeight::new(f32::from(cut.weight))));
        if let Some(key) = fallback {
            query.set_fallbacks(key);
        }
        let mut found = None;
        query.matches_with(|font| {
            let map = font.charmap();
            if needed.iter().all(|&c| map.as_ref().and_then(|map| map.map(c)).is_some_and(|glyph| glyph != 0)) {
                found = Some(font.clone());
            }
            if found.is_some() { QueryStatus::Stop } else { QueryStatus::Continue }
        });
        drop(query);
        let font = found?;
        let name = self.collection.family_name(font.family.0)?.into();
        // fontconfig keeps the number of a variable font's named instance in the top half.
        let index = font.index & 0xFFFF;
        let (bytes, file) = font.blob.into_raw_parts();
        Some(Found { identity: (file, index), source: Source { name, bytes, index, literal: false } })
    }
}
