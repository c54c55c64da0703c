//! The names that lead to a file, through symbolic links too.

use std::path::{Component, Path, PathBuf};

/// As many as the kernel follows.
const MAX_LINKS: usize = 40;

/// Each name that is looked up on the way to an absolute path, in order. Its folder is a real one, with no link in it.
///
/// The list ends early at a name that is not there.
pub(super) fn names_leading_to(path: &Path) -> Vec<PathBuf> {
    let mut walk = Walk { folder: PathBuf::new(), names: Vec::new(), links: 0 };
    walk.follow(path);
    walk.names
}

struct Walk {
    /// Where the walk has got to. It goes on only for as long as this is a folder.
    folder: PathBuf,
    names: Vec<PathBuf>,
    links: usize,
}

impl Walk {
    fn follow(&mut self, path: &Path) {
        for component in path.components() {
            match component {
                Component::Normal(name) => self.look_up(self.folder.join(name)),
                Component::ParentDir => _ = self.folder.pop(),
                Component::CurDir => {}
                root => self.folder = PathBuf::from(root.as_os_str()),
            }
            if !self.folder.is_dir() {
                return;
            }
        }
    }

    fn look_up(&mut self, name: PathBuf) {
        self.names.push(name.clone());
        match name.read_link() {
            Ok(target) if self.links < MAX_LINKS => {
                self.links += 1;
                self.follow(&target);
            }
            _ => self.folder = name,
        }
    }
}
