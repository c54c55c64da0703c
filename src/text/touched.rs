//! Finds the glyphs at which a font's layout rules can do more than kern, in Latin text that has no marks.
//!
//! The answer may include too many glyphs, which only sends them to the shaper. It must never miss one.

use read_fonts::collections::IntSet;
use read_fonts::tables::gpos::{CursivePos, MarkBasePos, MarkLigPos, PositionSubtables, SinglePos};
use read_fonts::tables::gsub::{
    AlternateSubst, LigatureSubst, MultipleSubst, ReverseChainSingleSubst, SingleSubst, SubstitutionSubtables,
};
use read_fonts::tables::layout::{
    ChainedSequenceContext, ChainedSequenceContextFormat2, ClassDef, CoverageTable, FeatureList, ScriptList,
    SequenceContext,
};
use read_fonts::types::{BigEndian, GlyphId, Tag};
use read_fonts::{FontRef, ReadError, TableProvider};

use super::face::LIGATURES;
use super::unicode;

/// What the shaper turns on for horizontal Latin text, besides [`LIGATURES`].
const FEATURES: [&[u8; 4]; 15] = [
    b"rvrn", b"ltra", b"ltrm", b"rand", b"ccmp", b"locl", b"rlig", b"rclt", b"abvm", b"blwm", b"mark", b"mkmk",
    b"curs", b"dist", b"kern",
];
/// The glyph class of marks.
const MARK: u32 = 3;
/// Greek's numeral signs, which fonts treat as accents, and private use, where they keep accents of their own.
const MARK_LIKE: [std::ops::RangeInclusive<u32>; 2] = [0x374..=0x375, 0xE000..=0xF8FF];

type Read<T = ()> = Result<T, ReadError>;

/// The formats for fonts of more than 65,535 glyphs, among others.
const UNKNOWN_FORMAT: Read = Err(ReadError::MalformedData("a lookup format that is not surveyed"));

/// Adds the glyphs at which each subtable starts, for the listed formats.
macro_rules! add_all {
    ($touched:ident, $subtables:ident, $coverage:ident, $($format:path),+) => {
        $subtables.iter().try_for_each(|table| match table? {
            $($format(table) => $touched.add(table.$coverage()),)+
            _ => UNKNOWN_FORMAT,
        })
    };
}

#[derive(Default)]
pub(super) struct Touched {
    pub glyphs: IntSet<u32>,
    pub kerns: bool,
    marks: IntSet<u32>,
}

impl Touched {
    /// `None` when the font's rules are beyond this survey, so that everything must be shaped.
    pub fn survey(font: &FontRef<'_>, literal: bool) -> Option<Self> {
        let has = |tag: &[u8; 4]| font.table_data(Tag::new(tag)).is_some();
        if [b"morx", b"mort", b"kerx", b"trak"].into_iter().any(has) {
            return None;
        }
        let mut touched = Self { kerns: has(b"kern"), ..Self::default() };
        if let Some(Ok(classes)) = font.gdef().ok().and_then(|gdef| gdef.glyph_class_def()) {
            touched.marks = classes.iter().filter(|entry| entry.1 == MARK).map(|entry| entry.0.to_u32()).collect();
        }
        // Fonts often class some marks as letters. Counting too many glyphs as marks is safe.
        let cmap = font.cmap().ok()?;
        if let Some((.., characters)) = cmap.best_subtable() {
            let marks = unicode::marks()
                .chain(MARK_LIKE.into_iter().flatten())
                .filter_map(|code| characters.map_codepoint(code));
            touched.marks.extend(marks.map(GlyphId::to_u32));
        }
        if let Ok(gsub) = font.gsub() {
            let variable = gsub.feature_variations().is_some();
            let lookups = gsub.lookup_list().ok()?.lookups();
            for index in active_lookups(gsub.script_list().ok()?, gsub.feature_list().ok()?, literal, variable)? {
                touched.substitutions(lookups.get(index).ok()?.subtables().ok()?).ok()?;
            }
        }
        if let Ok(gpos) = font.gpos() {
            let variable = gpos.feature_variations().is_some();
            let lookups = gpos.lookup_list().ok()?.lookups();
            for index in active_lookups(gpos.script_list().ok()?, gpos.feature_list().ok()?, literal, variable)? {
                touched.positions(lookups.get(index).ok()?.subtables().ok()?).ok()?;
            }
        }
        touched.glyphs.union(&touched.marks);
        Some(touched)
    }

    fn add(&mut self, coverage: Read<CoverageTable<'_>>) -> Read {
        self.glyphs.extend_unsorted(coverage?.iter().map(GlyphId::to_u32));
        Ok(())
    }

    fn is_mark(&self, glyph: GlyphId) -> bool {
        self.marks.contains(glyph.to_u32())
    }

    fn substitutions(&mut self, subtables: SubstitutionSubtables<'_>) -> Read {
        use SubstitutionSubtables::*;
        match subtables {
            Single(all) => add_all!(self, all, coverage, SingleSubst::Format1, SingleSubst::Format2),
            Multiple(all) => add_all!(self, all, coverage, MultipleSubst::Format1),
            Alternate(all) => add_all!(self, all, coverage, AlternateSubst::Format1),
            Reverse(all) => add_all!(self, all, coverage, ReverseChainSingleSubst::Format1),
            Contextual(all) => all.iter().try_for_each(|table| self.context(table?)),
            ChainContextual(all) => all.iter().try_for_each(|table| self.chain(table?)),
            Ligature(all) => all.iter().try_for_each(|table| {
                let LigatureSubst::Format1(table) = table? else { return UNKNOWN_FORMAT };
                for (first, set) in table.coverage()?.iter().zip(table.ligature_sets().iter()) {
                    for ligature in set?.ligatures().iter() {
                        if !ligature?.component_glyph_ids().iter().any(|glyph| self.is_mark(glyph.get().into())) {
                            self.glyphs.insert(first.to_u32());
                        }
                    }
                }
                Ok(())
            }),
            EmptyExtension => Ok(()),
        }
    }

    fn positions(&mut self, subtables: PositionSubtables<'_>) -> Read {
        use PositionSubtables::*;
        match subtables {
            Pair(_) => {
                self.kerns = true;
                Ok(())
            }
            Single(all) => add_all!(self, all, coverage, SinglePos::Format1, SinglePos::Format2),
            Cursive(all) => add_all!(self, all, coverage, CursivePos::Format1),
            MarkToBase(all) => add_all!(self, all, mark_coverage, MarkBasePos::Format1),
            MarkToLig(all) => add_all!(self, all, mark_coverage, MarkLigPos::Format1),
            Contextual(all) => all.iter().try_for_each(|table| self.context(table?)),
            ChainContextual(all) => all.iter().try_for_each(|table| self.chain(table?)),
            MarkToMark(_) | EmptyExtension => Ok(()),
        }
    }

    fn context(&mut self, table: SequenceContext<'_>) -> Read {
        match table {
            SequenceContext::Format1(table) => self.add(table.coverage()),
            SequenceContext::Format2(table) => self.add(table.coverage()),
            SequenceContext::Format3(table) => self.unless_marked(table.coverages().iter(), table.coverages().get(0)),
            _ => UNKNOWN_FORMAT,
        }
    }

    /// Most chained rules in Latin fonts wait for a mark, as the one that takes the dot off an `i` does.
    fn chain(&mut self, table: ChainedSequenceContext<'_>) -> Read {
        match table {
            ChainedSequenceContext::Format1(table) => self.add(table.coverage()),
            ChainedSequenceContext::Format2(table) => self.class_chain(table),
            ChainedSequenceContext::Format3(table) => {
                let parts = [table.backtrack_coverages(), table.input_coverages(), table.lookahead_coverages()];
                self.unless_marked(parts.iter().flat_map(|part| part.iter()), table.input_coverages().get(0))
            }
            _ => UNKNOWN_FORMAT,
        }
    }

    /// Adds the glyphs at which a rule starts, unless some place in it can only be a mark.
    fn unless_marked<'a>(
        &mut self,
        places: impl Iterator<Item = Read<CoverageTable<'a>>>,
        start: Read<CoverageTable<'_>>,
    ) -> Read {
        for coverage in places {
            if coverage?.iter().all(|glyph| self.is_mark(glyph)) {
                return Ok(());
            }
        }
        self.add(start)
    }

    fn class_chain(&mut self, table: ChainedSequenceContextFormat2<'_>) -> Read {
        // Class 0 is every glyph that is not listed.
        let without_marks = |classes: Read<ClassDef<'_>>| -> IntSet<u32> {
            let listed = classes.iter().flat_map(|classes| classes.iter());
            listed.filter(|entry| !self.is_mark(entry.0)).map(|entry| entry.1).chain([0]).collect()
        };
        let [before, input, after] =
            [table.backtrack_class_def(), table.input_class_def(), table.lookahead_class_def()].map(without_marks);
        let possible = |sequence: &[BigEndian<u16>], set: &IntSet<u32>| {
            sequence.iter().all(|class| set.contains(class.get().into()))
        };
        let classes = table.input_class_def()?;
        for glyph in table.coverage()?.iter() {
            let Some(Ok(set)) = table.chained_class_seq_rule_sets().get(classes.get(glyph) as usize) else { continue };
            for rule in set.chained_class_seq_rules().iter() {
                let rule = rule?;
                if possible(rule.backtrack_sequence(), &before)
                    && possible(rule.input_sequence(), &input)
                    && possible(rule.lookahead_sequence(), &after)
                {
                    self.glyphs.insert(glyph.to_u32());
                }
            }
        }
        Ok(())
    }
}

fn active_lookups(
    scripts: ScriptList<'_>,
    features: FeatureList<'_>,
    literal: bool,
    variable: bool,
) -> Option<Vec<usize>> {
    if variable {
        return None;
    }
    let mut lookups = Vec::new();
    let Some(selected) = scripts.select(&[Tag::new(b"latn")]) else { return Some(lookups) };
    let Some(language) = scripts.get(selected.index).ok()?.default_lang_sys() else { return Some(lookups) };
    let language = language.ok()?;
    let is_on = |tag: Tag| FEATURES.iter().chain(LIGATURES.iter().filter(|_| !literal)).any(|on| Tag::new(on) == tag);
    let required = language.required_feature_index();
    for index in language.feature_indices().iter().map(BigEndian::get).chain([required]) {
        if let Ok(feature) = features.get(index)
            && (index == required || is_on(feature.tag))
        {
            lookups.extend(feature.lookup_list_indices().iter().map(|lookup| usize::from(lookup.get())));
        }
    }
    Some(lookups)
}
