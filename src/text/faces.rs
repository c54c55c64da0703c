//! The faces that are loaded.

use rustc_hash::FxHashMap;

use super::face::Face;
use super::installed::InstalledId;
use super::style::Font;
use super::variant::FontVariant;

/// The memory that faces may hold. Past it they are all unloaded, and those still in use are loaded again.
const BUDGET_BYTES: usize = 128 << 20;

const IN_STEP: &str = "a face is unloaded only together with the caches that name it";

/// The number of a loaded face. That of an unloaded one is used again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct FaceId(u32);

impl FaceId {
    #[inline]
    fn index(self) -> usize {
        self.0 as usize
    }
}

/// Where a face's file comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum FaceOwner {
    Font(Font),
    /// Any font may fall back on an installed face, so freeing a font leaves these.
    System(InstalledId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct FaceKey {
    pub owner: FaceOwner,
    pub variant: FontVariant,
}

#[derive(Default)]
pub(super) struct Faces {
    /// They are boxed so that an unloaded one takes no room.
    by_id: Vec<Option<Box<Face>>>,
    ids: FxHashMap<FaceKey, FaceId>,
    bytes: usize,
}

impl Faces {
    pub fn find(&self, key: FaceKey) -> Option<FaceId> {
        self.ids.get(&key).copied()
    }

    pub fn insert(&mut self, key: FaceKey, face: Face) -> FaceId {
        let index = self.by_id.iter().position(Option::is_none).unwrap_or(self.by_id.len());
        if index == self.by_id.len() {
            self.by_id.push(None);
        }
        self.bytes += face.bytes();
        self.by_id[index] = Some(Box::new(face));
        let id = FaceId(index as u32);
        self.ids.insert(key, id);
        id
    }

    pub fn unload_font(&mut self, font: Font) {
        for (_, id) in self.ids.extract_if(|key, _| key.owner == FaceOwner::Font(font)) {
            if let Some(face) = self.by_id[id.index()].take() {
                self.bytes -= face.bytes();
            }
        }
    }

    pub fn is_over_budget(&self) -> bool {
        self.bytes > BUDGET_BYTES
    }

    #[inline]
    pub fn get(&self, id: FaceId) -> &Face {
        self.by_id[id.index()].as_ref().expect(IN_STEP)
    }

    #[inline]
    pub fn get_mut(&mut self, id: FaceId) -> &mut Face {
        self.by_id[id.index()].as_mut().expect(IN_STEP)
    }
}
