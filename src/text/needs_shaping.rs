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

use super::shaper::LIGATURES;
use super::unicode;

/// What the shaper turns on for horizontal Latin text, besides [`LIGATURES`].
const FEATURES: [&[u8; 4]; 15] = [
    b"rvrn", b"ltra", b"ltrm", b"rand", b"ccmp", b"locl", b"rlig", b"rclt", b"abvm", b"blwm", b"mark", b"mkmk",
    b"curs", b"dist", b"kern",
];
/// Apple's tables of rules, which are not surveyed.
const APPLE_TABLES: [&[u8; 4]; 4] = [b"morx", b"mort", b"kerx", b"trak"];
const MARK_CLASS: u32 = 3;
/// Greek's numeral signs, which fonts treat as accents, and private use, where they keep accents of their own.
const MARK_LIKE: [std::ops::RangeInclusive<u32>; 2] = [0x374..=0x375, 0xE000..=0xF8FF];

type ReadResult<T = ()> = Result<T, ReadError>;

/// The formats for fonts of more than 65,535 glyphs, among others.
const UNKNOWN_FORMAT: ReadResult = Err(ReadError::MalformedData("a lookup format that is not surveyed"));

/// Adds the glyphs at which each subtable starts, for the listed formats.
macro_rules! add_all {
    ($survey:ident, $subtables:ident, $coverage:ident, $($format:path),+) => {
        for table in $subtables.iter() {
            match table? {
                $($format(table) => $survey.add(table.$coverage()?),)+
                _ => return UNKNOWN_FORMAT,
            }
        }
    };
}

#[derive(Default)]
pub(super) struct NeedsShaping {
    pub glyphs: IntSet<u32>,
    pub has_kerning: bool,
    marks: IntSet<u32>,
}

impl NeedsShaping {
    /// `None` when the font's rules are beyond this survey, so that everything must be shaped.
    pub fn survey(font: &FontRef<'_>, ligates: bool) -> Option<Self> {
        let has_table = |tag: &[u8; 4]| font.table_data(Tag::new(tag)).is_some();
        let has_variable_rules = font.gsub().is_ok_and(|gsub| gsub.feature_variations().is_some())
            || font.gpos().is_ok_and(|gpos| gpos.feature_variations().is_some());
        if has_variable_rules || APPLE_TABLES.into_iter().any(has_table) {
            return None;
        }
        let mut survey = Self { has_kerning: has_table(b"kern"), ..Self::default() };
        survey.find_marks(font).ok()?;
        survey.add_rules(font, ligates).ok()?;
        survey.glyphs.union(&survey.marks);
        Some(survey)
    }

    fn find_marks(&mut self, font: &FontRef<'_>) -> ReadResult {
        if let Ok(gdef) = font.gdef()
            && let Some(Ok(classes)) = gdef.glyph_class_def()
        {
            let marks = classes.iter().filter(|&(_, class)| class == MARK_CLASS);
            self.marks = marks.map(|(glyph, _)| glyph.to_u32()).collect();
        }
        // Fonts often class some marks as letters. Counting too many glyphs as marks is safe.
        if let Some((.., characters)) = font.cmap()?.best_subtable() {
            for codes in unicode::mark_ranges().chain(MARK_LIKE) {
                self.marks.extend(codes.filter_map(|code| characters.map_codepoint(code)).map(GlyphId::to_u32));
            }
        }
        Ok(())
    }

    fn add_rules(&mut self, font: &FontRef<'_>, ligates: bool) -> ReadResult {
        if let Ok(gsub) = font.gsub() {
            let lookups = gsub.lookup_list()?.lookups();
            for index in active_lookups(gsub.script_list()?, gsub.feature_list()?, ligates)? {
                self.add_substitutions(lookups.get(index)?.subtables()?)?;
            }
        }
        if let Ok(gpos) = font.gpos() {
            let lookups = gpos.lookup_list()?.lookups();
            for index in active_lookups(gpos.script_list()?, gpos.feature_list()?, ligates)? {
                self.add_positionings(lookups.get(index)?.subtables()?)?;
            }
        }
        Ok(())
    }

    fn add(&mut self, coverage: CoverageTable<'_>) {
        self.glyphs.extend_unsorted(coverage.iter().map(GlyphId::to_u32));
    }

    fn is_mark(&self, glyph: GlyphId) -> bool {
        self.marks.contains(glyph.to_u32())
    }

    fn add_substitutions(&mut self, subtables: SubstitutionSubtables<'_>) -> ReadResult {
        use SubstitutionSubtables::*;
        match subtables {
            Single(all) => add_all!(self, all, coverage, SingleSubst::Format1, SingleSubst::Format2),
            Multiple(all) => add_all!(self, all, coverage, MultipleSubst::Format1),
            Alternate(all) => add_all!(self, all, coverage, AlternateSubst::Format1),
            Reverse(all) => add_all!(self, all, coverage, ReverseChainSingleSubst::Format1),
            Contextual(all) => all.iter().try_for_each(|table| self.add_context(table?))?,
            ChainContextual(all) => all.iter().try_for_each(|table| self.add_chain(table?))?,
            Ligature(all) => all.iter().try_for_each(|table| self.add_ligatures(table?))?,
            EmptyExtension => {}
        }
        Ok(())
    }

    fn add_positionings(&mut self, subtables: PositionSubtables<'_>) -> ReadResult {
        use PositionSubtables::*;
        match subtables {
            Pair(_) => self.has_kerning = true,
            Single(all) => add_all!(self, all, coverage, SinglePos::Format1, SinglePos::Format2),
            Cursive(all) => add_all!(self, all, coverage, CursivePos::Format1),
            MarkToBase(all) => add_all!(self, all, mark_coverage, MarkBasePos::Format1),
            MarkToLig(all) => add_all!(self, all, mark_coverage, MarkLigPos::Format1),
            Contextual(all) => all.iter().try_for_each(|table| self.add_context(table?))?,
            ChainContextual(all) => all.iter().try_for_each(|table| self.add_chain(table?))?,
            MarkToMark(_) | EmptyExtension => {}
        }
        Ok(())
    }

    /// Adds the first glyph of each ligature that has no mark in it.
    fn add_ligatures(&mut self, table: LigatureSubst<'_>) -> ReadResult {
        let LigatureSubst::Format1(table) = table else { return UNKNOWN_FORMAT };
        for (first, set) in table.coverage()?.iter().zip(table.ligature_sets().iter()) {
            for ligature in set?.ligatures().iter() {
                let has_mark = ligature?.component_glyph_ids().iter().any(|glyph| self.is_mark(glyph.get().into()));
                if !has_mark {
                    self.glyphs.insert(first.to_u32());
                }
            }
        }
        Ok(())
    }

    fn add_context(&mut self, table: SequenceContext<'_>) -> ReadResult {
        match table {
            SequenceContext::Format1(table) => self.add(table.coverage()?),
            SequenceContext::Format2(table) => self.add(table.coverage()?),
            SequenceContext::Format3(table) => {
                if !self.needs_a_mark(table.coverages().iter())? {
                    self.add(table.coverages().get(0)?);
                }
            }
            _ => return UNKNOWN_FORMAT,
        }
        Ok(())
    }

    /// Most chained rules in Latin fonts wait for a mark, as the one that takes the dot off an `i` does.
    fn add_chain(&mut self, table: ChainedSequenceContext<'_>) -> ReadResult {
        match table {
            ChainedSequenceContext::Format1(table) => self.add(table.coverage()?),
            ChainedSequenceContext::Format2(table) => self.add_class_chain(table)?,
            ChainedSequenceContext::Format3(table) => {
                let parts = [table.backtrack_coverages(), table.input_coverages(), table.lookahead_coverages()];
                if !self.needs_a_mark(parts.iter().flat_map(|part| part.iter()))? {
                    self.add(table.input_coverages().get(0)?);
                }
            }
            _ => return UNKNOWN_FORMAT,
        }
        Ok(())
    }

    /// Whether some place in a rule can only be a mark.
    fn needs_a_mark<'a>(&self, places: impl Iterator<Item = ReadResult<CoverageTable<'a>>>) -> ReadResult<bool> {
        for coverage in places {
            if coverage?.iter().all(|glyph| self.is_mark(glyph)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The classes that have a glyph which is no mark.
    fn unmarked_classes(&self, classes: ReadResult<ClassDef<'_>>) -> IntSet<u32> {
        // Class 0 is every glyph that is not listed.
        let mut unmarked = IntSet::from([0]);
        if let Ok(classes) = classes {
            unmarked.extend(classes.iter().filter(|&(glyph, _)| !self.is_mark(glyph)).map(|(_, class)| class));
        }
        unmarked
    }

    fn add_class_chain(&mut self, table: ChainedSequenceContextFormat2<'_>) -> ReadResult {
        let backtrack = self.unmarked_classes(table.backtrack_class_def());
        let input = self.unmarked_classes(table.input_class_def());
        let lookahead = self.unmarked_classes(table.lookahead_class_def());
        let can_match = |sequence: &[BigEndian<u16>], unmarked: &IntSet<u32>| {
            sequence.iter().all(|class| unmarked.contains(class.get().into()))
        };
        let classes = table.input_class_def()?;
        for glyph in table.coverage()?.iter() {
            let Some(Ok(set)) = table.chained_class_seq_rule_sets().get(classes.get(glyph) as usize) else { continue };
            for rule in set.chained_class_seq_rules().iter() {
                let rule = rule?;
                if can_match(rule.backtrack_sequence(), &backtrack)
                    && can_match(rule.input_sequence(), &input)
                    && can_match(rule.lookahead_sequence(), &lookahead)
                {
                    self.glyphs.insert(glyph.to_u32());
                }
            }
        }
        Ok(())
    }
}

/// The indices of the lookups that the shaper runs on Latin text.
fn active_lookups(scripts: ScriptList<'_>, features: FeatureList<'_>, ligates: bool) -> ReadResult<Vec<usize>> {
    let mut lookups = Vec::new();
    let Some(selected) = scripts.select(&[Tag::new(b"latn")]) else { return Ok(lookups) };
    let Some(language) = scripts.get(selected.index)?.default_lang_sys() else { return Ok(lookups) };
    let language = language?;
    let is_among = |tag: Tag, names: &[&[u8; 4]]| names.iter().any(|name| Tag::new(name) == tag);
    let is_on = |tag: Tag| is_among(tag, &FEATURES) || (ligates && is_among(tag, &LIGATURES));
    let required = language.required_feature_index();
    for index in language.feature_indices().iter().map(BigEndian::get).chain([required]) {
        if let Ok(feature) = features.get(index)
            && (index == required || is_on(feature.tag))
        {
            lookups.extend(feature.lookup_list_indices().iter().map(|lookup| usize::from(lookup.get())));
        }
    }
    Ok(lookups)
}
